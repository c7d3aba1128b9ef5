"""conda-forge's compilers, and the machine's own, with the real nvcc."""

import json
import os
import shutil
from pathlib import Path

import pytest
from rig.box import conda_tools, tool

BUILD = "cmake -S mixed -B b -G Ninja -DCMAKE_CUDA_STANDARD=17 && cmake --build b"


@pytest.fixture
def no_compiler(real):
    """Every program of the system but its compilers, and micromamba as this machine has set it up."""
    for program in Path("/usr/bin").iterdir():
        if not any(part in program.name for part in ("gcc", "++", "clang")) and program.name not in ("cc", "cudaup"):
            (real.bin / program.name).symlink_to(program)
    own = {name: value for name, value in os.environ.items() if "CUDA" not in name}
    real.env = own | real.env | {"PATH": str(real.bin), "HOME": os.environ["HOME"]}
    (real.bin / "micromamba").unlink(missing_ok=True)
    (real.bin / "micromamba").symlink_to(tool("micromamba"))
    return real


@pytest.mark.parametrize("compiler", ["gcc-7", "gcc-14", "clang-8", "clang-19"])
def test_the_oldest_and_the_newest_build_cxx_cuda_and_thrust_against_the_systems_zlib(no_compiler, compiler):
    request = ["12.8", "--host-compiler", compiler, "--std", "17", "--arch", "80-real", "--fetch-compiler"]
    no_compiler.run("run", *request, "--", "sh", "-c", BUILD)
    said = no_compiler.shell("env -i b/mixed; env -i ldd b/mixed").stdout
    assert "sum 42" in said and said.splitlines()[0].count(f" {compiler.split('-')[1]}.") == 2
    assert "libz.so.1 => /lib" in said.replace("/usr", "")
    # An older compiler does with the system's C++ library.
    assert (f"{no_compiler.env['CUDAUP_HOME']}/compilers" in said) == (compiler in ("gcc-14", "clang-19"))


def test_with_no_conda_it_brings_micromamba_too(no_compiler):
    (no_compiler.bin / "micromamba").unlink()
    # As conda-forge packs it, it has the bytes that its makers publish. Installing it would rewrite a path in it.
    record = next(conda_tools("micromamba", "micromamba=2.3.2=0").glob("conda-meta/micromamba-*.json"))
    shutil.copy(
        Path(json.loads(record.read_text())["extracted_package_dir"]) / "bin/micromamba", no_compiler.mirror.root
    )
    env = {"CUDAUP_MICROMAMBA_URL": no_compiler.mirror.root / "micromamba", "CUDAUP_HOME": no_compiler.home}
    env |= {"MAMBA_EXE": None, "CONDA_EXE": None}
    no_compiler.run("run", "13.0", "--fetch-compiler", "--", "nvcc", "plain/kernel.cu", env=env)
    no_compiler.shell("env -i ./a.out")


@pytest.mark.parametrize("start", ['eval "$(cudaup env)"', 'eval "$(cudaup shell-init bash)"'])
def test_cxx_and_cuda_link_together_where_nvcc_gets_an_older_compiler(real, start):
    too_new = conda_tools("gcc-x86_64", "gxx_linux-64=15", "sysroot_linux-64=2.17") / "bin/x86_64-conda-linux-gnu-"
    for name in ("g++", "gcc", "c++", "cc"):
        real.program(
            name,
            f'exec {too_new}{name} --sysroot=/ -B/usr/lib/x86_64-linux-gnu -idirafter /usr/include/x86_64-linux-gnu "$@"',
        )
    (real.bin / "cmake").symlink_to(conda_tools("cmake-4", "cmake=4") / "bin/cmake")
    real.write("cudaup.yaml", "cuda: 12.8\narch: 80-real\n")
    real.install()
    assert "sum 42, CUDA by 12." in real.shell(f"{start}; {BUILD}; b/mixed").stdout
