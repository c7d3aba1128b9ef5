"""What build files say of CUDA, and what their builds need of a toolkit."""

import os

import pytest
from rig.box import PLATFORM, tool
from rig.releases import toolkit
from rig.site import add_libraries
from rig.wheels import shared_library
from test_for_files import beyond_the_compiler


@pytest.mark.parametrize(
    "name, text, component",
    [
        ("CMakeLists.txt", "f(a ${CUDA_CUFFT_LIBRARIES})", "libcufft"),
        ("CMakeLists.txt", "f(a ${CUDA_curand_LIBRARY})", "libcurand"),
        ("CMakeLists.txt", "target_link_libraries(a\n  PRIVATE m cufft)\nmessage(curand)", "libcufft"),
        ("configure.ac", "AC_CHECK_LIB([cufft], [cufftPlan1d])", "libcufft"),
        ("meson.build", "d = dependency('cuda', modules: ['cufft'])", "libcufft"),
        ("meson.build", "d = cc.find_library('curand')", "libcurand"),
        ("BUILD.bazel", 'deps = ["@local_cuda//:curand"]', "libcurand"),
        ("setup.py", 'Extension("a", libraries=["m", "curand"], description="cufft")', "libcurand"),
        (
            "Cargo.toml",
            'cudarc = { version = "0.19", features = ["curand"] }\n[features]\nfft = ["cufft"]',
            "libcurand",
        ),
        ("build.rs", 'println!("cargo:rustc-link-lib=dylib=cufft");', "libcufft"),
        ("a.go", 'package a\n// #cgo LDFLAGS: -lcufft\nimport "C"\n// -lcurand', "libcufft"),
        ("a.go", 'package a\n/*\n#include <curand.h>\n*/\nimport "C"', "libcurand"),
        ("Makefile", "a:\n\t$(CUDA)/bin/nvdisasm a.o", "cuda_nvdisasm"),
    ],
)
def test_a_library_is_seen_wherever_a_build_file_names_it(bare, resolve, name, text, component):
    bare.write("k.cu", "")
    bare.write(name, text)
    assert set(beyond_the_compiler(resolve("12.8 --for ."))) == {component}


def test_pytorchs_cuda_headers_need_what_they_include(bare, resolve):
    bare.write("k.cu", "#include <ATen/cuda/CUDAContext.h>")
    assert {"libcublas", "libcusparse", "libcusolver"} <= set(beyond_the_compiler(resolve("12.8 --for .")))


@pytest.mark.parametrize(
    "name, text, series",
    [
        ("CMakeLists.txt", "find_package(CUDAToolkit 12.4 EXACT REQUIRED)", "12.4"),
        ("CMakeLists.txt", "find_package(CUDAToolkit 12...<12.7 REQUIRED)", "12.6"),
        ("meson.build", "dependency('cuda', version: '<13')", "12.9"),
        ("CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES 70 80)", "12.9"),
        ("Makefile", "FLAGS = -gencode arch=compute_50,code=sm_50", "12.9"),
        ("Cargo.lock", '[[package]]\nname = "cudarc"\nversion = "0.13.9"', "12.8"),
        ("Cargo.toml", 'cudarc = { version = "0.17.0" }', "13.0"),
    ],
)
def test_build_files_choose_the_release(bare, resolve, name, text, series):
    bare.write("k.cu", "")
    bare.write(name, text)
    assert resolve("--for . --glibc 2.28")["release"].startswith(series + ".")


@pytest.mark.parametrize(
    "text",
    [
        "if(CUDAToolkit_VERSION VERSION_LESS 13)\nset(CMAKE_CUDA_ARCHITECTURES 50)\nendif()",
        "# find_package(CUDAToolkit 12.4 EXACT REQUIRED)",
        "find_package(CUDAToolkit ${WANTED} REQUIRED)",
    ],
)
def test_a_build_that_fits_itself_to_the_release_leaves_it_open(bare, resolve, text):
    bare.write("k.cu", "")
    bare.write("CMakeLists.txt", text)
    assert resolve("--for . --glibc 2.28")["release"].startswith("13.")


def test_what_is_certain_refuses_and_a_preference_only_warns(bare, resolve):
    bare.write("CMakeLists.txt", "project(a CUDA)\nfind_package(CUDAToolkit 12.9 REQUIRED)")
    assert "CMakeLists.txt:2" in str(resolve("12.8 --for .", code=3))
    bare.write(
        "CMakeLists.txt", "if(A)\nfind_package(CUDAToolkit 12.9 REQUIRED)\nendif()\nset(CMAKE_CUDA_ARCHITECTURES 70)"
    )
    assert "CMakeLists.txt:2" in str(resolve("12.8 --for .")["warnings"])
    assert "sm_70" in str(resolve("13.0 --for .")["warnings"]) and not resolve("13.0 --for . --arch 90")["warnings"]


def test_an_installed_release_that_the_build_files_speak_against_does_not_serve(box):
    box.install("13")
    box.write("k.cu", "")
    box.write("Makefile", "FLAGS = -arch=sm_70")
    assert box.install("--for", ".", "--pick", "newest").name == "12.8.1"
    assert box.json("which", "--for", ".")["release"] == "12.8.1"


def test_a_tracked_file_is_read_although_a_pattern_ignores_it(bare, resolve):
    bare.write("vendor/k.cu", "#include <curand.h>")
    bare.write("dor/k.cu", "#include <cufft.h>")
    bare.write(".gitignore", "vendor/\ndor/\n")
    bare.shell(f"{tool('git')} init -q; {tool('git')} add -f vendor")
    assert set(beyond_the_compiler(resolve("12.8 --for ."))) == {"libcurand"}


def test_arch_reaches_the_variables_of_popular_builds(box):
    box.install("13")
    env = box.json("env", "13", "--arch", "90a,80,120f")
    assert env["CUDA_COMPUTE_CAP"] == "80" and env["FLASH_ATTN_CUDA_ARCHS"] == "80;90;120"
    assert env["FLASHINFER_CUDA_ARCH_LIST"] == "8.0 9.0a 12.0f" and "12.0a;12.1a" in env["TORCH_CUDA_ARCH_LIST"]


@pytest.mark.native
@pytest.mark.parametrize("name", ["cublas", "cuda"])
def test_a_program_links_to_the_projects_own_library_on_stubs_which_leave_no_trace(box, name):
    if name == "cuda" and os.path.exists("/dev/nvidiactl"):
        pytest.skip("a real driver needs no stub")
    add_libraries(box.mirror)
    driver = {"lib/stubs/libcuda.so": shared_library("libcuda.so.1"), "include/cuda.h": "int cudaAnswer(void);"}
    box.mirror.add("12.8.1", "cuda_cudart", toolkit("12.8.1", PLATFORM)["cuda_cudart"] | driver)
    box.write("part.c", f"#include <{name}.h>\nint part(void) {{ return {name}Answer(); }}")
    box.write("main.c", "int part(void); int main(void) { return part(); }")
    script = f"cc -shared -fPIC part.c -l{name} -o libpart.so; cc $LDFLAGS main.c -L. -lpart -Wl,-rpath,. -o app"
    run = ["run", "12.8.1", *["--link-only"] * (name == "cublas"), "--"]
    box.run(*run, "sh", "-ec", script)
    assert f"lib{name}.so" in box.run(*run, "./app", code=127).stderr
    assert str(box.home).encode() not in (box.cwd / "app").read_bytes() + (box.cwd / "libpart.so").read_bytes()


@pytest.mark.native
def test_the_hook_sets_nothing_that_every_compiler_reads(box):
    box.write("cudaup.yaml", "cuda: '12.8'\nlink-only: true\n")
    box.install()
    assert "CPATH" in box.json("env") and not {"CPATH", "LDFLAGS"} & set(
        box.run("hook", "bash").stdout.replace("=", " ").split()
    )


@pytest.mark.native
def test_ccache_is_told_of_a_host_compiler_that_cudaup_chose(box):
    box.install("12.8")
    compiler = box.compiler("g++-11", 11)
    assert box.json("env", "12.8", "--host-compiler", "gcc-11")["CCACHE_EXTRAFILES"] == str(compiler)


@pytest.mark.native
def test_run_refuses_to_build_in_a_folder_that_keeps_another_toolkit(box):
    box.program("cmake", "")
    box.write("build/CMakeCache.txt", f"CMAKE_CUDA_COMPILER:FILEPATH={box.install('12.8')}/bin/nvcc\n")
    for command in (["--build", "build"], ["-Bbuild"]):
        assert "--fresh" in box.refuse(2, "run", "13", "--", "cmake", *command)
        box.run("run", "12.8", "--", "cmake", *command)
    box.run("run", "13", "--", "cmake", "--fresh", "-B", "build")
    box.run("run", "13", "--", "rm", "-r", "build")
