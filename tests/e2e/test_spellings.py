"""Requests as they are pasted from Dockerfiles, requirements files and nvidia-smi, and the quirks of NVIDIA's files."""

import shlex
import subprocess

import pytest
from rig.box import gpu
from rig.releases import Program, library


def names(plan):
    return {text for one in plan["components"] for text in (one["name"], f"{one['name']}@{one['version']}")}


@pytest.mark.parametrize(
    "typed, release",
    [
        *[(typed, "12.6.3") for typed in ("cu126", "126", "12-6", "cuda12.6", "CUDA 12.6", "12060", "12.6.*")],
        ("12.6 Update 2", "12.6.2"),
        (">=12.2,<12.5.0a0", "12.4.1"),
        ("12.4.99", "12.4.0"),
        ("release 12.4, V12.4.131", "12.4.1"),
    ],
)
def test_versions(resolve, typed, release):
    assert resolve(shlex.quote(typed))["release"] == release


@pytest.mark.parametrize(
    "typed, release, component",
    [
        ("cuda-toolkit-12", "12.9.2", "libcufft"),
        ("cuda-toolkit-12-4=12.4.0-1", "12.4.0", "cuda_gdb"),
        ("cuda-nvcc-12-6-12.6.85-1.x86_64", "12.6.3", "cuda_nvcc"),
        ("libcublas-12-4=12.4.5.8-1", "12.4.1", "libcublas"),
        ("libcudnn9-cuda-12=9.3.0.75-1", "12.9.2", "cudnn@9.3.0.75"),
        ("libcudnn8=8.9.7.29-1+cuda11.8", "11.8.0", "cudnn@8.9.7.29"),
        ("libcudart11.0", "11.8.0", "cuda_cudart"),
        ("cuda-runtime-12-6", "12.6.3", "libcufft"),
        ("cuda-compiler-12-8", "12.8.1", "cuda_nvprune"),
        ("cuda-version=12.6,cuda-nvcc", "12.6.3", "cuda_nvcc"),
        ("nvidia/label/cuda-12.4.0::cuda-toolkit", "12.4.0", "libnpp"),
        ("cudatoolkit=11.8", "11.8.0", "libcublas"),
        ('nvidia-cublas-cu12==12.4.5.8 ; platform_system == "Linux"', "12.4.1", "libcublas"),
        ("cuda-toolkit[cudart,cublas]==12.8.1", "12.8.1", "libcublas"),
    ],
)
def test_packages(resolve, typed, release, component):
    plan = resolve(f"-c {shlex.quote(typed)}")
    assert plan["release"] == release and component in names(plan)


@pytest.mark.parametrize(
    "request_, code, said",
    [
        ("-c cublas-7x", 2, "cublas-7x"),
        ("-c nvrct", 2, "nvrtc"),
        ("-c tensorrt-rtx", 2, "TensorRT"),
        ("-c libcudnn8=8.0.5.39-1+cuda11.1", 3, "start at 8.5.0"),
        ("13 --platform linux-aarch64", 3, "linux-sbsa"),
        ("-c cuda-drivers-550", 2, "driver"),
        ("-c build-essential", 2, "build-essential"),
        ("-c cuda-toolkit-12-4,cuda-nvcc-12-6", 3, "CUDA 12.6"),
        ("-c libcublas-devel-12-6.aarch64", 3, "aarch64"),
        ("12.8 --arch arch=compute_100f,code=sm_100", 3, "sm_100f"),
        ("--arch rtx5070 --driver 550.144.03", 3, "570"),
        ("13.2 --arch rtx3080 --driver 535.104.05 --compat", 3, "GeForce"),
        ("12.6 --platform sbsa --arch orin -c cublas", 3, "jetson-orin"),
        ("12.4 --host-compiler vs2022", 3, "windows"),
    ],
)
def test_a_refusal_names_the_part(resolve, request_, code, said):
    error = str(resolve(request_, code=code)["error"])
    assert said in error and ("did you mean" in error) == (said in ("nvrtc", "cublas-7x"))


@pytest.mark.parametrize(
    "name, capability",
    [
        ("NVIDIA GeForce RTX 2050", "86"),
        ("NVIDIA GeForce GTX 960M", "50"),
        ("NVIDIA GeForce RTX 3050 Ti Laptop GPU", "86"),
        ("NVIDIA RTX PRO 6000 Blackwell Server Edition", "120"),
        ("Tesla V100-SXM2-16GB", "70"),
        ("NVIDIA A100-SXM4-80GB MIG 1g.10gb", "80"),
        ("NVIDIA GH200 480GB", "90"),
    ],
)
def test_gpus_as_nvidia_smi_prints_them(resolve, name, capability):
    assert resolve(f"--arch '{name}'")["cudaarchs"] == capability


@pytest.mark.parametrize(
    "typed, platform",
    [
        ("linux-x64", "linux-x86_64"),
        ("linux/arm64/v8", "linux-sbsa"),
        ("x86_64-pc-windows-msvc", "windows-x86_64"),
        ("ubuntu-24.04-arm", "linux-sbsa"),
    ],
)
def test_platforms(resolve, typed, platform):
    assert resolve(f"12.8 --platform {typed}")["platform"] == platform


def test_compilers(resolve):
    assert resolve("--host-compiler gcc-toolset-13 --pick oldest")["release"] == "12.4.0"
    assert resolve("12.4 --platform windows --host-compiler vs17.10")["release"] == "12.4.1"
    assert resolve("12.4 --platform windows --host-compiler 'Visual Studio 16 2019'")["release"] == "12.4.1"
    assert "no facts" in resolve("12.8 --host-compiler nvhpc-25.3")["warnings"][0]


def test_a_jetsons_driver_is_not_read_as_a_desktops(resolve):
    assert resolve("--platform jetson-orin --driver 540.4.0")["release"] == "12.6.3"


@pytest.mark.native
def test_a_jetson_goes_by_the_cuda_that_its_driver_reports(bare, catalog, drivers):
    env = drivers | gpu("580.00", "NVIDIA Thor", 110) | {"CUDA_CEILING": 13000, "CUDAUP_MIRROR": catalog}
    assert bare.json("resolve", "--platform", "jetson-thor", "--driver", "auto", env=env)["release"] == "13.0.2"


def test_an_archive_named_for_one_cuda_fits_no_other(bare):
    bare.mirror.release("11.8.0")
    platform = bare.mirror.platform
    for variant in ("cuda11", "cuda12"):
        bare.mirror.add("8.9.7", "cudnn", library("cudnn", variant, platform), "cudnn", None, variant, "8.9.7.29")
    bare.mirror.add("8.9.7.29", "cudnn", library("cudnn", "cuda12", platform), "cudnn", variant="cuda12")
    bare.mirror.edit("8.9.7.29", lambda m: m["cudnn"].update({platform: m["cudnn"][platform]["cuda12"]}), "cudnn")
    for pin in ("8", "8.9.7.29"):
        assert "cuda11" in (bare.install("11.8", "-c", f"cudnn@{pin}") / "include/cudnn.h").read_text()


@pytest.mark.native
def test_nsys_starts_the_program_for_this_processor(box):
    files = {
        f"nsight-systems/2021.3.2/target-linux-{a}/nsys": Program(f"#!/bin/sh\necho {a}") for a in ("armv8", "x64")
    }
    box.mirror.add("12.8.1", "nsight_systems", files)
    assert subprocess.check_output(box.install("12.8.1", "-c", "nsys") / "bin/nsys", text=True) == "x64\n"


@pytest.mark.native
def test_names_that_differ_only_in_case_live_together_on_linux(box):
    box.mirror.add("12.8.1", "cuda_documentation", {"DOCS": "file"})
    box.mirror.add("12.8.1", "cuda_nvrtc", {"docs/nvrtc.txt": "folder"})
    tree = box.install("12.8.1", "-c", "documentation,nvrtc")
    assert (tree / "DOCS").read_text() == "file" and next(tree.rglob("nvrtc.txt")).read_text() == "folder"


def test_nvcomps_import_library_stays_where_its_cmake_file_looks(bare):
    platform = "windows-x86_64"
    bare.mirror.release("13.0.2", [platform])
    bare.mirror.add("5.0.0.6", "nvcomp", {"lib/nvcomp.lib": ""}, "nvcomp", platform, "cuda13")
    assert (bare.install("13.0.2", "-c", "nvcomp", "--platform", platform, "--prefix", "t") / "lib/nvcomp.lib").exists()


@pytest.mark.parametrize(
    "words, release",
    [
        ("cuda/11.8.0 --host-compiler gcc/11.2.1", "11.8.0"),
        ("'13.4 GA'", "13.4.1"),
        ("'11.0 Update 1'", "11.0.3"),
        ("-c cuda-nvcc_linux-64=11.8.0", "11.8.0"),
        ("-c libcublas-11-1=11.3.0.106-1", "11.1.1"),
    ],
)
def test_modules_updates_and_metapackages_name_their_release(resolve, words, release):
    assert resolve(words)["release"] == release
