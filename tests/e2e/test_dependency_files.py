"""--for a project whose Python environment does not exist yet."""

import pytest
from rig.python import Environment
from rig.site import add_libraries

UV_SOURCES = """[project]
dependencies = ["numpy", "torch>=2.6"]
[tool.uv.sources]
torch = [{index = "cpu", marker = "sys_platform == 'darwin'"}, {index = "gpu", marker = "sys_platform != 'darwin'"}]
[[tool.uv.index]]
name = "cpu"
url = "https://wheels.invalid/whl/cpu"
explicit = true
[[tool.uv.index]]
name = "gpu"
url = "https://wheels.invalid/whl/cu126"
explicit = true
"""


def locked(*packages, key="package"):
    return "".join(f'[[{key}]]\nname = "{name}"\nversion = "{version}"\n\n' for name, version in packages)


FILES = [
    ("requirements.txt", "numpy\ntorch==2.5.1  # pinned\n", "12.4.1"),
    ("requirements.txt", "\ufeffTorch == 2.8.0 \\\r\n  --hash=sha256:00\r\n", "12.8.1"),
    ("requirements.txt", "--extra-index-url https://wheels.invalid/whl/cu118\ntorch==2.4.0", "11.8"),
    (
        "requirements.txt",
        "torch==2.9.0+cu130; sys_platform != 'darwin'\ntorch==2.2.0; sys_platform == 'darwin'",
        "13.0",
    ),
    ("requirements.txt", "torch @ https://wheels.invalid/torch-2.6.0%2Bcu126-cp312-cp312-linux_x86_64.whl", "12.6"),
    ("requirements.txt", "torch==2.5.1 \\", "12.4.1"),
    ("requirements-gpu.txt", "jax[cuda12]>=0.6", "12.9"),
    ("requirements.txt", "onnxruntime-gpu==1.18.0", "11.8"),
    ("pyproject.toml", UV_SOURCES, "12.6"),
    ("pyproject.toml", '[build-system]\nrequires = ["torch"]\n[project]\ndependencies = ["torch==2.7.*"]', "12.6.3"),
    ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.10"\ntorch = {version = "~2.6"}', "12.4.1"),
    ("pyproject.toml", '[tool.pixi.dependencies]\npytorch-gpu = "*"\ncuda-version = "12.6.*"', "12.6"),
    ("pixi.toml", '[feature.gpu.dependencies]\ncuda-version = ">=12.2,<12.5"', "12.4"),
    ("uv.lock", locked(("torch", "2.8.0+cpu"), ("torch", "2.8.0+cu126")), "12.6"),
    ("uv.lock", locked(("cuda-toolkit", "13.0.1"), ("torch", "2.99.0")), "13.0.1"),
    ("poetry.lock", locked(("nvidia-cuda-runtime-cu12", "12.1.105"), ("torch", "2.3.1")), "12.1.1"),
    ("pylock.toml", locked(("torch", "2.11.0"), key="packages"), "13.0.2"),
    ("environment.yml", "dependencies:\n- pytorch::pytorch=2.1.0\n- pytorch-cuda=12.1", "12.1"),
    ("environment.yml", "dependencies:\n- pytorch=2.1.0=py3.10_cuda11.8_cudnn8.7.0_0", "11.8"),
    ("environment.yml", "dependencies:\n- python\n- pip:\n  - torch==2.6.0", "12.4.1"),
    ("pixi.lock", "packages:\n- conda: https://c.invalid/noarch/cuda-version-12.6-h7480c83_3.conda", "12.6"),
]


@pytest.mark.parametrize("name, text, release", FILES)
def test_a_dependency_file_gives_its_cuda_alone_and_at_the_top_of_a_tree(bare, resolve, name, text, release):
    bare.write(name, text)
    bare.write("k.cu", "")
    assert (resolve(f"--for {name}")["release"] + ".").startswith(release + ".")
    assert resolve("--for . --glibc 2.28")["release"].split(".")[:2] == release.split(".")[:2]


def test_a_requirement_gives_its_cuda_and_a_library_that_it_lacks_is_real(resolve):
    def curand(requirement):
        plan = resolve(f"--for {requirement}")
        return plan["release"], next(one["contents"] for one in plan["components"] if one["name"] == "libcurand")

    assert curand("torch==2.8.0") == ("12.8.1", ["headers", "stubs"])
    assert curand("torch==2.16.0+cu130") == ("13.0.2", ["headers", "shared"])


def test_a_requirements_file_may_include_others(bare, resolve):
    bare.write("requirements.txt", "-r more/base.txt\n")
    bare.write("more/base.txt", "-r ../requirements.txt\ntorch==2.5.1\n")
    assert resolve("--for requirements.txt")["release"] == "12.4.1"


@pytest.mark.parametrize(
    "name, text, said",
    [
        ("requirements.txt", "\ntorch==2.99", "requirements.txt:2"),
        ("requirements.txt", "torch==latest", "requirements.txt:1"),
        ("requirements.txt", "torch @ git+https://example.invalid/pytorch", "does not say its version"),
        ("requirements.txt", "torch==2.8.0".encode("utf-16"), "UTF-16"),
        ("requirements.txt", "-r gone.txt", "gone.txt"),
        ("uv.lock", "version = 1\n<<<<<<< HEAD\n", "line 2"),
        ("uv.lock", "[" + "a." * 100_000 + "a]", "256 parts"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_pin_that_cannot_be_read_is_named(bare, resolve, name, text, said):
    bare.write(name, text)
    done = bare.run("resolve", "--for", name, code=None)
    assert done.returncode in (2, 3) and said in done.stderr
    bare.write("k.cu", "")
    assert said in str(resolve("--for .")["warnings"])


def test_a_version_chooses_among_a_locks_builds(bare, resolve):
    bare.write("uv.lock", locked(("torch", "2.8.0+cu126"), ("torch", "2.8.0+cu128")))
    assert "12.6" in (said := str(resolve("--for .", code=3))) and "12.8" in said
    assert resolve("12.6 --for .")["release"].startswith("12.6")
    Environment(bare.cwd / ".venv").torch("12.6")
    assert resolve("--for .")["release"].startswith("12.6")


def test_an_open_requirement_says_what_it_is_taken_for(bare, resolve):
    bare.write("requirements.txt", "torch<2.6")
    plan = resolve("--for requirements.txt")
    assert plan["release"] == "12.4.1" and "taken to be 2.5" in str(plan["warnings"])


def test_an_open_requirement_takes_any_update_of_its_series(bare, resolve):
    bare.write("requirements.txt", "torch")
    assert resolve("--for requirements.txt")["release"].startswith("13.2.")


def test_the_scripts_of_a_cxx_project_rank_releases_and_refuse_none(bare, resolve):
    bare.write("CMakeLists.txt", "project(a CUDA)")
    bare.write("requirements.txt", "torch==2.5.1")
    assert resolve("--for . --glibc 2.28")["release"].startswith("12.4")
    assert "libcublas" not in str(resolve("13.0 --for .")["components"])
    bare.write("requirements.txt", "cupy-cuda11x\ncupy-cuda12x")
    assert "do not decide the release" in str(resolve("--for .")["warnings"])


@pytest.mark.native
def test_a_projects_environment_counts_until_its_pins_leave_it_behind(box):
    add_libraries(box.mirror)
    box.write("k.cu", "")
    box.write("pyproject.toml", '[project]\ndependencies = ["torch"]')
    Environment(box.cwd / ".venv").torch_with_wheels("12.8.0")
    plan = box.json("resolve", "--for", ".")
    assert plan["release"] == "12.8.0" and "environment" in [one["source"] for one in plan["components"]]
    box.write("uv.lock", locked(("cupy-cuda13x", "14.0")))
    plan = box.json("resolve", "--for", ".")
    assert plan["release"] == "13.0.2" and ".venv is not used" in str(plan["warnings"])


@pytest.mark.native
def test_uv_is_not_left_to_reuse_a_wheel_of_another_toolkit_in_silence(box):
    box.program("uv", "")

    def warns(*words, option="-q"):
        return "--reinstall-package" in box.run("run", *words, "--", "uv", "sync", option).stderr

    assert [warns("12.8"), warns("12.8"), warns("13"), warns("13"), warns("12.8", "--arch", "90")] == [False] * 2 + [
        True
    ] * 3
    assert [warns("13", option="--reinstall-package=a"), warns("13")] == [False, False]


def test_what_lies_past_a_limit_is_named(bare, resolve):
    bare.write("requirements.txt", "torch==2.8.0\n" + "nvidia-cublas-cu12\n" * 5000)
    assert "only the first 5,000" in str(resolve("--for requirements.txt")["warnings"])
    for number in range(101):
        bare.write(f"{number}.txt", "")
    bare.write("requirements.txt", "".join(f"-r {number}.txt\n" for number in range(101)) + "torch==2.8.0")
    assert "limit of 100 files" in str(resolve("--for requirements.txt", code=2))
