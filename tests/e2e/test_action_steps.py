"""The action's steps, with files standing in for the runner's."""

import json
import re
import stat

import pytest
from rig.box import ROOT, LIB, NVCC, WINDOWS, local
from test_platforms import windows


@pytest.fixture
def use(box, runner):
    """One use of the action. Its variables reach the next, and it gives them, its outputs and what it printed."""

    def run(inputs, flavour="", code=0):
        env = {"CUDAUP_INPUTS": json.dumps(inputs), "CUDAUP_FLAVOUR": flavour}
        for name in ("GITHUB_ENV", "GITHUB_OUTPUT"):
            box.write(name, "")
        said = box.run("action", "plan", env=env, code=code).stdout
        said += box.run("action", "install", env=env, code=code).stdout
        variables, outputs = (
            dict(line.split("=", 1) for line in runner(name).splitlines()) for name in ("GITHUB_ENV", "GITHUB_OUTPUT")
        )
        box.env |= variables
        return variables, outputs, said

    return run


@pytest.mark.parametrize("first", [{}, {"prefix": "cuda"}])
@pytest.mark.parametrize("second", [{}, {"cuda": "12"}])
def test_a_second_use_adds_to_the_first(box, use, first, second):
    root = use({"cuda": "12.8.0", "arch": "90"} | first)[1]["path"]
    variables, outputs, _ = use({"components": "nvrtc"} | second)
    assert outputs["path"] == variables["CUDA_PATH"] == root and variables["CUDAARCHS"] == "90"
    assert (local(root) / NVCC).exists() and list((local(root) / LIB).glob("*nvrtc*"))
    assert use({"cuda": "13"})[1]["release"] == "13.0.2"


@pytest.mark.parametrize("is_installed", [False, True])
def test_a_second_use_adds_to_a_locks_toolkit_and_changes_none_that_others_use(box, use, is_installed):
    box.run("lock", "12.8.0", "--platforms", box.mirror.platform)
    shared = box.install() if is_installed else box.folder
    use({"locked": "true"})
    root = local(use({"components": "nvrtc"})[1]["path"])
    assert root.name.startswith("12.8.0") and (root / NVCC).exists() and list((root / LIB).glob("*nvrtc*"))
    assert not list((shared / LIB).glob("*nvrtc*"))


def test_its_files_can_be_copied_and_overwritten_cold_and_from_the_cache(box, use):
    inputs = {"cuda": "12.8", "cache": "true"}
    _, outputs, _ = use(inputs)
    assert (local(outputs["path"]) / NVCC).stat().st_mode & stat.S_IWUSR
    box.run("action", "pack", env={"CUDAUP_TOOLKIT": outputs["path"], "CUDAUP_BUNDLE": outputs["bundle"]})
    box.env |= {"CUDAUP_HOME": box.folder / "next", "RUNNER_TEMP": box.folder / "next-temp"}
    _, outputs, _ = use(inputs)
    assert outputs["cache-hit"] == "true" and (local(outputs["path"]) / NVCC).stat().st_mode & stat.S_IWUSR


@pytest.mark.native
@pytest.mark.parametrize(
    "inputs, megabytes, is_cached",
    [
        ({}, {"cuda_nvcc": 80}, True),
        ({}, {"cuda_nvcc": 5}, False),
        ({"cache": "false"}, {"cuda_nvcc": 80}, False),
        ({"components": "compiler,cublas"}, {"cuda_nvcc": 80, "libcublas": 4000}, False),
        ({"components": "compiler,cublas", "cache": "true"}, {"libcublas": 4000}, True),
        ({"platform": "windows", "components": "compiler,cublas"}, {"cuda_nvcc": 80, "libcublas": 600}, False),
    ],
    ids=["one xz block", "small", "off", "over 2 GB", "forced", "zips"],
)
def test_the_cache_is_used_only_where_it_pays(box, runner, inputs, megabytes, is_cached):
    def resize(manifest):
        for name, size in megabytes.items():
            for platform in ("linux-x86_64", "windows-x86_64"):
                manifest[name][platform]["size"] = str(size * 10**6)

    box.mirror.release("12.8.1", ["windows-x86_64"])
    box.mirror.edit("12.8.1", resize)
    box.run("action", "plan", env={"CUDAUP_INPUTS": json.dumps(inputs | {"cuda": "12.8.1"})})
    assert ("key=cudaup" in runner("GITHUB_OUTPUT")) == is_cached


def test_the_jimver_flavour_sets_only_jimvers_variables(box, use):
    inputs = {"cuda": "12.8.1", "sub-packages": '["nvcc"]', "linux-local-args": "null"}
    variables, _, said = use(inputs, "jimver")
    expected = {"CUDA_PATH", "CUDA_PATH_V12_8", "CUDA_PATH_VX_Y"} | (set() if WINDOWS else {"LD_LIBRARY_PATH"})
    assert set(variables) == expected and "add-matcher" not in said


@pytest.mark.native
def test_jimvers_rarer_packages_are_known(bare, runner, catalog):
    inputs = {"cuda": "12.8.1", "sub-packages": '["nvcc", "gdb-src"]', "mirror": str(catalog)}
    inputs["non-cuda-sub-packages"] = '["gds-tools", "nvidia-gds"]'
    bare.run("action", "plan", env={"CUDAUP_INPUTS": json.dumps(inputs), "CUDAUP_FLAVOUR": "jimver"})


@pytest.fixture
def vcvars(box, studios):
    for name in ("Community", "BuildTools"):
        lines = ["@set INCLUDE=headers of %3", "@set Platform=x64", "@set PATH=C:\\tools-%3;%PATH%"]
        box.write(f"{name}/VC/Auxiliary/Build/vcvarsall.bat", "\r\n".join(lines) + "\r\n")
    return studios


@windows
def test_on_windows_both_generators_work_after_the_one_step(box, use, runner, vcvars):
    box.env.pop("CUDAUP_HOME")
    variables, outputs, said = use({"cuda": "12.8"})
    assert all((folder / "CUDA 12.8.props").exists() for folder in vcvars)
    assert variables["INCLUDE"] == "headers of 14.44.2" and "C:\\tools-14.44.2" in runner("GITHUB_PATH")
    assert "-T v143,version=14.44" in said and not {"CUDAHOSTCXX", "PLATFORM"} & set(variables)
    assert local(outputs["path"]).is_relative_to(local(variables["CUDAUP_HOME"]))
    assert local(variables["CUDAUP_HOME"]) == box.folder / "cudaup/home"


@windows
def test_on_windows_the_users_own_compiler_wins_and_a_newer_cuda_is_named(box, use, vcvars):
    box.env["WINEPATH"] += ";Z:" + str(box.cwd / "Community/VC/Tools/MSVC/14.51.1/bin/Hostx64/x64").replace("/", "\\")
    (vcvars[0] / "CUDA 13.0.props").write_text("")
    variables, _, said = use({"cuda": "12.8"})
    assert not {"CUDAHOSTCXX", "INCLUDE"} & set(variables) and "-vcvars_ver=14.44" in said and '-T "cuda=' in said


def test_the_key_depends_only_on_the_plan_and_the_prefix(box, runner):
    for inputs in (
        {"cuda": "12.8"},
        {"cuda": "12.8.1", "arch": "90"},
        {"cuda": "12.8", "components": "compiler,cublas"},
        {"cuda": "12.8", "prefix": "p"},
    ):
        box.run("action", "plan", env={"CUDAUP_INPUTS": json.dumps(inputs | {"cache": "true"})})
    first, same, *others = re.findall(r"(?m)^key=(.+)", runner("GITHUB_OUTPUT"))
    assert first == same and len({first, *others}) == 3


def test_a_bare_major_gets_a_notice_a_damaged_bundle_a_warning_and_the_job_a_summary(box, runner):
    box.env["CUDAUP_INPUTS"] = '{"cuda": "12", "cache": "true"}'
    assert "'12.0' in quotes" in box.run("action", "plan").stdout
    box.write(re.search(r"bundle=(.+)", runner("GITHUB_OUTPUT"))[1], "damaged")
    assert "::warning title=cudaup::the cached toolkit" in box.run("action", "install").stdout
    assert "CUDA 12.8.1" in runner("GITHUB_STEP_SUMMARY") and "nvcc" in runner("GITHUB_STEP_SUMMARY")


def test_an_empty_list_of_sub_packages_is_the_whole_toolkit(box, runner):
    box.run(
        "action",
        "install",
        env={"CUDAUP_INPUTS": '{"cuda": "12.8.1", "sub-packages": "[]"}', "CUDAUP_FLAVOUR": "jimver"},
    )
    assert "libcublas" in runner("GITHUB_STEP_SUMMARY") and "nvcc" in runner("GITHUB_STEP_SUMMARY")


@pytest.mark.native
def test_the_jimver_flavour_links_the_usual_folders_but_replaces_no_other_toolkit(box):
    def link(release):
        env = {"CUDAUP_LINK_FOLDER": box.cwd, "CUDAUP_RELEASE": release, "CUDA_PATH": box.install(release)}
        return box.shell(f"sh {ROOT}/action/jimver/link.sh", env=env).stdout

    assert link("12.8.1") == link("13.0.2") == ""
    assert [(box.cwd / name).resolve().name for name in ("cuda-12.8", "cuda")] == ["12.8.1", "13.0.2"]
    (box.cwd / "cuda").unlink()
    (box.cwd / "cuda").symlink_to(box.bin)
    assert "another toolkit" in link("12.8.1") and (box.cwd / "cuda").resolve() == box.bin


@pytest.mark.native
def test_a_container_job_gets_its_own_paths_for_the_hosts(box, runner):
    box.write("a/k.cu", "")
    box.write("b/k.cu", "#include <cublas_v2.h>")
    inputs = {"cuda": "12.8", "prefix": "/host/work/cuda", "for": "/host/work/a\n/host/work/b", "cache": "false"}
    translated = {
        f"CUDAUP_INPUT_{name.upper()}": inputs[name].replace("/host/work", str(box.cwd), 1)
        for name in ("prefix", "for")
    }
    box.run("action", "install", env={"CUDAUP_INPUTS": json.dumps(inputs)} | translated)
    assert (box.cwd / "cuda/include/cublas.h").exists()
