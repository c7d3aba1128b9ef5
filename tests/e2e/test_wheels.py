"""Libraries from wheels."""

import hashlib
import json
import os
import shutil

import pytest
from rig import server
from rig.box import PLATFORM, WINDOWS, snapshot
from rig.releases import library, noise
from rig.wheels import exports, library_files, make_wheel, publish

pytestmark = pytest.mark.skipif(WINDOWS, reason="Windows takes no wheels")
CUBLAS = ["12.8.1", "-c", "cublas"]


def add_cublas(box, content=None, index=None, **options):
    index = index or box.mirror.root / "wheels"
    return publish(index, "nvidia-cublas-cu12", "12.8.1", content or library_files("cublas"), PLATFORM, **options)


def source_of(plan, name="libcublas"):
    return next(component["source"] for component in plan["components"] if component["name"] == name)


@pytest.mark.parametrize("is_streamed", [False, True])
def test_a_wheel_becomes_a_classic_tree(box, is_streamed):
    wheel = add_cublas(box, is_streamed=is_streamed)
    plan = box.json("install", *CUBLAS)
    sizes = {component["name"]: component["size"] for component in plan["components"]}
    assert sizes["libcublas"] == wheel.stat().st_size and plan["download_bytes"] == sum(sizes.values())
    assert (source_of(plan), source_of(plan, "cuda_nvrtc")) == ("wheel", "redist")
    tree = box.home / "toolkits/12.8.1"
    assert os.readlink(tree / "lib64/libcublas.so") == "libcublas.so.12"
    assert os.readlink(tree / "lib64/libcublas.so.12") == "libcublas.so.12.8.1"
    assert exports(tree / "lib64/stubs/libcublas.so") == exports(tree / "lib64/libcublas.so")
    assert (tree / "share/licenses/libcublas/LICENSE").read_text() == "licence" and not list(tree.rglob("*.py"))
    flags = box.shell(f"PKG_CONFIG_PATH={tree}/pkgconfig pkg-config --libs cublas").stdout.split()
    assert os.path.samefile(flags[0][2:], tree / "lib64") and flags[1:] == ["-lcublas"]
    assert not box.server.asked("libcublas-linux") and box.json("resolve", *CUBLAS)["download_bytes"] == 0


@pytest.mark.parametrize("more", [["--static"], ["--no-static=false"], ["--source", "redist"]])
def test_with_static_libraries_or_source_redist_no_index_is_asked(box, more):
    add_cublas(box)
    assert source_of(box.json("install", *CUBLAS, *more)) == "redist" and not box.server.asked("wheels")


def test_a_static_library_is_laid_beside_a_wheels_files(box):
    add_cublas(box)
    tree = box.install(*CUBLAS)
    before = snapshot(tree / "targets")
    assert box.install("12.8.1", "-c", "cublas-static") == tree and (tree / "lib64/libcublas_static.a").exists()
    assert before.items() <= snapshot(tree / "targets").items() and not list(tree.rglob("*nvrtc_static*"))
    box.run("verify")


def test_source_redist_gets_no_tree_that_holds_the_wheel(box):
    add_cublas(box)
    box.install(*CUBLAS, "--prefix", "p")
    assert box.install(*CUBLAS) != box.install(*CUBLAS, "--source", "redist")
    box.refuse(2, "install", *CUBLAS, "--source", "redist", "--prefix", "p")


def test_runtime_only_has_the_libraries_and_nothing_to_build_with(box):
    add_cublas(box)
    tree = box.install("12.8.1", "-c", "cublas", "--runtime-only")
    assert sorted(path.name for path in tree.rglob("*cublas*") if not path.is_dir()) == [
        "libcublas.so",
        "libcublas.so.12",
        "libcublas.so.12.8.1",
    ]


@pytest.mark.parametrize("trouble", ["another version", "not there", "yanked"])
def test_where_a_mirror_has_no_wheel_the_redist_archive_serves(box, trouble):
    wheel = add_cublas(box)
    page = wheel.with_name("index.html")
    if trouble == "not there":
        wheel.unlink()
    else:
        old, new = ("<a ", "<a data-yanked ") if trouble == "yanked" else ("12.8.1", "12.8.2")
        page.write_text(page.read_text().replace(old, new))
    assert source_of(box.json("install", *CUBLAS)) == "redist"


@pytest.mark.parametrize("path", ["cublas-cu12/index.html", ".whl"])
def test_a_failing_index_is_tried_again_and_then_is_an_error(box, path):
    add_cublas(box)
    box.server.fail(path, server.status(503), server.status(503))
    assert "503" in box.refuse(4, "install", *CUBLAS, env={"CUDAUP_RETRIES": 0})
    assert source_of(box.json("install", *CUBLAS)) == "wheel"


def test_a_wrong_digest_never_falls_back(box):
    add_cublas(box, listed=b"other")
    assert "SHA-256" in box.refuse(5, "install", *CUBLAS) and not box.server.asked("libcublas-linux")


def test_a_cut_download_resumes(box):
    add_cublas(box, library_files("cublas", bulk=300_000))
    box.server.fail(".whl", server.Handler.serve, server.cut(100_000), server.status(503))
    assert source_of(box.json("install", *CUBLAS)) == "wheel"
    assert box.server.asked(".whl")[-1].headers["Range"] == "bytes=100000-"


@pytest.mark.native
@pytest.mark.parametrize("cores", ["0", f"0-{os.cpu_count() - 1}"])
def test_a_large_wheel_from_a_fast_source_arrives_whole(box, cores):
    content = noise(30_000_000)
    skipped = {"nvidia/cublas/lib/libcublas_static.a": noise(20_000_000, 1)}
    add_cublas(box, {"nvidia/cublas/lib/libcublasLt.so.12": content} | skipped | library_files("cublas"))
    tree = box.install(*CUBLAS, "--mirror", box.mirror.root, before=["taskset", "-c", cores])
    assert (tree / "lib64/libcublasLt.so").read_bytes() == content and (tree / "lib64/libcublas.so").exists()


@pytest.mark.parametrize("files", [{"nvidia/cublas/lib/../../../../x": ""}, {"/etc/x": ""}, {"empty/README": ""}])
def test_a_bad_wheel_is_refused(box, files):
    add_cublas(box, files)
    box.refuse(5, "install", *CUBLAS)
    assert box.installed() == []


def test_a_companys_index_with_links_to_elsewhere(box):
    wheel = add_cublas(box, index=box.folder / "company/files")
    page = box.folder / "company/simple/nvidia-cublas-cu12/index.html"
    page.parent.mkdir(parents=True)
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    page.write_text(f"<A HREF='../../files/nvidia-cublas-cu12/{wheel.name}?a=1&amp;b=secret#sha256={digest}'>")
    company = server.Server(box.folder / "company")
    index = company.url.replace("//", "//me:secret@") + "/simple"
    result = box.run("install", *CUBLAS, "-v", "--json", env={"CUDAUP_WHEEL_INDEX": index})
    company.close()
    assert source_of(json.loads(result.stdout)) == "wheel" and "Authorization" in company.asked(".whl")[-1].headers
    stored = "".join(path.read_text() for path in box.home.rglob("*") if path.suffix in (".html", ".json"))
    assert "secret" not in result.stdout + result.stderr + stored


def test_the_store_serves_a_second_install_with_no_request(box):
    add_cublas(box)
    first = snapshot(box.install(*CUBLAS))
    box.run("gc")
    box.run("remove", "12.8.1")
    box.server.requests.clear()
    assert snapshot(box.install(*CUBLAS, "--offline")) == first and not box.server.requests


def test_a_lock_keeps_its_source(box):
    box.run("lock", *CUBLAS, "--platforms", PLATFORM)
    wheel = add_cublas(box)
    assert source_of(box.json("install", "--prefix", "before")) == "redist"
    box.run("lock")
    assert wheel.name in (box.cwd / "cudaup.lock").read_text()
    assert source_of(box.json("resolve", "--source", "redist")) == "redist"
    content = wheel.read_bytes()
    add_cublas(box, make_wheel("nvidia-cublas-cu12", "12.8.1", library_files("cublas", bulk=1)))
    box.refuse(5, "install")
    shutil.rmtree(wheel.parent)
    assert source_of(box.json("install", "--prefix", "without")) == "redist"
    add_cublas(box, content)
    assert source_of(box.json("install")) == "wheel"


def test_mirror_bundle_repair_and_sbom_know_wheels(box):
    wheel = add_cublas(box)
    box.run("mirror", "copy", *CUBLAS)
    assert "#sha256=" in (box.cwd / "copy/wheels/nvidia-cublas-cu12/index.html").read_text()
    assert not list(box.cwd.glob("copy/cuda/redist/libcublas"))
    tree = box.install(*CUBLAS, "--mirror", "copy", "--prefix", "cuda")
    whole = snapshot(tree)
    (tree / "lib64/libcublas.so.12.8.1").write_text("damaged")
    (tree / "lib64/stubs/libcublas.so").unlink()
    box.run("verify", "--repair", "--prefix", "cuda")
    box.run("bundle", "--prefix", "cuda", "-o", "b.tar.zst")
    assert snapshot(tree) == snapshot(box.install("--from", "b.tar.zst", "--prefix", "restored")) == whole
    sbom = box.run("list", "--format", "cyclonedx", "--prefix", "restored").stdout
    assert hashlib.sha256(wheel.read_bytes()).hexdigest() in sbom and wheel.name in sbom


def test_a_version_may_lack_its_build_number_or_be_a_post_release(box):
    box.mirror.add("2.2.0", "libcutensor", library("cutensor", "", PLATFORM), "cutensor", None, "cuda12", "2.2.0.7")
    publish(box.mirror.root / "wheels", "cutensor-cu12", "2.2.0.post1", library_files("cutensor", 2), PLATFORM)
    assert source_of(box.json("resolve", "12.8", "-c", "cutensor", "--no-static"), "libcutensor") == "wheel"


@pytest.mark.native
def test_cmake_finds_cudss_from_a_wheel(box):
    box.mirror.add("0.7.1", "libcudss", library("cudss", "", PLATFORM), "cudss", None, "cuda12", "0.7.1.4")
    publish(box.mirror.root / "wheels", "nvidia-cudss-cu12", "0.7.1.4", library_files("cudss", 0))
    tree = box.install("12.8", "-c", "cudss", "--no-static")
    box.write("a.c", "#include <cudss.h>\nint main(void) { return cudssAnswer(); }\n")
    project = "project(a C)\nfind_package(cudss 0.7 REQUIRED)\nadd_executable(a a.c)\ntarget_link_libraries(a cudss)\n"
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\n" + project)
    box.shell(f"cmake -B b -DCMAKE_PREFIX_PATH={tree}; cmake --build b; b/a", code=42)


def test_nccl_comes_from_its_wheels_for_either_cuda_and_in_older_versions(box):
    for major, version in ((12, "2.21.5"), (12, "2.27.3"), (13, "2.27.7")):
        publish(box.mirror.root / "wheels", f"nvidia-nccl-cu{major}", version, library_files("nccl", 2), PLATFORM)
    for request, version in (("12.8 -c nccl", "2.27.3"), ("13 -c nccl", "2.27.7"), ("12 -c nccl@2.21", "2.21.5")):
        assert (box.install(*request.split()) / f"lib64/libnccl.so.{version}").exists()
    box.refuse(3, "install", "12.8", "-c", "nccl", "--source", "redist")
    box.run("lock", "12.8", "-c", "nccl@2.21", "--platforms", PLATFORM)
    box.run("mirror", "copy")
    assert (box.install("--mirror", "copy", "--prefix", "locked") / "include/nccl.h").exists()


def test_cublasmp_brings_nccl_and_an_earlier_lock_without_it_still_holds(box):
    box.mirror.add("0.6.0", "libcublasmp", library("cublasmp", "", PLATFORM), "cublasmp", None, "cuda12")
    assert "NCCL" in box.run("lock", "12.8", "-c", "cublasmp", "--platforms", PLATFORM).stderr
    publish(box.mirror.root / "wheels", "nvidia-nccl-cu12", "2.27.3", library_files("nccl", 2), PLATFORM)
    assert not (box.install() / "include/nccl.h").exists()
    assert (box.install("12.8", "-c", "cublasmp", cwd=box.folder) / "include/nccl.h").exists()
