"""Wheel indexes of every kind that pip takes, and the locks and mirrors that are made from them."""

import hashlib
import json
import shutil

import pytest
from rig import server
from rig.box import PLATFORM, WINDOWS
from rig.site import add_libraries, bytes_of_archives
from rig.wheels import library_files, publish
from test_wheels import CUBLAS, add_cublas, source_of

pytestmark = pytest.mark.skipif(WINDOWS, reason="Windows takes no wheels")


@pytest.fixture
def index(box):
    """The folder that the address `box.index` serves."""
    box.index = box.server.url + "/feed@Release/simple"
    return box.mirror.root / "feed@Release/simple"


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_json_page_at_an_address_with_an_at_sign(box, index):
    wheel = add_cublas(box, index=index)
    wheel.with_name("index.html").unlink()
    page = {"files": [{"filename": wheel.name, "url": wheel.name, "hashes": {"sha256": sha256(wheel)}}]}
    box.server.fail("cublas-cu12/", server.instead(json.dumps(page).encode()))
    assert source_of(box.json("install", *CUBLAS, "--wheel-index", box.index)) == "wheel"
    assert "vnd.pypi.simple.v1+json" in box.server.asked("cublas-cu12/")[0].headers["Accept"]


def test_a_devpi_index_named_without_its_simple_folder(box):
    add_cublas(box, index=box.mirror.root / "team/dev/+simple")
    assert source_of(box.json("install", *CUBLAS, "--wheel-index", box.server.url + "/team/dev")) == "wheel"


def test_a_flat_folder_of_wheels(box):
    flat = box.write("flat/README", "").parent
    shutil.copy(add_cublas(box, index=box.folder / "elsewhere"), flat)
    assert source_of(box.json("install", *CUBLAS, "--wheel-index", flat)) == "wheel"


@pytest.mark.parametrize("status", [401, 403, 404, 503])
def test_a_named_index_that_does_not_answer_is_an_error(box, index, status):
    box.server.fail("simple", *[server.status(status)] * 50)
    assert box.index in box.refuse(4, "install", *CUBLAS, "--wheel-index", box.index, env={"CUDAUP_RETRIES": 0})
    assert not box.server.asked("archive")


def test_a_file_with_no_sha256_is_refused_by_name(box, index):
    wheel = add_cublas(box, index=index)
    wheel.with_name("index.html").write_text(f'<a href="{wheel.name}#md5=0">')
    assert wheel.name in box.refuse(5, "install", *CUBLAS, "--wheel-index", box.index)


def test_a_wheel_for_a_newer_glibc_or_a_yanked_one_is_not_chosen(box):
    wheels = [
        publish(box.mirror.root / "wheels", "nvidia-nccl-cu12", version, library_files("nccl", 2), PLATFORM)
        for version in ("2.21.5", "2.26.2", "2.27.3")
    ]
    newer = wheels[1].rename(
        wheels[1].with_name(wheels[1].name.replace("2014", "_2_39").replace("2_17", "2_39").replace("2_27_a", "2_39_a"))
    )
    page = newer.with_name("index.html")
    page.write_text(
        page.read_text()
        .replace(wheels[1].name, newer.name)
        .replace(f'<a href="{wheels[2].name}', f'<a data-yanked href="{wheels[2].name}')
    )

    def nccl(*words):
        return next(one for one in box.json("resolve", "12.8", *words)["components"] if one["name"] == "nccl")[
            "version"
        ]

    assert [nccl("-c", "nccl", "--glibc", glibc) for glibc in ("2.28", "2.39")] == ["2.21.5", "2.26.2"]
    assert nccl("-c", "nccl@2.27.3") == "2.27.3"
    assert "static" in box.refuse(3, "resolve", "12.8", "-c", "libnccl-static")


def test_a_damaged_range_is_fetched_again(box):
    add_cublas(box)
    flip_all = server.Handler.serve, lambda handler, body: handler.serve(bytes(byte ^ 1 for byte in body))
    box.server.fail(".whl", *flip_all)
    assert (box.install(*CUBLAS, "--link-only") / "lib64/stubs/libcublas.so").exists()


def test_a_lost_file_comes_from_the_archive_once_the_wheel_is_gone(box):
    wheel = add_cublas(box)
    header = box.install(*CUBLAS, "--prefix", "p") / "include/cublas.h"
    shutil.rmtree(wheel.parent)
    header.unlink()
    box.install(*CUBLAS, "--prefix", "p")
    assert header.exists() and "intact" in box.run("verify", "--prefix", "p").stdout


@pytest.mark.parametrize("fault", [server.status(503), server.instead(b"<html>log in</html>"), server.ignore_range])
@pytest.mark.parametrize("path", [".whl", "cublas-cu12/index.html"])
def test_one_bad_answer_leaves_no_trace_in_a_lock(box, path, fault):
    add_cublas(box)
    locks = []
    for number, faults in enumerate([[], [fault]]):
        folder = box.write(f"{number}/README", "").parent
        box.server.fail(path, *faults)
        box.run("lock", *CUBLAS, "--platforms", PLATFORM, cwd=folder, env={"CUDAUP_HOME": folder / "home"})
        locks.append((folder / "cudaup.lock").read_text())
    assert locks[0] == locks[1] and '"taken"' in locks[0]


def test_a_server_that_keeps_failing_fails_the_lock(box):
    add_cublas(box)
    box.server.fail(".whl", *[server.status(503)] * 50)
    box.refuse(4, "lock", *CUBLAS, "--platforms", PLATFORM, env={"CUDAUP_RETRIES": 0})
    assert not (box.cwd / "cudaup.lock").exists()


@pytest.mark.parametrize("made_with", [[], ["--link-only"], ["--runtime-only"]])
def test_one_lock_serves_every_filter_however_it_was_made(box, made_with):
    add_libraries(box.mirror)
    add_cublas(box, library_files("cublas", bulk=900_000))
    box.run("lock", "12.8.1", "-c", "compiler,cublas", "--platforms", PLATFORM, *made_with)
    box.server.requests.clear()
    assert not (box.install("--locked", "--link-only") / "lib64/libcublas.so").exists()
    assert bytes_of_archives(box.server) < 300_000
    assert not (box.install("--locked", "--runtime-only", "--prefix", "run") / "include").exists()
    assert (box.install("--locked") / "lib64/libcublas.so").exists() and not box.server.asked("libcublas-")
    assert (box.install("--locked", "--static") / "lib64/libcublas_static.a").exists()


def test_a_lock_made_with_link_only_and_no_components_gives_developers_only_the_compiler(box):
    add_libraries(box.mirror)
    box.run("lock", "12.8.1", "--link-only", "--platforms", PLATFORM)
    assert not box.json("lock")["changed"]
    assert (box.install("--locked", "--link-only") / "lib64/stubs/libcufft.so").exists()
    assert not (box.install("--locked") / "include/cufft.h").exists()


def test_a_lock_that_names_wheels_installs_from_a_mirror_of_whole_archives(box):
    add_libraries(box.mirror)
    box.run("lock", *CUBLAS, "--platforms", PLATFORM)
    box.run("mirror", "whole", "--static")
    assert not (box.cwd / "whole/wheels").exists()
    for number, words in enumerate([[], ["--link-only"], ["--runtime-only"]]):
        tree = box.install("--locked", *words, "--mirror", "whole", "--prefix", f"p{number}")
        assert list(tree.rglob("libcublas.so"))
