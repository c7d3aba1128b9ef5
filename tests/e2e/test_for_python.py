"""--for a Python environment."""

import json
import os
import shutil

import pytest
from rig.box import PLATFORM, WINDOWS, snapshot
from rig.python import LIBRARIES, Environment
from rig.releases import library
from rig.wheels import library_files, publish

linux = pytest.mark.skipif(WINDOWS, reason="Windows takes no wheels")


@pytest.fixture
def venv(box):
    for release in ("12.8.0", "12.8.1", "13.0.2"):
        for name in LIBRARIES[1:]:
            box.mirror.add(release, f"lib{name}", library(name, release, PLATFORM))
    box.env["VIRTUAL_ENV"] = box.folder / "venv"
    return Environment(box.folder / "venv")


def sources(plan):
    return {component["name"]: component["source"] for component in plan["components"]}


@linux
def test_the_toolkit_is_the_compiler_and_the_environments_own_wheels(box, venv):
    venv.torch_with_wheels("12.8.0")
    before = snapshot(venv.root, times=True)
    plan = box.json("install", "--for", "python")
    assert plan["release"] == "12.8.0" and all(component["why"] for component in plan["components"])
    own = {name for name, source in sources(plan).items() if source == "environment"}
    assert own == {"libcublas", "libcusparse", "libcusolver", "cudnn"}
    env = box.json("env", "--for", "python")
    real = venv.site / "nvidia/cublas/lib/libcublas.so.12"
    assert os.path.samefile(f"{env['CUDA_HOME']}/lib64/libcublas.so", real) and "LD_LIBRARY_PATH" not in env
    assert not box.server.asked("libcublas-") and not list(box.home.glob("store/*cublas*"))
    box.server.requests.clear()
    box.run("run", "--for", venv.root, "--", "true")
    box.run("verify")
    assert not box.server.requests and snapshot(venv.root, times=True) == before


@linux
def test_its_tree_serves_no_other_request_or_environment(box, venv):
    venv.torch_with_wheels("12.8.1")
    other = Environment(box.folder / "other")
    other.torch_with_wheels("12.8.1")
    requests = [["--for", "python"], ["--for", other.root], ["12.8.1", "-c", "compiler,cublas", "--no-static"]]
    trees = [box.install(*request) for request in requests]
    assert len(set(trees)) == 3 and trees == [box.install(*request) for request in requests]
    assert "Python environment" in box.refuse(2, "bundle", trees[0].name, "-o", "b.tar.zst")


@linux
def test_it_follows_an_upgrade_and_a_deletion(box, venv):
    venv.torch_with_wheels("12.8.1")
    box.install("--for", "python")
    venv.package("nvidia-cudnn-cu12", "9.14.0.64", library_files("cudnn", 9, bulk=1))
    tree = box.install("--for", "python")
    assert [path.name for path in tree.glob("lib64/libcudnn.so.9.*")] == ["libcudnn.so.9.14.0"]
    box.run("gc")
    assert box.installed() == [tree.name] and "intact" in box.run("verify").stdout

    shutil.rmtree(venv.root)
    box.refuse(3, "run", "--for", "python", "--", "true")
    box.run("gc")
    assert box.installed() == []


@linux
def test_a_prefix_takes_nothing_from_the_environment(box, venv):
    venv.torch_with_wheels("12.8.1")
    tree = box.install("--for", "python", "--prefix", "cuda")
    shutil.rmtree(venv.root)
    assert (tree / "include/cublas.h").exists() and all(path.exists() for path in tree.rglob("*"))


@linux
def test_the_environments_library_serves_whatever_its_version(box, venv):
    venv.torch_with_wheels("12.8.1")
    venv.package("nvidia-cublas-cu12", "12.9.1.4", library_files("cublas"))
    tree = box.install("--for", "python")
    assert os.path.samefile(tree / "lib64/libcublas.so", venv.site / "nvidia/cublas/lib/libcublas.so.12")


@linux
def test_a_library_that_is_named_is_real_and_the_frameworks_are_stubs(box, venv):
    venv.torch("12.8")
    box.mirror.add("12.8.1", "libcurand", library("curand", "1", PLATFORM))
    contents = {
        one["name"]: one["contents"] for one in box.json("install", "--for", "python", "-c", "curand")["components"]
    }
    assert (contents["libcurand"], contents["libcusparse"]) == (["headers", "shared"], ["headers", "stubs"])


@linux
@pytest.mark.parametrize("edit", [bytes.upper, lambda data: b""])
def test_verify_names_an_edited_file_of_the_environment_and_repairs_the_other_trees(box, venv, edit):
    venv.torch_with_wheels("12.8.1")
    box.install("--for", "python")
    other = box.install("13") / "include/cudart.h"
    header = venv.site / "nvidia/cublas/include/cublas.h"
    header.write_bytes(edit(header.read_bytes()))
    other.unlink()
    assert str(header) in box.run("verify", code=5).stdout
    assert "pip install" in box.refuse(5, "verify", "--repair") and other.exists()


@linux
@pytest.mark.parametrize("trouble", ["edited", "replaced"])
def test_a_wheel_that_was_changed_comes_as_link_only(box, venv, trouble):
    venv.torch_with_wheels("12.8.1")
    header = venv.site / "nvidia/cublas/include/cublas.h"
    header.write_text(header.read_text().upper() + "more" * (trouble == "replaced"))
    publish(box.mirror.root / "wheels", "nvidia-cublas-cu12", "12.8.1", library_files("cublas"), PLATFORM)
    plan = box.json("install", "--for", "python")
    assert (sources(plan)["libcublas"], sources(plan)["libcusparse"]) == ("wheel", "environment")
    assert box.json("resolve", "--for", "python")["installed"]


def test_without_wheels_the_libraries_come_as_link_only(box, venv):
    venv.torch("12.8")
    tree = box.install("--for", "python")
    assert (tree / "include/cusolver.h").exists() and not list(tree.rglob("*cusolver_static*"))


def test_pins_that_no_release_has_are_given_up(box, venv):
    venv.torch("12.8", "nvidia-cuda-runtime-cu12==12.8.0", "nvidia-cublas-cu12==12.8.77.1")
    plan = box.json("resolve", "--for", "python")
    assert plan["release"] == "12.8.0"
    venv.torch("12.8", "nvidia-cuda-runtime-cu12==12.8.55")
    plan = box.json("install", "--for", "python")
    assert "cudart 12.8.55" in str(plan["warnings"])
    box.server.requests.clear()
    assert box.json("which", "--for", "python")["path"] == plan["prefix"]
    box.run("run", "--for", "python", "--", "nvcc", code=None)
    assert not box.server.requests


@pytest.mark.parametrize(
    "name, files, release",
    [
        ("jax-cuda12-plugin", {}, "12.8.1"),
        ("cupy-cuda13x", {}, "13.0.2"),
        ("tensorflow", {"tensorflow/python/platform/build_info.py": "[('cuda_version', '12.5.1')]"}, "12.8.1"),
        ("onnxruntime-gpu", {"onnxruntime/capi/build_and_package_info.py": "cuda_version = '13.0'\r\n"}, "13.0.2"),
    ],
)
def test_other_frameworks_give_what_they_record(box, venv, name, files, release):
    venv.package(name, "1.0", files)
    assert box.json("resolve", "--for", "python")["release"] == release


def test_the_runtime_wheel_or_conda_tells_the_rest(box, venv):
    venv.package("jax-cuda12-plugin", "0.7")
    venv.package("nvidia-cuda-runtime-cu12", "12.8.0")
    assert box.json("resolve", "--for", venv.site)["release"] == "12.8.0"
    box.write("conda/conda-meta/cuda-version-13.0-h1_3.json", "{}")
    assert box.json("resolve", "--for", "conda")["release"] == "13.0.2"


def test_flags_win_unless_the_framework_would_refuse(box, venv):
    venv.torch("12.8", "cuda-toolkit[cublas]==12.8.0")
    box.write("cudaup.yaml", "cuda: 13\n")
    releases = [box.json("resolve", *spec, "--for", "python")["release"] for spec in ([], ["12"], ["12.8.1"])]
    assert releases == ["12.8.0", "12.8.0", "12.8.1"]
    assert "PyTorch 2.8.0" in box.refuse(3, "resolve", "13", "--for", "python")
    box.run("lock", "--platforms", PLATFORM)
    box.refuse(2, "resolve", "--for", "python")


def test_frameworks_that_disagree_or_say_nothing(box, venv):
    venv.torch(None)
    venv.package("nvidia-cuda-runtime-cu12", "12.8.0")
    assert "PyTorch, TensorFlow" in box.refuse(3, "resolve", "--for", "python")
    venv.torch("12.8")
    venv.package("cupy-cuda13x", "14.0")
    plan = box.json("resolve", "--for", "python")
    assert plan["release"] == "12.8.1" and "--for python:cupy" in str(plan["warnings"])
    for words in (["--for", "python:cupy"], ["13", "--for", "python"], ["--for", f"{venv.root}:CuPy"]):
        assert box.json("resolve", *words)["release"] == "13.0.2"
    assert "torch" in box.refuse(2, "resolve", "--for", "python:troch")
    assert "JAX" in box.refuse(3, "resolve", "--for", "python:jax")
    venv.torch(None)
    venv.package("jax-cuda12-plugin", "0.7")
    message = box.refuse(3, "resolve", "--for", "python")
    assert "JAX" in message and "CuPy" in message and "python:" in message


@pytest.mark.native
def test_an_interpreter_is_read_and_never_started(box, venv):
    venv.torch("12.8")
    (venv.root / "bin").mkdir()
    (venv.root / "bin/python").symlink_to(box.program("python3.12", f"touch {box.folder}/started"))
    on_path = {"VIRTUAL_ENV": None, "PATH": f"{venv.root}/bin:{box.env['PATH']}"}
    for path in ("python", venv.root / "bin/python"):
        assert box.json("resolve", "--for", path, env=on_path)["release"] == "12.8.1"
    assert not (box.folder / "started").exists()


@linux
def test_a_lock_and_a_bundle_name_nothing_of_the_environment(box, venv):
    venv.torch_with_wheels("12.8.0")
    box.run("bundle", "--for", "python", "-o", "b.tar.zst")
    box.run("lock", "--for", "python", "--platforms", PLATFORM)
    text = (box.cwd / "cudaup.lock").read_text()
    assert json.loads(text)["request"]["cuda"] == "12.8.0" and "venv" not in text
    plan = box.json("install", "--for", "python")
    assert sources(plan)["libcublas"] == "environment" and "cudnn" not in sources(plan)
    assert box.json("resolve", "--for", "python")["installed"]
    shutil.rmtree(venv.root)
    assert (box.install("--from", "b.tar.zst", "--prefix", "restored") / "include/cublas.h").exists()


@pytest.mark.native
def test_doctor_warns_where_the_active_pytorch_wants_another_release(box, venv):
    box.run("use", "13")
    box.env |= box.json("env")
    venv.torch("13.0")
    assert box.json("doctor")["findings"] == []
    venv.torch("12.8")
    (finding,) = box.json("doctor")["findings"]
    assert "12.8" in finding["message"] and "--for python" in finding["fix"]


def test_no_static_on_the_command_line_brings_real_libraries_in_place_of_stubs(box, venv):
    venv.torch("12.8")
    assert "link-only" in box.run("resolve", "--for", "python").stdout
    assert "link-only" not in box.run("resolve", "--for", "python", "--no-static").stdout


@pytest.mark.native
def test_doctor_checks_the_toolkit_of_an_environment(box, venv):
    venv.torch("12.8")
    box.install("13")
    assert "install --for python" in box.json("doctor", "--for", "python", code=1)["findings"][0]["fix"]
    tree = box.install("--for", "python")
    assert box.json("doctor", "--for", "python", code=None)["prefix"] == str(tree)


def test_a_gpu_that_is_too_new_for_pytorch_is_answered_with_a_newer_pytorch(box, venv):
    venv.torch("12.8")
    hint = box.refuse(3, "resolve", "--for", "python", "--arch", "121").split("hint:")[1]
    assert "upgrade PyTorch to a build for CUDA 12.9 or later" in hint and "cudaup" not in hint
