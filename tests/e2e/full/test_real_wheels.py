"""Trees made of NVIDIA's real wheels, whole and link-only."""

import os
import re
import subprocess
import zipfile

import pytest
from rig.box import conda_tools, tool

LIBRARIES = "cublas,cufft,curand,nvrtc"


def exports(library):
    """Each symbol's kind, name and version, and the SONAME."""
    lines = subprocess.check_output([tool("readelf"), "-W", "--dyn-syms", "-d", library], text=True).splitlines()
    rows = [line.split() for line in lines if re.match(r" *\d+: ", line)]
    symbols = {
        (row[3], row[4], row[7]) for row in rows if len(row) > 7 and row[6] not in ("UND", "ABS") and row[4] != "LOCAL"
    }
    return symbols, [line.split()[-1] for line in lines if "SONAME" in line]


@pytest.mark.parametrize("platform, processor", [("linux-x86_64", "x86_64"), ("linux-sbsa", "aarch64")])
def test_stubs_export_what_the_real_libraries_do(real, platform, processor):
    request = ["12.8", "-c", "cufft,curand", "--platform", platform, "--link-only", "--prefix", "cuda"]
    stubs = real.install(*request) / "lib64/stubs"
    compared = []
    for wheel in real.server.root.glob(f"wheels/nvidia-cu[fr]*-cu12/*{processor}.whl"):
        with zipfile.ZipFile(wheel) as members:
            for name in (name for name in members.namelist() if ".so." in name):
                stub = stubs / (os.path.basename(name).partition(".so")[0] + ".so")
                assert exports(stub) == exports(members.extract(name, real.cwd)) and len(exports(stub)[0]) > 10
                compared.append(stub.name)
    assert sorted(compared) == ["libcufft.so", "libcufftw.so", "libcurand.so"]


@pytest.mark.parametrize("cmake", ["3.27", "4"])
def test_what_is_built_against_either_tree_runs_with_the_whole_one(real, cmake):
    program = conda_tools(f"cmake-{cmake}", f"cmake={cmake}") / "bin/cmake"
    request = ["12.8", "-c", f"compiler,{LIBRARIES}", "--arch", "80-real"]
    for word in ("link-only", "no-static"):
        report = real.json("install", *request, f"--{word}", "--prefix", word, env={"CUDAUP_HOME": real.home})
        assert {one["source"] for one in report["components"] if one["name"] == "libcublas"} == {"wheel"}
        build = f"{program} -S cmake -B b-{word} -G Ninja; {program} --build b-{word}; nvcc saxpy.cu -lcublas -o b-{word}/own"
        real.run("run", "--prefix", word, "--", "sh", "-ec", build)
    for built in real.cwd.glob("b-*"):
        said = real.run(
            "run", "--prefix", "no-static", "--", "sh", "-ec", f"cd {built}; ./saxpy; ./own; ./host_only"
        ).stdout
        assert said.count("cuBLAS") == 2 and "NVRTC_SUCCESS" in said
    assert "cannot open shared object" in real.shell("b-link-only/own", code=127).stderr


def test_a_program_gets_just_what_it_loads(real):
    real.run("run", "12.8", "-c", "compiler,cublas", "--link-only", "--", "nvcc", "saxpy.cu", "-lcublas")
    root = real.install("--for", "a.out", "--prefix", "slim")
    assert "cuBLAS" in real.shell(f"LD_LIBRARY_PATH={root}/lib64 ./a.out").stdout and not (root / "bin/nvcc").exists()


@pytest.mark.skipif(not os.environ.get("CUDAUP_TEST_PYTORCH"), reason="only with scripts/test --pytorch")
def test_a_pytorch_extension_builds_and_imports(real):
    venv = os.environ["CUDAUP_TEST_PYTORCH"]
    real.env |= {"VIRTUAL_ENV": venv, "PATH": f"{venv}/bin:{real.env['PATH']}"}
    build = ["pip", "install", "--no-build-isolation", "--no-index", "--no-deps", "-t", "built", "./torch"]
    real.run("run", "--for", "python", "--arch", "80-real", "--", *build)
    real.run("gc")
    real.shell("cd built; python -c 'import torch, twice; twice.twice'; python -c 'import twice, torch'")
    sources = {one["name"]: one["source"] for one in real.json("resolve", "--for", "python")["components"]}
    assert sources["libcublas"] == "environment"
