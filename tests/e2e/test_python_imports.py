"""What is built for a Python environment loads there, and its frameworks get what they load."""

import hashlib
import json
import os
import shutil
import sys

import pytest
from rig.python import Environment
from rig.site import add_libraries
from rig.wheels import library_files, shared_library

pytestmark = pytest.mark.native

LOAD = """import ctypes, sys
for name in sys.argv[1:]: ctypes.CDLL(name)
print(*sorted({line.split()[-1] for line in open('/proc/self/maps') if '/libcu' in line}))"""


@pytest.fixture
def venv(box):
    add_libraries(box.mirror)
    box.env["VIRTUAL_ENV"] = box.folder / "venv"
    return Environment(box.folder / "venv")


def contents(plan):
    return {
        one["name"]: one["source"] if one["source"] == "environment" else one["contents"] for one in plan["components"]
    }


def build(box, libraries, *words, flags=""):
    calls = "+".join(f"{name}Answer()" for name in libraries)
    box.write("e.c", "".join(f"int {name}Answer(void);" for name in libraries) + f"int f(void) {{ return {calls}; }}")
    script = f"cc -shared -fPIC {flags} e.c {' '.join(f'-l{name}' for name in libraries)} -o e.so"
    box.run("run", "--for", "python", *words, "--", "sh", "-c", script)
    return box.shell("readelf -d e.so").stdout


def loaded(box, *files):
    box.write("load.py", LOAD)
    return box.shell(f"env -i {sys.executable} load.py {' '.join(map(str, files))}").stdout.split()


@pytest.mark.parametrize("flags", ["", "-Wl,-rpath,/of/python $LDFLAGS"])
def test_an_extension_loads_the_environments_libraries_once_and_a_real_one_for_what_it_lacks(box, venv, flags):
    venv.torch_with_wheels("12.8.1")
    venv.package("nvidia-cuda-runtime-cu12", "12.8.1", library_files("cudart"))
    build(box, ["cublas", "curand"], flags=flags)
    box.run("gc")
    own = venv.site / "nvidia/cublas/lib/libcublas.so.12"
    for order in (["./e.so", own], [own, "./e.so"]):
        curand, cublas = loaded(box, *order)
        assert cublas == str(own) and curand.startswith(str(box.home))
    assert not box.server.asked("nvidia_cublas") and not box.server.asked("libcublas-")


def test_an_extension_points_into_the_home_only_where_it_must(box, venv):
    venv.torch_with_wheels("12.8.1")
    for name in ("cufft", "curand", "cuda-nvrtc", "cuda-runtime"):
        stem = {"cuda-nvrtc": "nvrtc", "cuda-runtime": "cudart"}.get(name, name)
        venv.package(f"nvidia-{name}-cu12", "12.8.1", library_files(stem))
    assert str(venv.site) in (said := build(box, ["cublas"])) and str(box.home) not in said
    assert "PATH" not in build(box, ["cublas"], "--link-only")


def conda_package(prefix, name, version, files):
    paths = []
    for path, data in files.items():
        (prefix / path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(data, str):
            (prefix / path).symlink_to(data)
            paths.append({"_path": path, "path_type": "softlink"})
        else:
            (prefix / path).write_bytes(data)
            digest = hashlib.sha256(data).hexdigest()
            paths.append({"_path": path, "path_type": "hardlink", "sha256": digest, "size_in_bytes": len(data)})
    (prefix / "conda-meta").mkdir(exist_ok=True)
    (prefix / f"conda-meta/{name}-{version}-h1_0.json").write_text(json.dumps({"paths_data": {"paths": paths}}))


def test_condas_libraries_serve_whatever_their_version(box, venv):
    (venv.root / "pyvenv.cfg").unlink()
    venv.torch("12.8")
    for name in ("cublas", "cusparse", "cusolver"):
        real = f"targets/x86_64-linux/lib/lib{name}.so.12.9.1"
        files = {real: shared_library(f"lib{name}.so.12"), f"lib/lib{name}.so.12": f"../{real}"}
        conda_package(venv.root, f"lib{name}", "12.9.1.4", files)
    conda_package(venv.root, "libcublas-dev", "12.9.1.4", {"targets/x86_64-linux/include/cublas.h": b"/* conda */"})
    plan = box.json("install", "--for", "python")
    got = contents(plan)
    assert (got["libcublas"], got["libcusparse"], got["libcurand"]) == (
        "environment",
        ["headers", "stubs"],
        ["headers", "shared"],
    )
    assert "conda" in open(f"{plan['prefix']}/include/cublas.h").read() and "intact" in box.run("verify").stdout
    build(box, ["cublas", "cusparse"])
    assert [path.startswith(str(venv.root)) for path in loaded(box, "./e.so")] == [True, True]
    shutil.rmtree(venv.root)
    box.run("gc")
    assert box.installed() == []


def test_jax_gets_what_it_loads_only_when_it_is_to_run(box, venv):
    box.mirror.add("12.8.1", "cuda_cupti", {"include/cupti.h": ""})
    venv.package("jax-cuda12-plugin", "0.7", requires=["nvidia-cudnn-cu12<9.9,>=9.8; extra == 'with-cuda'"])
    venv.package("nvidia-cufft-cu12", "11.0", library_files("cufft"))
    assert "cudnn" not in contents(box.json("resolve", "--for", "python"))
    plan = box.json("install", "--for", "python", "--library-path")
    versions = {one["name"]: one["version"] for one in plan["components"]}
    assert versions["cudnn"] == "9.8.0" and contents(plan)["libcufft"] == "environment" and "libcurand" not in versions
    env = box.json("env", "--for", "python", "--library-path", env={"XLA_FLAGS": "--mine"})
    assert env["XLA_FLAGS"] == f"--xla_gpu_cuda_data_dir={plan['prefix']} --mine"
    box.write("load.py", LOAD)
    box.run(
        "run", "--for", "python", "--library-path", "--", sys.executable, "load.py", "libcudnn.so.9", "libcublas.so.12"
    )


def test_onnx_runtime_says_its_cuda_by_its_library_and_needs_no_compiler(box, venv):
    for name in ("libcudart.so.12", "libcudnn.so.9"):
        box.write(name, shared_library(name))
    box.shell("cc -shared -xc /dev/null -xnone -Wl,--no-as-needed libcudart.so.12 libcudnn.so.9 -o provider.so")
    files = {"onnxruntime/capi/libonnxruntime_providers_cuda.so": (box.cwd / "provider.so").read_bytes()}
    venv.package("onnxruntime-gpu", "1.18.0", files)
    plan = box.json("resolve", "--for", "python", "--library-path")
    assert plan["release"] == "12.8.1" and contents(plan)["cudnn"] == ["shared"] and "cuda_nvcc" not in contents(plan)


@pytest.mark.parametrize(
    "packages, release, has, lacks",
    [
        ({"ctranslate2": "4.5.0"}, "12.8.1", "cudnn", "libcufft"),
        ({"ctranslate2": "4.9.5"}, "12.8.1", "libcublas", "cudnn"),
        ({"numba-cuda": "0.30", "cuda-bindings": "12.9.4"}, "12.8.1", "cuda_nvcc", "libcublas"),
        ({"cupy-cuda12x": "14.0"}, "12.8.1", "cuda_nvrtc", "cudnn"),
    ],
)
def test_each_framework_gets_what_it_loads_and_no_more(box, venv, packages, release, has, lacks):
    box.mirror.add("12.8.1", "libnvjitlink", {"include/nvJitLink.h": ""})
    for name, version in packages.items():
        venv.package(name, version)
    plan = box.json("resolve", "--for", "python", "--library-path")
    assert plan["release"] == release and has in contents(plan) and lacks not in contents(plan)


def test_a_just_in_time_compiler_gets_what_it_calls(box, venv):
    box.mirror.add("12.8.1", "cuda_cuobjdump", {"bin/cuobjdump": ""})
    venv.torch("12.8")
    venv.package("deep_gemm", "2.1")
    assert "cuda_cuobjdump" in contents(box.json("resolve", "--for", "python"))


@pytest.mark.parametrize(
    "way", ["PYTHONPATH", "pth", "uv run --with", "editable", "user", "pyenv", "shim", ".venv", "pixi"]
)
def test_the_pytorch_that_python_would_import_is_found(box, venv, way):
    places = {
        "user": ".local",
        "pyenv": "pyenv/versions/3.12",
        ".venv": "project/.venv",
        "pixi": "project/.pixi/envs/default",
    }
    other = Environment(box.folder / places.get(way, "other"))
    other.torch("12.8")
    (other.root / "bin").mkdir()
    (other.root / "bin/python").touch(0o755)
    env = {}
    if way in ("PYTHONPATH", "user"):
        venv.torch("13.0")
        env = {"PYTHONPATH": other.site} if way == "PYTHONPATH" else {"VIRTUAL_ENV": None, "CONDA_PREFIX": venv.root}
        (venv.root / "pyvenv.cfg").unlink()
    elif way in ("pth", "uv run --with"):
        (venv.site / "a.pth").write_text(
            f"{other.site}\n" if way == "pth" else f'import site; site.addsitedir("{other.site}")'
        )
    elif way == "editable":
        venv.package(
            "torch", "2.8.0", {"torch-2.8.0.dist-info/direct_url.json": json.dumps({"url": f"file://{other.site}"})}
        )
    elif way in ("pyenv", "shim"):
        shims = box.folder / "pyenv/shims"
        shims.mkdir(parents=True)
        answer = "exit 1" if way == "pyenv" else f"echo {other.root}/bin/python"
        box.program("python", answer).rename(shims / "python")
        box.write(".python-version", "3.12\n")
        env = {"VIRTUAL_ENV": None, "PATH": f"{shims}{os.pathsep}{box.env['PATH']}"}
    else:
        env = {"VIRTUAL_ENV": None}
    assert box.json("resolve", "--for", "python", env=env)["release"] == "12.8.1"
