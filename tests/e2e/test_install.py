import json
import os
import random
import subprocess
import tarfile

import pytest
from rig.box import LIB, NVCC, WINDOWS, snapshot, tool
from rig.releases import Link, Program, library, make_tar, noise, special

posix = pytest.mark.skipif(WINDOWS, reason="about the Linux layout")


def static(name):
    return f"{LIB}/{name}_static.lib" if WINDOWS else f"{LIB}/lib{name}_static.a"


def test_installs_the_newest_update_with_its_dependencies(box):
    result = box.json("install", "12.8", "-c", "compiler,cublas")
    assert result["release"] == "12.8.1"
    assert {"cuda_nvcc", "cuda_cudart", "cuda_cccl", "cuda_nvrtc", "libcublas"} <= {
        c["name"] for c in result["components"]
    }
    assert result["download_bytes"] == sum(component["size"] for component in result["components"])
    root = box.home / "toolkits/12.8.1"
    assert "12.8.1" in (root / NVCC).read_text()
    assert (root / "include/cublas.h").exists() and not (root / static("cublas")).exists()
    assert (root / "share/licenses/libcublas/LICENSE").read_text() == "licence of libcublas"
    assert json.loads((root / "version.json").read_text())["cuda"]["version"] == "12.8.1"


@posix
def test_the_tree_is_classic_and_shares_read_only_files_with_the_store(box):
    root = box.install("13")
    assert {os.readlink(root / name).split("/")[0] for name in ("include", "lib", "lib64")} == {"targets"}
    assert os.readlink(root / "lib/libcudart.so") == "libcudart.so.1"
    assert (root / "nvvm/libdevice/libdevice.10.bc").exists() and (root / "include/crt/host_config.h").exists()
    assert (root / NVCC).stat().st_mode & 0o777 == 0o555
    assert not list(box.home.rglob("*.part")) and not list(box.home.rglob("*.xz"))


def test_a_component_brings_no_compiler(box):
    assert [c["name"] for c in box.json("install", "13", "-c", "nvrtc")["components"]] == ["cuda_nvrtc"]


def test_what_is_installed_needs_no_network(box):
    root = box.install("12.8")
    box.server.requests.clear()
    assert box.install("12") == box.install("12.8.1", "--offline") == root
    assert box.server.requests == []


def test_an_exact_version_needs_no_listing(box):
    box.install("12.8.0")
    assert not [request for request in box.server.requests if request.path.endswith(("/", ".html"))]


def test_a_release_published_later_is_found(box):
    box.install("13")
    box.mirror.release("13.9.0")
    assert box.json("install", "13")["release"] == "13.0.2"
    result = box.json("install", "13.9")
    assert result["release"] == "13.9.0" and "newer than this cudaup" in result["warnings"][0]


def test_upgrade_resolves_afresh(box):
    box.install("12.8")
    box.mirror.release("12.8.2")
    assert box.json("install", "12.8", "--upgrade")["release"] == "12.8.2"


def test_the_built_in_list_serves_where_there_is_no_listing(box):
    box.server.lists_folders = False
    assert box.json("install", "12.8")["release"] == "12.8.1"


def test_a_folder_is_a_mirror_even_offline(box):
    assert box.json("install", "latest", "--mirror", box.mirror.root, "--offline")["release"] == "13.0.2"
    assert box.server.requests == []


def test_adding_a_component_keeps_the_tree_and_fetches_only_that(box):
    root = box.install("12.8.0")
    before = snapshot(root / "bin", times=True)
    box.server.requests.clear()
    assert box.install("12.8", "-c", "compiler,nvrtc") == root
    assert ["cuda_nvrtc" in request.path for request in box.server.asked("archive")] == [True]
    assert before.items() <= snapshot(root / "bin", times=True).items()
    assert "cuda_nvrtc" in json.loads((root / "version.json").read_text())


def test_another_version_of_a_library_gets_a_tree_of_its_own(box):
    for label in ("9.5.0", "9.10.2"):
        box.mirror.cudnn(label)
    old, new = box.install("12.8", "-c", "cudnn@9.5"), box.install("12.8", "-c", "cudnn@9.10")
    assert "9.5.0" in (old / "include/cudnn.h").read_text() and "9.10.2" in (new / "include/cudnn.h").read_text()
    assert box.install("12.8", "-c", "cudnn") == new
    assert len(box.server.asked("libcublas-")) == 1


def test_the_compiler_keeps_its_static_libraries_and_a_later_install_adds_a_librarys(box):
    root = box.install("12.8", "-c", "cublas")
    assert (root / static("cudart")).exists() and not (root / static("cublas")).exists()
    assert box.json("env", "12.8", "-c", "cublas", "--offline")
    assert box.install("12.8", "-c", "cublas-static") == root and (root / static("cublas")).exists()
    box.run("verify")


def test_runtime_only_keeps_shared_libraries_and_licences(box):
    root = box.install("12.8", "-c", "runtime,cublas", "--runtime-only", "--prefix", "slim")
    files = {path.name for path in root.rglob("*") if path.is_file() and ".cudaup" not in path.parts}
    assert all(".so" in name or name.endswith(".dll") for name in files - {"LICENSE", "version.json"})
    assert any("cublas" in name for name in files) and "libcuda.so" not in files
    assert not box.server.asked("cuda_nvcc")


def test_a_prefix_is_standalone_movable_and_all_that_is_left(box):
    root = box.install("12.8", "--prefix", "my cuda é")
    assert not box.home.exists() and os.listdir(box.cwd) == ["my cuda é"]
    assert all(path.stat().st_nlink == 1 for path in root.rglob("*") if path.is_file())
    root.rename(box.cwd / "moved")
    box.run("verify", "--prefix", "moved")
    assert box.json("env", "--prefix", "moved")["CUDA_HOME"].endswith("moved")


def test_a_prefix_uses_the_store_but_shares_no_inode_with_it(box):
    managed = box.install("12.8")
    box.server.requests.clear()
    standalone = box.install("12.8.1", "--prefix", "cuda")
    assert box.server.requests == [] and not (standalone / NVCC).samefile(managed / NVCC)


def test_store_makes_a_second_prefix_need_no_network(box):
    box.install("12.8", "--prefix", "one", "--store")
    assert (box.install("12.8", "--prefix", "two", "--store", "--offline") / NVCC).exists()


def test_a_prefix_is_reproducible(box):
    env = {"SOURCE_DATE_EPOCH": 1700000000}
    cold = box.install("12.8", "--prefix", "cold", env=env, **({} if os.name == "nt" else {"umask": 0o077}))
    box.install("12.8")
    warm = box.install("12.8", "--prefix", "warm", env=env)
    assert snapshot(cold, times=True) == snapshot(warm, times=True)
    assert (cold / NVCC).stat().st_mtime == cold.stat().st_mtime == 1700000000


def test_a_prefix_with_other_files_or_another_release_is_refused(box):
    box.write("theirs/notes.txt", "mine")
    assert "did not put there" in box.refuse(2, "install", "12.8", "--prefix", "theirs")
    assert os.listdir(box.cwd / "theirs") == ["notes.txt"]
    before = snapshot(box.install("12.8", "--prefix", "ours"))
    assert "remove --prefix" in box.refuse(2, "install", "13", "--prefix", "ours")
    assert snapshot(box.cwd / "ours") == before


def test_a_users_file_is_neither_overwritten_nor_removed(box):
    root = box.install("12.8", "--prefix", "cuda")
    (root / "include/nvrtc.h").write_text("mine")
    assert "in the way" in box.refuse(2, "install", "12.8", "-c", "nvrtc", "--prefix", "cuda")
    box.run("remove", "--prefix", "cuda")
    assert [path.read_text() for path in root.rglob("*") if path.is_file()] == ["mine"]


def test_gc_leaves_what_else_the_home_holds(box):
    own = [box.write(f"../home/{name}", "mine") for name in ("work/notes", "store/notes", "toolkits/x/y", ".draft.tmp")]
    box.install("12.8")
    box.run("remove", "--all")
    assert box.json("gc")["components"]
    assert all(path.exists() for path in own)


def test_dry_run_changes_nothing(box):
    assert "cuda_nvcc" in box.run("install", "12.8", "--dry-run").stdout
    assert not box.server.asked("-archive.") and box.installed() == []


def test_remove_then_gc_frees_only_what_no_toolkit_names(box):
    for release in ("12.8.0", "12.8.1"):
        box.install(release)
    assert "several releases" in box.refuse(2, "remove", "12.8")
    box.run("remove", "12.8.0")
    before = snapshot(box.home / "store")
    expected = box.json("gc", "--dry-run")
    assert snapshot(box.home / "store") == before
    assert box.json("gc")["freed_bytes"] == expected["freed_bytes"] > 0
    assert "cuda_nvcc" in expected["components"] and box.json("gc")["components"] == []
    box.run("remove", "12.8.1")
    box.install("12.8.1", "--offline")
    box.refuse(3, "remove", "11")


@pytest.mark.parametrize("prefix", [[], ["--prefix", "cuda"]])
def test_verify_names_damage_and_repair_restores_it(box, prefix):
    root = box.install("12.8", *prefix)
    intact = snapshot(root)
    header = root / "include/cudart.h"
    header.chmod(0o644)
    header.write_bytes(header.read_bytes().upper())
    for path in (root / NVCC, root / "version.json"):
        path.chmod(0o644)
        path.unlink()
    report = box.run("verify", *prefix, code=5).stdout
    assert "cudart.h" in report and NVCC in report and "version.json" in report
    box.run("verify", "--repair", *prefix)
    assert snapshot(root) == intact
    if not prefix:
        box.run("remove", "12.8")
        assert snapshot(box.install("12.8.1", "--offline")) == intact


def test_a_store_damaged_through_a_link_is_not_used_again(box):
    header = box.install("12.8") / "include/cudart.h"
    original = header.read_bytes()
    header.chmod(0o644)
    header.write_bytes(original.upper())
    os.utime(header, (header.stat().st_atime, header.stat().st_mtime + 1))
    assert (box.install("12.8", "--prefix", "fresh") / "include/cudart.h").read_bytes() == original


def test_a_damaged_receipt_is_named_and_installing_again_mends_it(box):
    root = box.install("12.8")
    (root / ".cudaup/receipt.json").write_text("")
    assert "receipt.json" in box.refuse(5, "verify")
    box.refuse(5, "gc")
    assert box.install("12.8") == root
    box.run("verify")


@pytest.mark.parametrize("file", ["format.json", "toolkits/12.8.1/.cudaup/receipt.json"])
def test_a_newer_format_is_refused(box, file):
    box.install("12.8")
    path = box.home / file
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 4}))
    before = snapshot(box.home / "toolkits")
    for command in (["install", "12.8", "-c", "nvrtc"], ["gc"]):
        assert "upgrade cudaup" in box.refuse(1, *command)
    assert snapshot(box.home / "toolkits") == before


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        (["12.8", "-c", "cublsa"], 2, "did you mean cublas"),
        (["12.8", "-c", "something-else-entirely"], 2, "no component is called"),
        (["12.8", "-c", "nvidia_driver"], 2, "never installs"),
        (["twelve"], 2, "not a version"),
        (["12.8", "--prefx", "x"], 2, "did you mean --prefix"),
        (["12.8", "-c", "nvcc", "cublas"], 2, "commas"),
        (["cudnn"], 2, "-c compiler,cudnn"),
        (["--cuda", "12.8"], 2, "takes no option"),
        (["--compiler", "gcc-12"], 2, "did you mean --host-compiler"),
        (["12.8", "--arch"], 2, "--arch needs a value"),
        (["--mirror", "../mirror/cuda/redist"], 3, "has cuda/redist under it"),
        (["12.8.1", "--mirror", "."], 3, "has cuda/redist under it"),
        (["12.7"], 3, "no such release"),
        (["12.8.9"], 3, "cudaup install 12.8"),
        (["12.8", "--platform", "macos"], 3, "linux-sbsa"),
        (["12.8", "--offline"], 4, "offline"),
    ],
)
def test_bad_requests_get_their_code_a_cause_and_a_next_step(box, arguments, code, words):
    result = box.run("install", *arguments, "--json", code=code)
    assert words in result.stderr and "hint: " in result.stderr
    assert json.loads(result.stdout)["error"]["code"] == code
    assert not box.server.asked("-archive.") and box.installed() == []


@pytest.mark.parametrize(
    "arguments, words", [("uninstall 12.8", "`cudaup remove`"), ("lsit", "`cudaup list`"), ("run 12.8 nvcc", "put --")]
)
def test_a_habit_from_another_tool_gets_our_command(bare, arguments, words):
    assert words in bare.refuse(2, *arguments.split())


def test_a_name_that_carries_a_release_chooses_it_and_clashes_with_another(box):
    box.install("13")
    assert box.install("-c", "cuda-nvcc-12-8").name == "12.8.1"
    assert "is named for CUDA 12.8" in box.refuse(3, "resolve", "13", "-c", "nvcc_12.8")


@pytest.mark.parametrize("pin", ["@9.9", "=9.9", "==9.9.0", "<9.10", ">=9,<9.10"])
def test_a_pin_as_conda_and_apt_write_it(box, pin):
    for label in ("9.9.0", "9.10.2"):
        box.mirror.cudnn(label)
    assert "9.9.0" in [one["version"] for one in box.json("resolve", "12.8", "-c", f"cudnn{pin}")["components"]]


def test_a_component_that_only_the_manifest_knows_can_be_installed(box):
    box.mirror.add("13.0.2", "cuda_brand_new_thing", {"bin/thing": "new"})
    assert (box.install("13", "-c", "cuda-brand-new-thing") / "bin/thing").exists()


def test_components_that_share_a_name_both_keep_their_file(box):
    for name in ("cuda_nvrtc", "cuda_nvtx"):
        box.mirror.add("12.8.1", name, {"README": name})
    root = box.install("12.8", "-c", "nvrtc,nvtx")
    assert sorted(path.read_text() for path in root.rglob("README")) == ["cuda_nvrtc", "cuda_nvtx"]


@posix
def test_hard_links_and_links_across_folders_survive_the_layout(box):
    files = {"lib/a.so": "a", "b": special("archive/lib/b.so", tarfile.LNKTYPE, linkname="archive/lib/a.so")}
    box.mirror.add("12.8.1", "cuda_nvrtc", files | {"bin/c": Link("../lib/a.so"), "doc/libs": Link("../lib")})
    root = box.install("12.8", "-c", "nvrtc")
    assert {(root / name).read_text() for name in ("lib/b.so", "bin/c", "doc/libs/a.so")} == {"a"}


@posix
@pytest.mark.parametrize("release, expected", [("11.8.0", "11"), ("12.8.1", "12")])
def test_cutensor_gets_the_folder_for_its_cuda(box, release, expected):
    box.mirror.release(release)
    files = {f"lib/{folder}/libcutensor.so.1": folder for folder in ("10.2", "11.0", "11", "12")}
    box.mirror.add("1.7.0", "libcutensor", files, "cutensor")
    root = box.install(release, "-c", "cutensor")
    assert [path.read_text() for path in (root / "targets").rglob("libcutensor*")] == [expected]


@pytest.mark.native
def test_tools_land_where_they_work(box):
    def says(name):
        return Program(f'#!/bin/sh\necho {name} "$(basename "$(dirname "$(readlink -f "$0")")")" "$@"\n')

    box.mirror.add("12.8.1", "nsight_compute", {"nsight-compute/2023.1/ncu": says("ncu")})
    box.mirror.add("12.8.1", "nsight_systems", {"target-linux-x64/nsys": says("nsys"), "bin/nsys": Program("stale")})
    box.mirror.add("12.8.1", "cuda_cupti", library("cupti", "1", "linux") | {"doc/index.html": ""})
    root = box.install("12.8", "-c", "nsight-compute,nsight-systems,cupti")
    assert box.run("run", "12.8", "--", "ncu", "a b").stdout == "ncu nsight-compute a b\n"
    assert box.run("run", "12.8", "--", "nsys").stdout == "nsys target-linux-x64\n"
    for path in (
        "include/cupti.h",
        "extras/CUPTI/include/cupti.h",
        "extras/CUPTI/lib64/libcupti.so",
        "extras/CUPTI/doc",
    ):
        assert (root / path).exists()


@pytest.mark.parametrize("flags", ["-T1", "-T2 --block-size=300KiB", "-T1 --x86 --lzma2 --check=sha256"])
def test_large_files_arrive_whole_from_each_kind_of_xz(box, flags):
    text = "".join(random.Random(1).choices(["kernel ", "launch ", "\n"], k=400_000)).encode()
    files = {"data/odd.bin": noise(2_100_001), "data/even.bin": text[: 2 << 20], "data/empty": b""}
    packed = subprocess.check_output([tool("xz"), "-0", *flags.split()], input=make_tar(files))
    box.mirror.add("12.8.1", "cuda_nvrtc", packed, suffix=".tar.xz")
    root = box.install("12.8", "-c", "nvrtc")
    assert {name: (root / name).read_bytes() for name in files} == files


def test_a_file_that_is_written_behind_its_decoder_arrives_whole(box):
    data = b"".join(b"%099d\n" % number * 1000 for number in range(350))
    box.mirror.add("12.8.1", "cuda_nvrtc", {"data/huge.bin": data})
    assert (box.install("12.8", "-c", "nvrtc") / "data/huge.bin").read_bytes() == data


def test_a_log_gets_a_few_plain_lines(box):
    result = box.run("install", "12.8")
    assert result.stdout == "" and "\x1b" not in result.stderr and len(result.stderr.splitlines()) <= 4
    assert box.run("install", "13", "-c", "nvrtc", "--quiet").stderr == ""
