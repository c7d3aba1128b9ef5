"""Toolkits with only headers and link stubs."""

import json

import pytest
from rig import server
from rig.box import PLATFORM, WINDOWS, snapshot, local
from rig.releases import Link, Program, library, noise
from rig.wheels import exports, library_files, publish, shared_library

linux = pytest.mark.skipif(WINDOWS, reason="Windows takes no wheels")
CUBLAS = ["12.8.1", "-c", "compiler,cublas", "--link-only"]
BULK = 3_000_000


def add_cublas(box, files=None, **options):
    files = files or library_files("cublas", bulk=BULK)
    return publish(box.mirror.root / "wheels", "nvidia-cublas-cu12", "12.8.1", files, PLATFORM, **options)


def files_of(tree):
    return {path: entry for path, entry in snapshot(tree).items() if not path.startswith(".cudaup")}


@linux
@pytest.mark.parametrize("is_patched", [False, True])
@pytest.mark.parametrize("is_versioned", [True, False])
@pytest.mark.parametrize("flags", ["-Wl,--hash-style=gnu", "-Wl,--hash-style=sysv", "-Wl,--hash-style=both"])
def test_a_stub_has_the_librarys_exports_and_costs_a_fraction_of_it(box, flags, is_versioned, is_patched):
    options = {"bulk": BULK, "flags": (flags,), "is_versioned": is_versioned, "is_patched": is_patched}
    add_cublas(box, library_files("cublas", **options))
    tree = box.install(*CUBLAS)
    real = box.write("libcublas.so.12", shared_library("libcublas.so.12", **options))
    assert exports(tree / "lib64/stubs/libcublas.so") == exports(real)
    assert [path.name for path in (tree / "targets").rglob("libcublas.so*")] == ["libcublas.so"]
    assert box.server.bytes_asked(".whl") < BULK / 5 and (tree / "lib64/libcudart_static.a").exists()


@pytest.mark.native
@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_a_program_links_against_the_stub_and_runs_only_on_the_real_library(box, linker):
    add_cublas(box)
    box.write("real/libcublas.so.12", shared_library("libcublas.so.12", bulk=BULK))
    box.write("a.c", "#include <cublas.h>\nint main(void) { return cublasAnswer() + cublasCounter; }\n")
    box.run("run", *CUBLAS, "--", "sh", "-c", f"gcc -fuse-ld={linker} a.c $(pkg-config --cflags --libs cublas)")
    assert "libcublas.so.12" in box.run("run", *CUBLAS, "--", "./a.out", code=127).stderr
    box.shell("LD_LIBRARY_PATH=real ./a.out", code=44)


@pytest.mark.native
def test_a_stub_keeps_the_aliases_and_the_alignment_of_data(box):
    box.write(
        "lib.c",
        """int value = 3, apart = 4; extern int alias __attribute__((weak, alias("value")));
        _Alignas(512) char block[512] = {1}; int sum(void) { return value + apart; }""",
    )
    box.write(
        "a.c",
        """#include <stdio.h>
        extern int alias; extern char block[512]; int sum(void);
        int main(void) { char* volatile at = block; alias = 30; printf("%d %ld", sum(), (long)at % 512); }""",
    )
    box.shell("gcc -shared -fPIC lib.c -o libcublas.so.12 -Wl,-soname,libcublas.so.12")
    real = (box.cwd / "libcublas.so.12").read_bytes()
    add_cublas(box, library_files("cublas") | {"nvidia/cublas/lib/libcublas.so.12": real})
    assert box.run("run", *CUBLAS, "--", "sh", "-c", "gcc a.c -lcublas && LD_LIBRARY_PATH=. ./a.out").stdout == "34 0"


@linux
@pytest.mark.parametrize("fault", [server.ignore_range, server.status(501)])
def test_where_ranges_are_refused_the_whole_wheel_gives_the_same_tree(box, fault):
    add_cublas(box)
    by_ranges = files_of(box.install(*CUBLAS, "--prefix", "ranges"))
    refuse = [lambda handler, body: (fault if "Range" in handler.headers else server.Handler.serve)(handler, body)]
    box.server.fail(".whl", *refuse * 20)
    assert files_of(box.install(*CUBLAS, "--prefix", "whole")) == by_ranges


@linux
def test_a_redist_archive_gives_the_same_stub(box):
    files = {
        "lib/libcublas.so.12.8.1": shared_library("libcublas.so.12"),
        "lib/libcublas.so": Link("libcublas.so.12.8.1"),
    }
    box.mirror.add("12.8.1", "libcublas", files | {"lib/stubs/libcublas.so": Program("theirs"), "include/cublas.h": ""})
    from_redist = box.install(*CUBLAS, "--prefix", "redist")
    add_cublas(box, library_files("cublas"))
    assert files_of(from_redist).keys() == files_of(box.install(*CUBLAS, "--prefix", "wheel")).keys()
    assert exports(from_redist / "lib64/stubs/libcublas.so") == exports(box.cwd / "wheel/lib64/stubs/libcublas.so")


@linux
def test_a_library_that_the_loader_knows_by_its_plain_name_is_never_a_stub(box):
    add_cublas(box, library_files("cublas") | {"nvidia/cublas/lib/libplain.so": shared_library("libplain.so")})
    assert [path.read_bytes() for path in box.install(*CUBLAS).rglob("libplain.so")] == [shared_library("libplain.so")]


@linux
def test_a_header_is_checked_against_the_record(box):
    add_cublas(box, recorded={"nvidia/cublas/include/cublas.h": "other"})
    assert "RECORD" in box.refuse(5, "install", *CUBLAS)


@linux
def test_a_lock_pins_what_was_taken(box):
    listed = add_cublas(box, library_files("cublas")).read_bytes()
    box.run("lock", *CUBLAS[:-1], "--platforms", PLATFORM)
    box.server.requests.clear()
    box.install("--link-only", "--locked", "--prefix", "first")
    assert all("Range" in request.headers for request in box.server.asked(".whl")) and box.server.asked(".whl")
    wheel = add_cublas(box, library_files("cublas") | {"nvidia/cublas/include/cublas.h": "changed"}, listed=listed)
    lock = json.loads((box.cwd / "cudaup.lock").read_text())
    next(one for one in lock["toolkits"][0]["components"] if "wheel" in one)["wheel"]["size"] = wheel.stat().st_size
    box.write("cudaup.lock", json.dumps(lock))
    box.install(*CUBLAS, cwd=box.folder)
    assert "the lock says" in box.refuse(5, "install", "--link-only")


@linux
def test_a_prefix_gains_libraries_beside_its_stubs(box):
    add_cublas(box)
    box.install(*CUBLAS, "--prefix", "grown")
    grown = box.install(*CUBLAS[:-1], "--runtime-only", "--prefix", "grown")
    assert (grown / "lib64/libcublas.so.12").exists() and (grown / "include/cublas.h").exists()
    box.run("verify", "--prefix", "grown")
    assert box.json("resolve", *CUBLAS, "--prefix", "grown")["installed"]
    assert (grown / "lib64/stubs/libcublas.so").exists() and box.json("env", "--prefix", "grown")


@linux
def test_stubs_have_a_tree_of_their_own_that_serves_only_link_only_requests(box):
    add_cublas(box)
    assert box.install(*CUBLAS).name == "12.8.1-link-only"
    assert "one with link stubs is installed" in box.refuse(3, "env", "12.8")
    assert box.json("env", "12.8", "--link-only")["CUDA_HOME"].endswith("12.8.1-link-only")
    assert not (box.install("12.8") / "include/cublas.h").exists()
    listed = {one["name"]: (one["owner"]["kind"], one["stubs"]) for one in box.json("list")["toolkits"]}
    assert listed == {"12.8.1": ("everyone", []), "12.8.1-link-only": ("link-only", ["nvrtc", "cublas"])}


@linux
def test_with_no_components_it_brings_each_library_that_can_be_had_in_parts(box):
    add_cublas(box)
    box.mirror.add("12.8.1", "libcufft", library("cufft", "1", PLATFORM) | {"lib/bulk": noise(2_000_000)})
    box.mirror.add("12.8.1", "cuda_opencl", {"include/CL/cl.h": ""}).unlink()
    plan = box.json("install", "12.8.1", "--link-only")
    names = {one["name"] for one in plan["components"]}
    assert "libcublas" in names and "libcufft" not in names and "cufft" in str(plan["warnings"])
    assert not box.server.asked("libcufft-")
    box.server.requests.clear()
    assert box.install("12.8.1", "--link-only") == local(plan["prefix"]) and not box.server.requests


def test_windows_takes_headers_and_import_libraries_by_ranges(bare):
    platform = "windows-x86_64"
    bare.mirror.release("12.8.1", [platform])
    files = library("cublas", "12.8.1", platform) | {"bin/cublas64.dll": noise(BULK)}
    bare.mirror.add("12.8.1", "libcublas", files, platform=platform)
    tree = bare.install(*CUBLAS, "--platform", platform, "--prefix", "cuda")
    assert sorted(path.name for path in tree.rglob("cublas*")) == ["cublas.h", "cublas.lib"]
    assert bare.server.bytes_asked("libcublas-") < BULK / 5 and (tree / "bin/cudart64.dll").exists()
    bare.server.fail("libcublas-", *[server.ignore_range] * 9)
    assert files_of(bare.install(*CUBLAS, "--platform", platform, "--prefix", "whole")) == files_of(tree)


def test_link_only_goes_with_a_named_static_library_and_not_with_running(box):
    box.refuse(2, "install", *CUBLAS, "--runtime-only")
    tree = box.install("12.8", "-c", "libcublas-static", "--link-only")
    assert list(tree.rglob("*cublas_static*")) and not list(tree.rglob("*nvrtc_static*"))
