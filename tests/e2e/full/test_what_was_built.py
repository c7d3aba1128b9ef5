"""The recipes for shipping, with NVIDIA's real libraries and the real packaging tools."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from rig.box import CACHE, ROOT, python_tools, tool
from rig.programs import MINGW
from rig.releases import Mirror

# pip reaches its index as it does for this machine's user.
FOR_PIP = {name: value for name, value in os.environ.items() if re.match(r"PIP_|HOME$|SSL_|.*_proxy$", name, re.I)}


@pytest.fixture
def packaging(real):
    tools = python_tools("packaging", "scikit-build-core", "auditwheel>=6.2", "cibuildwheel", "patchelf")
    real.env["PATH"] = f"{real.bin}:{tools}/bin:/usr/bin:/bin"
    for name in ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDACXX"):
        del real.env[name]
    shutil.copytree(ROOT / "examples/wheel", real.cwd / "wheel")
    real.cwd /= "wheel"
    return real


def test_the_steps_of_cibuildwheel_make_a_wheel_that_imports(packaging):
    box = packaging
    box.env["CUDA"] = "12.8"
    box.shell(re.search(r"run: (sed .*)", (ROOT / "examples/github/wheels.yml").read_text())[1])
    for platform, machine in (("linux", "x86_64"), ("windows", "AMD64")):
        assert (
            "cp312"
            in box.shell(f"cibuildwheel --print-build-identifiers --platform {platform} --archs {machine}").stdout
        )
    text = (box.cwd / "pyproject.toml").read_text().replace("/usr/local/cuda", str(box.folder / "cuda"))
    recipe = tomllib.loads(text)["tool"]["cibuildwheel"]
    linux = recipe["linux"]
    steps = [
        *linux["before-all"][1:],  # The first installs cudaup.
        *(f'export {name}="{value}"' for name, value in linux["environment"].items()),
        "pip wheel -q --no-deps --no-build-isolation --no-index -w built .",
        *(step.format(dest_dir="repaired", wheel="built/*.whl") for step in linux["repair-wheel-command"]),
    ]
    assert "ok  libnvjpeg.so.12" in box.shell("\n".join(steps)).stdout
    assert not list(box.folder.glob("cuda/lib64/libnvjpeg.so*"))
    (wheel,) = box.cwd.glob("repaired/*manylinux*.whl")
    assert wheel.stat().st_size < 1_000_000

    box.cwd = box.folder
    box.shell(
        f"/usr/bin/python3 -m venv --without-pip venv; {sys.executable} -m pip --python venv/bin/python install -q {wheel}",
        env=FOR_PIP,
    )
    assert box.shell("venv/bin/" + recipe["test-command"]).stdout == "12\n"
    assert "site-packages/nvidia/nvjpeg/lib/libnvjpeg.so.12" in box.run("check", wheel, "--for", "venv").stdout


def test_auditwheel_cannot_pack_the_stub_driver_in_silence(packaging):
    box = packaging
    box.write("driver.c", "#include <cuda.h>\nint main(void) { return cuInit(0); }")
    under_stub = ["run", "12.8", "--stub-driver", "--", "sh", "-c"]
    box.run(*under_stub, "mkdir -p w/app && gcc driver.c -lcuda -o w/app/driver && w/app/driver", code=34)
    for name, text in {
        "METADATA": "Name: app\n",
        "WHEEL": "Tag: py3-none-linux_x86_64\n",
        "RECORD": "app/driver,,\n",
    }.items():
        box.write(f"w/app-1.dist-info/{name}", text)
    box.shell("cd w; python -m zipfile -c ../app-1-py3-none-linux_x86_64.whl *")
    assert "libcuda.so.1" in box.run(*under_stub, "auditwheel repair *.whl", code=1).stderr
    box.run(*under_stub, "auditwheel repair --exclude libcuda.so.1 -w good *.whl && cudaup check good/*")
    # Where the stub is put in its way by hand, it is packed, and `check` says so.
    by_hand = (
        'LD_LIBRARY_PATH="$CUDA_HOME/extras/stub-driver" auditwheel repair -w packed *.whl && cudaup check packed/*'
    )
    assert "libcuda-" in box.run(*under_stub, by_hand, code=3).stderr


def test_nvidias_own_stubs_are_known_as_such(real):
    tree = real.install("12.8.1", "-c", "curand", "--source", "redist")
    problems = real.json("check", tree / "lib64/stubs", code=3)["problems"]
    kinds = {problem["file"].rpartition("/")[2]: problem["kind"] for problem in problems}
    assert (kinds["libcurand.so"], kinds["libcuda.so"]) == ("stub", "driver")
    real.run("check", tree / "lib64/libcurand.so.10")


def test_a_deployed_program_costs_what_it_loads_and_runs_anywhere(real):
    build = "mkdir dist; g++ nvrtc.cpp -lnvrtc '-Wl,-rpath,$ORIGIN' -o dist/app"
    real.run("run", "12.8.1", "-c", "cudart,nvrtc", "--link-only", "--", "sh", "-c", build)
    real.server.requests.clear()
    files = real.json("deploy", "dist/app", "12.8.1", env={"CUDAUP_HOME": real.folder / "empty"})["files"]
    names = [one["path"] for one in files if one["path"].startswith("lib")]
    assert names == ["libnvrtc-builtins.so.12.8", "libnvrtc.so.12"]
    (wheel,) = real.server.root.glob("wheels/nvidia-cuda-nvrtc-cu12/*x86_64.whl")
    kept = sum(one.compress_size for one in zipfile.ZipFile(wheel).infolist() if one.filename.endswith(tuple(names)))
    assert kept < real.server.bytes_asked(".whl") < 1.1 * kept < 0.6 * wheel.stat().st_size
    real.shell("mv dist moved; moved/app")


def test_a_mingw_program_gets_nvidias_dlls_and_starts_under_wine(bare):
    wheels = CACHE / "windows-wheels"
    versions = {"cuda_cudart": "nvidia_cuda_runtime_cu12-12.8.90", "libnvjpeg": "nvidia_nvjpeg_cu12-12.3.5.92"}
    mirror = Mirror(bare.mirror.root, "windows-x86_64")
    for component, name in versions.items():
        if not (wheel := wheels / f"{name}-py3-none-win_amd64.whl").exists():
            download = ["download", "-q", "--no-deps", "--platform=win_amd64", "-d", wheels, name.replace("-", "==")]
            subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        assert bare.json("check", wheel)["problems"] == []
        with zipfile.ZipFile(wheel) as opened:
            dlls = [path for path in opened.namelist() if path.endswith(".dll")]
            mirror.add("12.8.1", component, {path.split("/", 2)[2]: opened.read(path) for path in dlls})
    bare.write("cudart.def", "LIBRARY cudart64_12.dll\nEXPORTS\ncudaGetErrorName")
    bare.write("nvjpeg.def", "LIBRARY nvjpeg64_12.dll\nEXPORTS\nnvjpegGetProperty")
    bare.write(
        "app.c",
        """int nvjpegGetProperty(int, int*); const char* cudaGetErrorName(int);
        int main(void) { int major = 0; nvjpegGetProperty(0, &major); return major + !cudaGetErrorName(0); }""",
    )
    bare.shell(
        f"""{MINGW}dlltool -d cudart.def -l cudart.a; {MINGW}dlltool -d nvjpeg.def -y nvjpeg.a
        {MINGW}gcc-posix app.c cudart.a nvjpeg.a -o app.exe"""
    )
    bare.run("check", "app.exe", code=3)
    assert bare.json("deploy", "app.exe")["loads"]
    wine = {"WINEPREFIX": CACHE / "wine", "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    # Wine's services would inherit the pipes, and hold them open.
    bare.shell(f"setarch -R {tool('wine')} app.exe </dev/null >/dev/null 2>&1", env=wine, code=12)


def test_a_cmake_preset_gets_its_toolkit_with_no_wrapper(real):
    shutil.copytree(ROOT / "examples/cmake", real.cwd / "plain", dirs_exist_ok=True)
    real.write("plain/cudaup.yaml", "cuda: '12.8'\narch: 90\n")
    out = real.shell("cd plain; cmake --preset cuda; cmake --build build --verbose").stdout
    assert "NVIDIA 12.8" in out and "sm_90" in out and f"{real.env['CUDAUP_HOME']}/toolkits/12.8.1/bin/nvcc" in out
