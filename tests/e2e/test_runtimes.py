"""The libraries that --for gives a program: that they fit it, and what they cost."""

import json

import pytest
from rig import server
from rig.box import PLATFORM, snapshot
from rig.programs import elf, pe
from rig.releases import Link
from rig.wheels import make_wheel, publish

linux = pytest.mark.skipif(PLATFORM != "linux-x86_64", reason="the programs are x86_64's")
BULK = 1_000_000
SLIM = ["12.8.1", "--for", "app", "--prefix"]


def program(box, needs, **options):
    box.write("app", elf(needs=needs, **options)).chmod(0o755)


def libraries(tree):
    return sorted(path.name.partition(".")[0] for path in tree.glob("lib64/*.so"))


def npp_files():
    needs = {"nppc": "", "nppif": "libnppc.so.12:nppcCall", "nppig": "libnppc.so.12:nppcCall", "npps": ""}
    return {
        f"nvidia/npp/lib/lib{name}.so.12": elf(f"lib{name}.so.12", f"{name}Call", need, bulk=BULK)
        for name, need in needs.items()
    }


@pytest.fixture
def npp(box):
    """Publishes NPP's wheel, of four libraries, and a program that loads two of them."""
    box.mirror.add("12.8.1", "libnpp", {"lib/libnppc.so.12": "only the wheel is to be used"})
    program(box, "libnppig.so.12:nppigCall")

    def publish_npp(content=None, **options):
        return publish(box.mirror.root / "wheels", "nvidia-npp-cu12", "12.8.1", content or npp_files(), **options)

    publish_npp()
    return publish_npp


@linux
def test_a_runtime_downloads_only_the_members_that_it_keeps(box, npp):
    plan, tree = box.json("install", *SLIM, "slim"), box.cwd / "slim"
    assert 2 * BULK < plan["download_bytes"] < 1.1 * 2 * BULK
    assert libraries(tree) == ["libnppc", "libnppig"] and (tree / "share/licenses/libnpp/LICENSE").exists()
    assert 2 * BULK < box.server.bytes_asked(".whl") < 1.1 * 2 * BULK
    box.shell("LD_LIBRARY_PATH=slim/lib64 ./app", code=3)
    before = snapshot(tree / "targets")
    (tree / "lib64/libnppc.so.12").resolve().unlink()
    box.run("verify", "--repair", "--prefix", "slim")
    assert snapshot(tree / "targets") == before
    assert len(libraries(box.install("12.8.1", "-c", "npp", "--runtime-only", "--prefix", "slim"))) == 4


@linux
def test_a_member_needs_those_of_another_wheel(box, npp):
    box.mirror.add(
        "12.8.1", "libnvjpeg", {"lib/libnvjpeg.so.12": elf("libnvjpeg.so.12", "nvjpegCall", "libnpps.so.12")}
    )
    program(box, "libnppc.so.12:nppcCall libnvjpeg.so.12:nvjpegCall")
    assert libraries(box.install(*SLIM, "slim")) == ["libnppc", "libnpps"]


@linux
@pytest.mark.parametrize("named", ["libnpps.so.12", "CUDA::npps"])
def test_naming_one_library_adds_only_that(box, npp, named):
    box.mirror.add("12.8.1", "libnvjpeg", {"lib/libnvjpeg.so": elf("libnvjpeg.so", "nvjpegCall")})
    assert libraries(box.install(*SLIM, "one", "-c", named)) == ["libnppc", "libnppig", "libnpps"]
    assert libraries(box.install(*SLIM, "two", "-c", "nvjpeg")) == ["libnppc", "libnppig", "libnvjpeg"]


@linux
def test_members_are_stored_one_by_one_and_a_whole_wheel_serves_for_them(box, npp):
    first = snapshot(box.install(*SLIM, "first", "--store"))
    assert snapshot(box.install(*SLIM, "again", "--offline")) == first
    box.server.requests.clear()
    program(box, "libnppif.so.12:nppifCall")
    assert libraries(box.install(*SLIM, "other", "--store")) == ["libnppc", "libnppif"]
    assert box.server.bytes_asked(".whl") < 1.1 * BULK
    assert len(libraries(box.install("12.8.1", "-c", "npp", "--runtime-only"))) == 4
    box.run("gc")
    program(box, "libnpps.so.12:nppsCall")
    assert libraries(box.install(*SLIM, "last", "--offline")) == ["libnpps"]


@linux
@pytest.mark.parametrize("fault", [server.ignore_range, server.flip_byte, server.cut(20_000), server.status(503)])
def test_a_server_that_misbehaves_gives_the_same_libraries(box, npp, fault):
    expected = snapshot(box.install(*SLIM, "plain") / "targets")
    is_done = []

    def misbehave(handler, body):
        is_its_turn = BULK < handler.start() < 3 * BULK and not is_done
        is_done.extend([True] * is_its_turn)
        (fault if is_its_turn or fault is server.ignore_range else server.Handler.serve)(handler, body)

    box.server.fail(".whl", *[misbehave] * 30)
    assert snapshot(box.install(*SLIM, "troubled") / "targets") == expected


@linux
def test_a_server_that_stops_giving_ranges_is_asked_for_the_whole_wheel_once(box, npp):
    box.install(*SLIM, "first", "--store")
    program(box, "libnppif.so.12:nppifCall")
    box.server.requests.clear()
    box.server.fail(".whl", *[server.ignore_range] * 30)
    assert libraries(box.install(*SLIM, "second")) == ["libnppc", "libnppif"]
    assert len([one for one in box.server.asked(".whl") if "Range" not in one.headers]) == 1


@linux
def test_a_member_that_is_not_what_the_record_says_is_refused(box, npp):
    path, content = "nvidia/npp/lib/libnppc.so.12", npp_files()["nvidia/npp/lib/libnppc.so.12"]
    npp(recorded={path: content[:-1] + b"\1"})
    assert "RECORD" in box.refuse(5, "install", *SLIM, "slim") and not (box.cwd / "slim").exists()


@linux
def test_a_lock_pins_the_members(box, npp):
    box.write("cudaup.yaml", "cuda: 12.8.1\ncomponents: [npp]\nplatforms: [linux-x86_64]\n")
    files = npp_files() | {"nvidia/npp/include/npp.h": "/* 1 */"}
    genuine = make_wheel("nvidia-npp-cu12", "12.8.1", files)
    npp(genuine)
    box.run("lock")
    locked = ["--locked", "--for", "app", "--prefix"]
    box.server.requests.clear()
    for _ in range(2):
        assert libraries(box.install(*locked, "slim")) == ["libnppc", "libnppig"]
    assert box.server.bytes_asked(".whl") < 1.1 * 2 * BULK

    # Another wheel of the same size, whose RECORD is true to it.
    forged = (
        make_wheel("nvidia-npp-cu12", "12.8.1", files | {"nvidia/npp/include/npp.h": f"/* {n} */"})
        for n in range(2, 99)
    )
    npp(next(one for one in forged if len(one) == len(genuine)), listed=genuine)
    box.install(
        *SLIM, "../unlocked", "--store", cwd=box.write("../elsewhere/app", (box.cwd / "app").read_bytes()).parent
    )
    assert "the lock says" in box.refuse(5, "install", *locked, "forged")

    # Only the whole wheel's digest is left where a lock does not pin its RECORD.
    npp(genuine)
    lock = json.loads(
        (box.cwd / "cudaup.lock").read_text(), object_hook=lambda one: one.pop("record", 0) and one or one
    )
    box.write("cudaup.lock", json.dumps(lock))
    box.server.requests.clear()
    assert libraries(box.install(*locked, "whole")) == ["libnppc", "libnppig"]
    assert box.server.bytes_asked(".whl") > 4 * BULK


@pytest.fixture
def newer(box):
    """A program that imports what only 13.2's cudart has."""
    box.mirror.release("13.2.1")
    for release, exports in (("13.0.2", "cudaFree"), ("13.2.1", "cudaFree cudaNew")):
        files = {
            "lib/libcudart.so.13.0": elf("libcudart.so.13", exports),
            "lib/libcudart.so.13": Link("libcudart.so.13.0"),
        }
        box.mirror.add(release, "cuda_cudart", files)
    program(box, "libcudart.so.13:cudaFree:cudaNew")


@pytest.mark.native
@pytest.mark.parametrize("history", ["install 13.0", "use 13.0", "install 13.0 -c nvrtc --runtime-only"])
def test_a_release_that_lacks_a_symbol_is_passed_over(box, newer, history):
    box.run(*history.split())
    assert "cudaNew" in box.run("run", "--for", "app", "--", "./app", code=3).stderr
    assert box.json("which", "--for", "app", "--offline")["release"] == "13.2.1"
    assert box.json("install", "--for", "app", "--prefix", "slim")["release"] == "13.2.1"


@linux
def test_a_named_or_locked_release_that_lacks_a_symbol_is_refused(box, newer):
    said = box.refuse(3, "install", "13.0", "--for", "app", "--prefix", "slim")
    assert "app imports cudaNew, which the libcudart.so.13 of CUDA 13.0.2 lacks" in said
    assert not (box.cwd / "slim").exists()
    box.write("cudaup.yaml", "cuda: '13.0'\nplatforms: [linux-x86_64]\n")
    box.run("lock")
    assert "cudaNew" in box.refuse(3, "install", "--for", "app")
    program(box, "libcudart.so.13:cudaFree")
    assert box.json("install", "--for", "app")["release"] == "13.0.2"


@linux
def test_a_separate_library_without_symbol_versions_moves_on_by_itself(box):
    for label, exports in (("9.10.2", "cudnnOld"), ("9.13.0", "cudnnOld cudnnNew")):
        files = {"lib/libcudnn.so.9": elf("libcudnn.so.9", exports, is_versioned=False)}
        box.mirror.add(label, "cudnn", files, "cudnn", variant="cuda12")
    box.install("12.8.1", "-c", "cudnn@9.10")
    box.write("libown.so", elf("libown.so", "cudnnHelperOfOurs", is_versioned=False))
    for symbol, version in (("cudnnOld", "9.10.2"), ("cudnnNew", "9.13.0")):
        program(box, f"libcudnn.so.9:{symbol} libown.so:cudnnHelperOfOurs", is_versioned=False)
        components = box.json("install", "12.8.1", "--for", "app")["components"]
        assert [one["version"] for one in components if one["name"] == "cudnn"] == [version]
    assert "cudnnNew" in box.refuse(3, "install", "12.8.1", "--for", "app", "-c", "cudnn@9.10")


@linux
def test_a_program_that_loads_no_library_gets_an_empty_runtime(box):
    program(box, "libcuda.so.1:cuInit")
    for _ in range(2):
        assert "statically" in box.run("install", *SLIM, "slim").stderr
    assert sorted(path.name for path in (box.cwd / "slim").iterdir()) == [".cudaup", "version.json"]
    box.run("verify", "--prefix", "slim")
    assert "nothing to record" in box.refuse(3, "pin", "--for", "app")
    box.write("app", (box.cwd / "app").read_bytes()[:5000])
    assert "damaged" in box.refuse(2, "install", *SLIM, "cut")


def test_a_windows_program_gets_its_dlls_and_the_delayed_ones(box):
    dlls = {
        "cublas64_12.dll": pe("cublasCall", "cublasLt64_12.dll:cublasLtCall"),
        "cublasLt64_12.dll": pe("cublasLtCall"),
        "nvblas64_12.dll": pe("nvblasCall"),
    }
    box.mirror.release("12.8.1", ["windows-x86_64"])
    box.mirror.add("12.8.1", "libcublas", {f"bin/{name}": dll for name, dll in dlls.items()}, platform="windows-x86_64")
    box.mirror.add("12.8.1", "cuda_cudart", {"bin/cudart64_12.dll": pe("cudaFree")}, platform="windows-x86_64")
    box.write("Own.dll", pe("own", delayed="CUBLAS64_12.dll:cublasCall"))
    box.write("app.exe", pe(needs="own.dll:own cudart64_12.dll:cudaFree nvcuda.dll:cuInit"))
    tree = box.install("--for", "app.exe", "--prefix", "slim")
    kept = {path.name for path in tree.glob("bin/cu*.dll")}
    assert (
        kept == {"cublas64_12.dll", "cublasLt64_12.dll", "cudart64_12.dll"}
        and not (tree / "bin/nvblas64_12.dll").exists()
    )
    box.write("app.exe", pe(delayed="cudart64_12.dll:cudaNew"))
    assert "cudaNew" in box.refuse(3, "install", "--for", "app.exe", "--prefix", "other")
