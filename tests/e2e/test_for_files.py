"""--for a source tree or a program."""

import os
import subprocess

import pytest
from rig.box import PLATFORM, WINDOWS, tool
from rig.releases import Link
from rig.wheels import shared_library

COMPILER = {"cuda_nvcc", "cuda_cudart", "cuda_cccl", "cuda_profiler_api"}


def beyond_the_compiler(plan):
    return {one["name"]: one["why"] for one in plan["components"] if one["name"] not in COMPILER}


@pytest.mark.parametrize(
    "name, text, component, why",
    [
        ("src/fft.cu", "// a\n\n#include <cufft.h>\n", "libcufft", "src/fft.cu:3 includes cufft.h"),
        ("a.HPP", '\ufeff  #  include"curand_kernel.h"\r\n', "libcurand", "a.HPP:1 includes curand_kernel.h"),
        (
            "a.c",
            "int n = 1'0; /* \" */\n#include <nvtx3/nvToolsExt.h>",
            "cuda_nvtx",
            "a.c:2 includes nvtx3/nvToolsExt.h",
        ),
        ("CMakeLists.txt", "f(a $<$<BOOL:1>:CUDA::nvjpeg>)", "libnvjpeg", "CMakeLists.txt:1 links CUDA::nvjpeg"),
        ("Makefile", "LIBS = -lm -lnvidia-ml # -lcufft", "cuda_nvml_dev", "Makefile:1 links -lnvidia-ml"),
    ],
)
def test_each_component_has_its_reason(bare, resolve, name, text, component, why):
    bare.write(name, text)
    assert beyond_the_compiler(resolve("12.8 --for .")) == {component: why}


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.cpp", "// #include <cufft.h>\n/*\n#include <cufft.h>\n*/\n// \\\n#include <cufft.h>"),
        ("a.cpp", 'auto s = R"x(\n#include <cufft.h>\n)x"; auto t = "#include <cufft.h>";'),
        ("a.cmake", "#[=[\nCUDA::cufft\n]=]\n# CUDA::cufft\nset(a x-lcufft)"),
        ("README.md", "#include <cufft.h>"),
        ("cufft.h", '#include "cufft.h"'),
        *[(name, "#include <cufft.h>") for name in ("build/a.c", "out/a.c", "gen/deep/a.c", "sub/a.tmp.c", "top.c")],
    ],
)
def test_what_is_not_the_projects_code_does_not_count(bare, resolve, name, text):
    bare.write("kernel.cu", "")
    bare.write("out/CMakeCache.txt", "")
    bare.write(".gitignore", "# c\r\n/top.c\r\ngen/**\r\n*.[st]mp.c\r\n!kept.tmp.c\r\n")
    bare.write("sub/kept.tmp.c", "#include <curand.h>")
    bare.write(name, text)
    assert list(beyond_the_compiler(resolve("12.8 --for ."))) == ["libcurand"]


@pytest.mark.native
def test_no_link_is_followed_and_no_pipe_is_read(bare, resolve):
    bare.write("../outside/a.c", "#include <cufft.h>")
    bare.write("kernel.cu", "")
    (bare.cwd / "folder").symlink_to("../outside")
    (bare.cwd / "a.c").symlink_to("../outside/a.c")
    os.mkfifo(bare.cwd / "pipe.c")
    assert beyond_the_compiler(resolve("12.8 --for .")) == {}


def test_what_the_platform_or_release_lacks_is_left_out_with_a_note(bare, resolve):
    bare.write("a.cu", "#include <nccl.h>\n#include <cufile.h>\n#include <nvFatbin.h>\n#include <cudnn.h>")
    plan = resolve("12.2 --for . --platform windows")
    assert "cudnn" in beyond_the_compiler(plan)
    assert sorted(warning.split()[0] for warning in plan["warnings"]) == ["cufile", "nccl", "nvfatbin"]
    resolve("12.2 --for . --platform windows -c nccl", code=3)


def test_static_libraries_come_only_where_one_is_named(box):
    box.write("a/Makefile", "LIBS = -lcublas -lcudart_static")
    box.write("b/Makefile", "LIBS = -lcublas_static")
    assert not list(box.install("12.8", "--for", "a").rglob("*cublas_static*"))
    assert list(box.install("12.8", "--for", "a", "--for", "b").rglob("*cublas_static*"))


def test_a_new_include_adds_its_component_and_a_missing_library_is_asked_for_once(box):
    box.write("a.cu", "#include <cudnn.h>")
    assert "cudnn" in box.run("install", "12.8", "--for", ".").stderr
    box.server.requests.clear()
    box.json("env", "12.8", "--for", ".")
    assert not box.server.requests
    box.write("b.cu", "#include <cublas_v2.h>")
    assert (box.install("12.8", "--for", ".") / "include/cublas.h").exists()


@pytest.mark.parametrize(
    "path, said", [("missing", "no such"), (".", "#include"), ("a.txt", "64-bit"), ("../a.exe", "64-bit")]
)
def test_a_path_that_says_nothing_is_refused(box, path, said):
    box.write("a.txt", "text")
    box.write("../a.exe", "MZ")
    assert said in box.refuse(3, "resolve", "--for", path)


def test_a_header_or_a_target_is_a_component(resolve):
    found = {one["name"] for one in resolve("12.8 -c cublas_v2.h,CUDA::nvjpeg,cudnn.h")["components"]}
    assert {"libcublas", "libnvjpeg", "cudnn"} <= found
    resolve("12.8 -c CUDA::cublas_static --no-static", code=3)
    resolve("12.8 -c stdio.h", code=2)


def test_pin_writes_the_result_and_keeps_the_rest(box):
    box.write("a.cu", "#include <cublas_v2.h>")
    box.write("cudaup.yaml", "# Ours\r\ncomponents:  # why\r\n  - nvrtc\r\n\r\n# GPUs\r\narch: 90\r\n")
    for _ in range(2):
        box.run("pin", "12.8", "--for", ".")
        assert (box.cwd / "cudaup.yaml").read_bytes().decode().split("\r\n") == [
            *["# Ours", "components: [nvrtc, compiler, cublas]  # why", "", "# GPUs", "arch: 90"],
            *["cuda: '12.8'", ""],
        ]
    box.write("cudaup.yaml", "{components: nvrtc, arch: 90}")
    assert "yourself" in box.refuse(2, "pin", "--for", ".")


def test_run_names_the_component_of_a_missing_tool(box):
    assert "-c sanitizer" in box.refuse(127, "run", "12.8", "--", "compute-sanitizer")


@pytest.fixture
def link(box):
    """Publishes a cuBLAS whose libraries need each other, and gives a function that links against them."""
    files = {}
    for name in ("cublasLt", "cublas", "nvblas", "nvrtc", "nvrtc-builtins", "nvrtc.alt"):
        soname, needed = f"lib{name}.so.12", {"cublas": "cublasLt", "nvblas": "cublas"}.get(name)
        flags = ("-Wl,--no-as-needed", f"{box.cwd}/real/lib{needed}.so.12") if needed else ()
        content = box.write(f"real/{soname}", shared_library(soname, flags=flags)).read_bytes()
        files[name] = {f"lib/{soname}.8": content, f"lib/{soname}": Link(f"{soname}.8")}
    box.mirror.add("12.8.1", "libcublas", files["cublasLt"] | files["cublas"] | files["nvblas"])
    box.mirror.add("12.8.1", "cuda_nvrtc", files["nvrtc"] | files["nvrtc-builtins"] | files["nvrtc.alt"])

    def run(output, source, *arguments):
        path = box.write(output, "")
        command = [tool("gcc"), "-xc", "-", "-xnone", *arguments, "-Wl,-rpath-link=real", "-o", path]
        subprocess.run(command, input=source, text=True, cwd=box.cwd, check=True)

    return run


@pytest.mark.native
def test_a_program_gets_what_it_loads_and_nothing_else(box, link):
    link(
        "build/libown.so", "int cublasAnswer(); int own() { return cublasAnswer(); }", "-shared", "real/libcublas.so.12"
    )
    link("build/app", "int own(); int main() { return own(); }", "-Lbuild", "-lown", "-Wl,-rpath=$ORIGIN")
    for path in ("build/app", "build"):
        plan = box.json("install", "--for", path, "--prefix", "slim")
        assert plan["release"] == "12.8.1" and "libown.so needs libcublas.so.12" in str(plan["components"])
    kept = ["libcublas.so.12", "libcublasLt.so.12", "libnvrtc-builtins.so.12", "libnvrtc.so.12"]
    assert sorted(path.name for path in box.cwd.glob("slim/lib64/*.12")) == kept
    box.run("run", "--for", "build/app", "--", "build/app", code=42)
    (box.cwd / "slim/lib64/libnvrtc.so.12.8").unlink()
    box.run("verify", "--repair", "--prefix", "slim")
    assert all((box.cwd / "slim/lib64" / name).exists() for name in kept)
    assert (
        box.install("12.8", "-c", "cublas", "--runtime-only", "--prefix", "slim") / "lib64/libnvblas.so.12"
    ).exists()
    assert "libcublas.so.12" in box.refuse(3, "resolve", "13", "--for", "build/app")


@pytest.mark.skipif(WINDOWS or PLATFORM != "linux-x86_64", reason="the programs are x86_64's")
def test_the_project_chooses_within_a_programs_major(box, link):
    link("app", "int cublasAnswer(); int main() { return cublasAnswer(); }", "real/libcublas.so.12")
    box.write("cudaup.yaml", "cuda: 12.8.0\ncomponents: [compiler]\nlink-only: true\n")
    plan = box.json("resolve", "--for", "app")
    assert plan["release"] == "12.8.0" and {one["name"] for one in plan["components"]} == {"libcublas", "cuda_nvrtc"}
    link("plain", "int main() {}")
    plan = box.json("resolve", "--for", "plain")
    assert plan["components"] == [] and "statically" in plan["warnings"][0]
