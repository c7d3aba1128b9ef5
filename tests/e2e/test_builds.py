"""What build files say of CUDA, and what their builds need of a toolkit."""

import json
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
        ("Makefile", "CUDA_CC ?= 61", "12.9"),
        ("CMakeLists.txt", "if(CUDA_VERSION VERSION_GREATER_EQUAL 12)\nset(CUDA_MIN_CC 50)\nendif()", "12.9"),
        ("CMakeLists.txt", "cuda_select_nvcc_arch_flags(FLAGS Common)", "12.9"),
        ("old.cu", "int f(cudaDeviceProp p) { return p.clockRate; }", "12.9"),
        ("old.go", '// #include <cuda.h>\nimport "C"\nfunc f() { C.cuCtxCreate(&c, C.uint(g(1, 2)), d) }', "12.9"),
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
        'set(CUDA_ARCH "${ALL}" CACHE STRING "such as -DCUDA_ARCH=35")\nmessage("clang --cuda-gpu-arch=sm_35")',
        "if(NOT LOWEST)\nset(CUDA_MIN_CC 20)\nendif()",
    ],
)
def test_a_build_that_fits_itself_to_the_release_leaves_it_open(bare, resolve, text):
    bare.write("k.cu", "")
    bare.write("CMakeLists.txt", text)
    plan = resolve("--for . --glibc 2.28")
    assert plan["release"].startswith("13.") and "CMakeLists" not in str(plan["warnings"])


@pytest.mark.parametrize(
    "text",
    [
        "void f() { cuCtxCreate(&c, nullptr, 0, d); }",
        "#if CUDART_VERSION < 13000\nint rate = p.clockRate;\n#endif",
        "// p.clockRate\nint rate = p.clockRateInKhz, sum = mycub::Sum();",
    ],
)
def test_code_that_is_fit_for_cuda_13_leaves_the_release_open(bare, resolve, text):
    bare.write("k.cu", text)
    assert resolve("--for . --glibc 2.28")["release"].startswith("13.")


def test_thrust_in_an_old_cxx_needs_cuda_12(bare, resolve):
    bare.write("Makefile", "NVCCFLAGS = -std=c++14\nCFLAGS = -std=c17")
    bare.write("sycl/Makefile", "CXXFLAGS = -std=c++17")
    bare.write("k.cu", "")
    assert resolve("--for . --glibc 2.28")["release"].startswith("13.")
    bare.write("k.cu", "#include <thrust/sort.h>")
    assert resolve("--for . --glibc 2.28")["release"].startswith("12.9")
    bare.write("new/CMakeLists.txt", "set(CMAKE_CUDA_STANDARD 17)")
    assert resolve("--for . --glibc 2.28")["release"].startswith("13.")


def test_a_static_cmake_target_with_no_shared_alternative_in_its_file_is_delivered(bare, resolve):
    def has_static_cufft():
        plan = resolve("12.8 --for .")
        return "add -c cufft-static" not in str(plan["warnings"])

    bare.write("a/CMakeLists.txt", "target_link_libraries(a CUDA::cufft)")
    bare.write("b/CMakeLists.txt", "if(S)\nf(b CUDA::cufft_static)\nelse()\nf(b CUDA::cufft)\nendif()")
    assert not has_static_cufft()
    bare.write("b/CMakeLists.txt", "f(b CUDA::cufft_static)")
    assert has_static_cufft()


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


@pytest.mark.native
@pytest.mark.parametrize(
    "command",
    [
        ["cmake", "--build", "--preset", "quick"],
        ["cmake", "--preset=gpu"],
        ["ninja", "-C", "out/gpu"],
        ["meson", "compile", "-Cm"],
        ["sh", "-c", "cmake --build out/gpu && true"],
    ],
)
def test_run_keeps_a_build_folders_toolkit_where_the_request_allows_it(box, command):
    for name in ("cmake", "ninja", "meson"):
        box.program(name, "echo $CUDA_HOME")
    older, newer = box.install("12.8"), box.install("13")
    box.write("out/gpu/CMakeCache.txt", f"CMAKE_CUDA_COMPILER:FILEPATH={older}/bin/nvcc\n")
    box.write("m/meson-info/meson-info.json", "{}")
    box.write("m/build.ninja", f"rule cuda_COMPILER\n command = {older}/bin/nvcc $ARGS\n")
    presets = {
        "configurePresets": [
            {"name": "base", "binaryDir": "${sourceDir}/out/${presetName}"},
            {"name": "gpu", "inherits": "base"},
        ],
        "buildPresets": [{"name": "quick", "configurePreset": "gpu"}],
    }
    box.write("CMakePresets.json", json.dumps(presets))
    assert box.run("run", ">=12", "--", "cmake", "-B", "new").stdout.strip() == str(newer)
    assert box.run("run", ">=12", "--", *command).stdout.strip() == str(older)
    assert "was configured with another toolkit" in box.refuse(2, "run", "13", "--", *command)


@pytest.mark.native
@pytest.mark.parametrize(
    "line, rest",
    [
        ("CUDA_DIR = /usr/local/cuda", ""),
        ("CUDA_DIR ?= /opt/cuda/ # usual\r", ""),
        ("export CUDA_DIR := /usr/local/cuda-8.0/bin/nvcc", "/bin/nvcc"),
    ],
)
def test_a_makefiles_own_variable_for_the_toolkit_is_given_this_one(box, line, rest):
    box.write("k.cu", "")
    box.write("Makefile", f"{line}\nPATH_TO = /usr/local/cuda\nall:\n\t@echo $(CUDA_DIR) $(PATH_TO)\n")
    run = ["run", "12.8", "--for", ".", "--", tool("make")]
    done = box.run(*run)
    assert done.stdout.split() == [f"{box.install('12.8')}{rest}", "/usr/local/cuda"] and "warning" not in done.stderr
    assert box.run(*run, "CUDA_DIR=/mine").stdout.split()[0] == "/mine"


@pytest.mark.native
def test_a_build_that_insists_on_the_usual_folder_is_told_how_to_get_it(box):
    box.write("k.cu", "")
    box.write("CMakeLists.txt", "include_directories(/usr/local/cuda/include)")
    box.install("12.8")
    start = "mount -t tmpfs none /usr/local; run() { cudaup run 12.8 --for . -- true 2>&1; }"
    assert box.in_namespace(f"{start}; run").stdout == ""
    assert "which is another toolkit" in box.in_namespace(f"{start}; mkdir /usr/local/cuda; run").stdout
    box.write("CMakeLists.txt", "\nset(CMAKE_CUDA_COMPILER /usr/local/cuda/bin/nvcc)")
    said = box.in_namespace(f"{start}; run").stdout
    assert "CMakeLists.txt:2 expects CUDA in /usr/local/cuda" in said
    assert box.in_namespace(f"{start}; {said.split('sudo ')[1].strip()}; run").stdout == ""


@pytest.mark.native
@pytest.mark.skipif(os.path.exists("/dev/nvidiactl"), reason="this machine has a GPU")
def test_a_build_for_the_native_gpu_is_told_that_there_is_none(box):
    box.write("CMakeLists.txt", "project(a CUDA)\nset(CMAKE_CUDA_ARCHITECTURES native)")
    assert "CMakeLists.txt:2" in box.run("run", "12.8", "--for", ".", "--", "true").stderr
    assert box.run("run", "12.8", "--for", ".", "--arch", "80", "--", "true").stderr == ""


@pytest.mark.native
def test_clang_as_the_cuda_compiler_is_told_of_a_release_that_it_cannot_read(box):
    box.program(
        "clang++-19",
        "printf '#define __clang_major__ 19\\n#define __clang_minor__ 1\\n#define __clang_patchlevel__ 0\\n'",
    )
    box.program("cmake", "")
    for command in (["clang++-19", "-x", "cuda", "a.cpp"], ["cmake", "-DCMAKE_CUDA_COMPILER=clang++-19"]):
        assert "need clang 22 or later" in box.run("run", "13", "--", *command).stderr
        assert "need clang" not in box.run("run", "12.8", "--", *command).stderr
    assert "need clang" not in box.run("run", "13", "--", "clang++-19", "a.cpp").stderr


@pytest.mark.native
def test_what_cmake_builds_starts_outside_cudaup_and_what_it_installs_does_not_point_there(box):
    add_libraries(box.mirror)
    box.write("a.c", "int cublasAnswer(void); int main(void) { return !cublasAnswer(); }")
    box.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.22)\nproject(a C)\nfind_library(B cublas HINTS $ENV{CUDA_HOME}/lib64)\n"
        "add_executable(a a.c)\ntarget_link_libraries(a ${B})\ninstall(TARGETS a)",
    )
    script = f"{tool('cmake')} -B b; cmake --build b; cmake --install b --prefix out; cc a.c -lcublas"
    box.run("run", "12.8.1", "-c", "compiler,cublas", "--", "sh", "-ec", script)
    box.shell("b/a")
    assert str(box.home) not in box.shell("readelf -d out/bin/a").stdout
