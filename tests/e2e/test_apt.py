"""What comes from NVIDIA's apt repository: TensorRT, the forward-compatibility driver and static NCCL."""

import gzip
import shutil

import pytest
from rig.apt import LIB, Repository
from rig.box import PLATFORM
from rig.releases import Link, make_zip
from rig.wheels import publish, shared_library

pytestmark = pytest.mark.native
SOURCE = (
    "#include <NvInfer.h>\n#include <NvOnnxParser.h>\nint main(void) { return nvinferAnswer() - nvonnxparserAnswer(); }"
)
BUILD = ["--", "cc", "a.c", "-lnvinfer", "-lnvonnxparser"]
NEWEST = "11.1.0.106"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    root = tmp_path_factory.mktemp("apt")
    repository = Repository(root)
    for version, cuda in [("10.4.0.26", "12.6"), (NEWEST, "12.9"), (NEWEST, "13.3")]:
        repository.add_tensorrt(version, cuda)
    for series, driver in [("12-8", "570.86.10"), ("12-8", "570.124.06"), ("12-9", "575.57.08")]:
        folder = f"usr/local/cuda-{series.replace('-', '.')}/compat"
        files = {f"{folder}/libcuda.so.{driver}": driver, f"{folder}/libcuda.so.1": Link(f"libcuda.so.{driver}")}
        repository.add(f"cuda-compat-{series}", f"{driver}-0ubuntu1", files)
    repository.add_library("libnccl", "nccl", "2.26.2", "12.8")
    repository.add("libnccl-dev", "2.26.2-1+cuda12.8", {"usr/include/nccl.h": "", f"{LIB}/libnccl_static.a": "static"})
    repository.scan()
    libraries = {
        f"tensorrt_libs/lib{stem}.so.11": shared_library(f"lib{stem}.so.11") for stem in ("nvinfer", "nvonnxparser")
    }
    publish(
        root / "wheels",
        "tensorrt-cu12-libs",
        NEWEST,
        libraries | {"tensorrt_libs/libnvinfer_builder_resource.so.11": "data"},
    )
    return root


@pytest.fixture
def apt(box, packages):
    shutil.copytree(packages, box.mirror.root, dirs_exist_ok=True)
    box.write("a.c", SOURCE)
    return box.mirror.root / "cuda/repos/ubuntu2204/x86_64"


def test_tensorrt_links_and_runs_with_its_parser_and_trtexec(box, apt):
    box.run("run", "12.8", "--for", ".", *BUILD)
    assert box.run("run", "12.8", "--for", ".", "--", "sh", "-c", "./a.out && trtexec").stdout.strip() == NEWEST
    assert len(box.server.asked("Packages.gz")) == 1 and not box.server.asked("cuda13.3") + box.server.asked(".whl")
    assert not list(box.home.rglob("libnvonnxparser_static.a"))
    box.run("verify")
    runtime = box.install("--for", "a.out", "12.8", "--prefix", "runtime")
    box.shell("./a.out", env={"LD_LIBRARY_PATH": runtime / "lib64"})
    assert not (runtime / "include").exists() and (runtime / "share/licenses/tensorrt/LICENSE").exists()


@pytest.mark.parametrize(
    "words, version, build",
    [
        ("13 -c tensorrt", NEWEST, "cuda13.3"),
        ("12.8 -c tensorrt@10", "10.4.0.26", "cuda12.6"),
        ("12.8 -c tensorrt --arch 70", "10.4.0.26", "cuda12.6"),
        ("12.8 -c libnvinfer-dev,libnvonnxparsers10,libnvinfer-plugin-dev", "10.4.0.26", "cuda12.6"),
        ("12.8 -c NvInfer.h", NEWEST, "cuda12.9"),
    ],
)
def test_the_build_is_that_for_the_major_and_the_gpus(box, apt, words, version, build):
    (library,) = [one for one in box.json("resolve", *words.split())["components"] if one["name"] == "tensorrt"]
    assert library["version"] == version and build in library["url"]


def test_what_the_repository_lacks_is_refused(box, apt):
    assert "sm_120" in box.refuse(3, "resolve", "12.8", "-c", "tensorrt@10.4", "--arch", "120")
    assert "libnvinfer-dev" in box.refuse(3, "resolve", "12.8", "-c", "tensorrt-static")


def test_link_only_takes_the_header_packages_and_ranges_of_the_wheel(box, apt):
    box.run("run", "12.8", "-c", "compiler,tensorrt", "--link-only", *BUILD)
    debs = {request.path.split("/")[-1].split("_")[0] for request in box.server.asked(".deb")}
    assert debs == {"libnvinfer-headers-dev", "libnvonnxparsers-dev"}
    box.run("run", "12.8", "-c", "tensorrt", "--", "./a.out")


def test_a_lock_a_mirror_a_bundle_and_the_bill_of_materials_cover_it(box, apt):
    box.run("lock", "12.8", "-c", "compiler,tensorrt", "--compat", "--platforms", PLATFORM)
    box.run("mirror", "../copy")
    box.run("bundle", "-o", "b.tar.zst")
    (apt / "Packages.gz").unlink()
    box.run("run", "--locked", "--link-only", *BUILD, env={"CUDAUP_HOME": box.folder / "job"})
    assert box.server.asked("tensorrt_cu12_libs")
    box.run("run", "--locked", "--", "./a.out")
    assert "tensorrt_onnx" in box.run("list", "--format", "cyclonedx", "--prefix", box.install("--locked")).stdout

    (box.cwd / "cudaup.lock").unlink()
    elsewhere = {"CUDAUP_HOME": box.folder / "other", "CUDAUP_MIRROR": box.folder / "copy"}
    box.run("run", "12.8", "-c", "tensorrt", "--compat", "--", "./a.out", env=elsewhere)
    assert (box.install("--from", "b.tar.zst", "--prefix", "restored") / "bin/trtexec").exists()


@pytest.mark.parametrize("words", [[], ["--link-only"]])
def test_compat_comes_from_it_where_redist_has_none(box, apt, words):
    tree = box.install("12.8", "--compat", *words)
    assert (tree / "compat/libcuda.so.1").read_text() == "570.124.06"
    box.server.requests.clear()
    assert box.install("12.8", "--compat", *words) == tree and not box.server.requests
    assert "compat" in box.refuse(3, "resolve", "13.0", "--compat")
    box.mirror.add("13.0.2", "cuda_compat", {"compat/libcuda.so.1": "redist"})
    assert (box.install("13.0", "--compat") / "compat/libcuda.so.1").read_text() == "redist"


def test_static_nccl_comes_from_it_and_shared_nccl_does_not(box, apt):
    box.refuse(3, "resolve", "12.8", "-c", "nccl")
    assert not box.server.asked("Packages")
    tree = box.install("12.8", "-c", "nccl-static")
    assert all((tree / path).exists() for path in ("include/nccl.h", "lib64/libnccl.so", "lib64/libnccl_static.a"))


def edited(index, old, new):
    return gzip.compress(gzip.decompress(index).replace(old, new))


@pytest.mark.parametrize(
    "damage, code, said",
    [
        (lambda index: index[:-200], 5, "cut short"),
        (lambda index: b"<html>log in</html>", 4, "HTML"),
        (lambda index: gzip.compress(bytes(129 << 20), 1), 5, "128 MiB"),
        (lambda index: edited(index, b"Filename: ./", b"Filename: ../../"), 5, "cannot be used"),
        (lambda index: edited(index, b"\nSize: ", b"\nSize: 99999999999"), 5, "64 GiB"),
    ],
)
def test_a_bad_index_is_refused_as_a_manifest_is(box, apt, damage, code, said):
    (apt / "Packages.gz").write_bytes(damage((apt / "Packages.gz").read_bytes()))
    assert said in box.refuse(code, "install", "12.8", "-c", "tensorrt") and box.installed() == []


def test_a_package_that_is_out_of_step_with_a_cached_index_is_looked_up_again(box, apt):
    box.run("resolve", "12.8", "-c", "tensorrt")
    shutil.move(apt, box.folder / "old")
    repository = Repository(box.mirror.root)
    shutil.copytree(box.folder / "old", apt, dirs_exist_ok=True)
    repository.add("libnvinfer-headers-dev", f"{NEWEST}-1+cuda12.9", {"usr/include/NvInfer.h": "rebuilt"})
    assert "libnvinfer-headers-dev" in box.refuse(5, "install", "12.8", "-c", "tensorrt")
    repository.scan()
    assert (box.install("12.8", "-c", "tensorrt") / "include/NvInfer.h").read_text() == "rebuilt"


def test_windows_takes_a_zip_by_a_digest_that_is_data(box):
    box.mirror.release("12.8.1", ["windows-x86_64"])
    zip_file = box.mirror.root / "machine-learning/tensorrt/10.16.1/zip/TensorRT-10.16.1.11.Windows.amd64.cuda-12.9.zip"
    zip_file.parent.mkdir(parents=True)
    zip_file.write_bytes(make_zip({"include/NvInfer.h": "", "lib/nvinfer_10.lib": "", "bin/nvinfer_10.dll": ""}))
    words = ["12.8", "-c", "tensorrt", "--platform", "windows"]
    assert "80bbe8e0" in box.refuse(5, "install", *words)
    tree = box.install(*words, "--link-only")
    assert (tree / "lib/x64/nvinfer_10.lib").exists() and not (tree / "bin/nvinfer_10.dll").exists()
