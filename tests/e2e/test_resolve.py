"""Requests against generated manifests and, where they are beside the checkout, NVIDIA's real ones."""

import pytest
from rig.box import WINDOWS
from rig.catalog import data
from rig.server import Server


def versions(plan):
    return {component["name"]: component["version"] for component in plan["components"]}


@pytest.mark.parametrize(
    "platform, key",
    [("linux-x86_64",) * 2, ("arm64", "linux-sbsa"), ("windows-x86_64",) * 2, ("AMD64", "linux-x86_64")],
)
def test_sm_121_starts_with_12_9(resolve, platform, key):
    plan = resolve(f"--arch sm_121 --pick oldest --platform {platform}")
    assert (plan["release"], plan["platform"]) == ("12.9.0", key)


@pytest.mark.parametrize(
    "request_, release",
    [
        ("12", "12.9.2"),
        ("<=13.5.0", "13.5.0"),
        ("'>=12.4,<12.8'", "12.6.3"),
        ("11.3", "11.3.1"),
        ("--pick oldest", "11.0.2"),
        ("--arch v100,a100", "12.9.2"),
        ("--arch all --pick oldest --std 20", "12.0.0"),
        ("--host-compiler clang-16 --std 20 --pick oldest", "12.2.2"),
        ("--host-compiler gcc-11 --pick oldest", "11.6.2"),
        ("--host-compiler gcc-10.3 --pick oldest", "11.5.0"),
        ("--host-compiler msvc-19.44 --platform windows --pick oldest", "12.4.0"),
        ("--host-compiler vs2026 --platform windows --pick oldest", "13.2.1"),
        ("--std 23 --pick oldest", "13.3.0"),
        ("--driver 535.104.05", "12.2.2"),
        ("--driver 580", "13.0.2"),
        ("--driver 580 --arch v100", "12.9.2"),
        ("--driver 537.13 --platform windows", "12.2.2"),
        ("--glibc 2.17", "12.6.3"),
        ("--platform ppc64le", "12.4.1"),
        ("--platform windows-arm64 --pick oldest", "13.4.1"),
        ("-c nvprof", "12.9.2"),
        ("-c nvcc@12.4.99", "12.4.0"),
    ],
)
def test_the_release(resolve, request_, release):
    assert resolve(request_)["release"] == release


@pytest.mark.parametrize(
    "request_, key",
    [
        ("12.6 --platform jetson-orin", "linux-aarch64"),
        ("--platform jetson-orin", "linux-sbsa"),
        ("13.0 --platform jetson-thor", "linux-sbsa"),
    ],
)
def test_a_jetson_changes_platform_with_the_release(resolve, request_, key):
    assert resolve(request_)["platform"] == key


@pytest.mark.parametrize(
    "request_, expected",
    [
        ("12.9 --arch 70 -c cudnn", {"cudnn": "9.10.2.21"}),
        ("12.0 -c cutensornet", {"cuquantum": "26.11.0.4", "libcutensor": "2.8.1.0"}),
        ("11.0 -c cutensornet", {"cuquantum": "23.10.0.6", "libcutensor": "1.7.0.1"}),
        ("12.0 -c cutensornet,cutensor@1.7", {"cuquantum": "23.10.0.6", "libcutensor": "1.7.0.1"}),
        ("12.0 -c custatevec", {"cuquantum": "26.11.0.4", "libcutensor": None}),
        ("12.4 -c libcudnn8-dev", {"cudnn": "8.9.7.29"}),
        ("12.4 -c cudnn@9.10.2.21", {"cudnn": "9.10.2.21"}),
        ("13.0 --driver 580 -c cudnn", {"cudnn": "9.14.0.64"}),
        ("12.9.1 -c cublas", {"libcublas": "12.9.1.4"}),
        ("12.8.1 -c cuda-nvrtc-dev-12-8", {"cuda_nvrtc": "12.8.93", "cuda_nvcc": None}),
        ("12.8.1 -c cudart", {"cuda_nvcc": "12.8.93", "cuda_cccl": "12.8.90"}),
        ("13.0.2 -c cudart", {"cuda_crt": "13.0.88", "cuda_nvcc": None}),
        ("13.0.2 -c nvcc", {"libnvvm": "13.0.88", "cuda_crt": "13.0.88"}),
        ("13.5.0 -c thrust", {"cccl": "13.3.5.0.6", "cuda_cccl": None}),
        ("12.8.1", {"cuda_profiler_api": "12.8.90"}),
    ],
)
def test_the_components(resolve, request_, expected):
    found = versions(resolve(request_))
    assert {name: found.get(name) for name in expected} == expected


def test_a_pinned_cublas_is_the_separate_one(resolve):
    plan = resolve("13 -c cusolver,cublas@13.10")
    assert ["cublas/redist" in c["url"].replace("\\", "/") for c in plan["components"] if c["name"] == "libcublas"] == [
        True
    ]


WITH_MANIFESTS = {row["product"] for row in data("manifests/libraries", "libraries")} - {"tensorrt", "mathdx", "compat"}


@pytest.mark.parametrize("product", sorted(WITH_MANIFESTS))
def test_every_library_resolves(resolve, product):
    assert resolve(f"-c {product} --platform sbsa")["download_bytes"] > 0


@pytest.mark.parametrize("platform", ["linux-x86_64", "linux-sbsa", "windows-x86_64"])
def test_all_is_never_a_driver(resolve, platform):
    names = versions(resolve(f"12.9.1 -c all --platform {platform}"))
    assert {"cuda_nvcc", "libcublas", "cuda_cupti", "nsight_compute"} <= set(names)
    assert not {"nvidia_driver", "fabricmanager", "cuda_compat", "nvidia_fs"} & set(names)


@pytest.mark.parametrize(
    "request_, message, cause, nearest",
    [
        ("12.8 --arch 121", "CUDA 12.8 and sm_121", "sm_121 needs CUDA 12.9", "12.9 --arch 121"),
        ("--arch '37;90a' --std 17", "sm_37 and sm_90a", "sm_37 needs CUDA 11.8", "--arch 90a"),
        ("11.1 --host-compiler gcc-6 --std 17", "gcc 6 and C++17", "C++17 needs gcc 7", "--host-compiler gcc-7"),
        ("12.1 --host-compiler gcc-13 --arch 80", "CUDA 12.1 and gcc 13", "gcc 13 needs CUDA 12.4", "12.4"),
        ("11.5 --host-compiler gcc-11.4", "CUDA 11.5 and gcc 11.4", "std_function.h", "11.6"),
        ("--arch 70 -c cudnn@9.12", "sm_70 and cudnn@9.12", "does not support sm_70", "cudnn"),
        ("13.1 --driver 535.104.05", "CUDA 13.1 and driver 535.104.05", "--compat", "12.2"),
        ("--arch 70 --driver 590", "driver 590 and sm_70", "dropped Volta", "--arch 70"),
        ("12.9 -c gdb --platform windows", "gdb and windows-x86_64", "no archive of gdb", "12.9"),
        ("13.1 --platform jetson-orin", "CUDA 13.1 and jetson-orin", "13.2 or later", "13.2"),
        ("13.0 --compat", "CUDA 13.0 and --compat", "no archive of compat", "13.1"),
    ],
)
def test_a_conflict_names_the_fewest_wishes_and_a_request_that_works(resolve, request_, message, cause, nearest):
    error = resolve(request_, code=3)["error"]
    assert error["message"] == f"{message} do not go together"
    assert any(cause in one for one in error["causes"])
    suggestion = error["hint"].partition("cudaup resolve ")[2]
    assert nearest in suggestion
    assert resolve(suggestion)["release"] in error["hint"]


def test_minor_version_compatibility_is_a_fallback_with_a_warning(resolve):
    plan = resolve("12.9 --driver 535.104.05")
    assert plan["driver_support"] == "minor-version" and "PTX" in plan["warnings"][0]
    assert resolve("12 --driver 535.104.05")["driver_support"] == "full"
    assert resolve("13.1 --driver 535.104.05 --compat")["driver_support"] == "forward"
    resolve("12.9 --driver 535.104.05 --arch 90-virtual", code=3)


def test_an_unconfirmed_fact_steers_and_warns_but_never_refuses(resolve):
    assert resolve("--platform sbsa --glibc 2.39 --pick oldest")["release"] == "12.5.0"
    assert "unconfirmed" in resolve("12.4 --platform sbsa --glibc 2.39")["warnings"][0]


def test_an_unsupported_compiler_can_be_allowed(resolve):
    assert resolve("12.1 --host-compiler gcc-13 --allow-unsupported-compiler")["warnings"]


def test_the_plan_says_what_runs_where_and_follows_the_rename(resolve):
    code = resolve("12.9 --arch 100f,110,8.6")["architectures"]
    assert [(one["name"], one["ptx"]) for one in code] == [("sm_100f", True), ("sm_101", True), ("sm_86", False)]
    assert [one["runs_on"] for one in code] == [["10.0", "10.3", "10.7"], ["10.1"], ["8.6", "8.9"]]
    assert resolve("13 --arch 101a")["cudaarchs"] == "110a"


def test_explain_says_why_newer_releases_were_passed_over(resolve):
    passed = resolve("--arch 70 --explain")["passed_over"]
    assert {"release": "13.5.0", "reasons": ["sm_70 needs CUDA 12.9 or earlier"]} in passed
    assert all(one["release"].startswith("13.") for one in passed)


def test_offline_with_nothing_cached_still_names_the_release(resolve, bare):
    plan = resolve("--arch v100 -c compiler,cudnn --offline", mirror=bare.server.url)
    assert plan["release"] == "12.9.2" and versions(plan)["cudnn"] == "9.10.2" and not bare.server.requests


def test_only_the_manifests_that_the_answer_needs_are_fetched(resolve, catalog):
    server = Server(catalog)
    resolve("--arch 70 -c compiler,cudnn,cutensornet", mirror=server.url)
    server.close()
    labels = sorted(request.path.rpartition("_")[2] for request in server.asked(".json"))
    assert labels == ["12.9.2.json", "2.2.0.json", "25.06.0.json", "9.10.2.json"]


def test_old_releases_resolve_to_their_installers(resolve):
    component = resolve("11.2 --platform windows")["components"][0]
    assert component["url"].endswith("cuda_11.2.2_461.33_win10.exe") and component["sha256"].startswith("e572654a")


@pytest.mark.skipif(WINDOWS, reason="NCCL is only for Linux")
def test_the_nccl_path_with_two_digests_is_explained(bare):
    for release in ("12.9.1", "13.5.0"):
        bare.mirror.release(release)
    for label in ("2.32.6-cuda12.9", "2.32.6-cuda13.5"):
        bare.mirror.add(label, "nccl", {"include/nccl.h": label}, "nccl", version="2.32.6")
    bare.install("13.5", "-c", "nccl")
    assert "two different digests" in bare.refuse(5, "install", "12.9", "-c", "nccl")


@pytest.mark.parametrize("spec", ["13", "latest"])
def test_an_open_version_is_the_newest_that_is_listed(resolve, catalog, spec):
    newest = max(path.stem.removeprefix("redistrib_") for path in catalog.glob("cuda/redist/redistrib_13.*.json"))
    assert resolve(spec)["release"] == newest
