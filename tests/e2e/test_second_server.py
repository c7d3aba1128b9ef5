"""Previews, and releases that only NVIDIA's second server has."""

import pytest
from rig.box import NVCC, PLATFORM
from rig.channels import move_to_second_server


def publish(box, release, channel, **options):
    box.mirror.release(release)
    return move_to_second_server(box.mirror, release, channel, **options)


def test_a_preview_is_taken_only_when_it_is_named(box):
    publish(box, "13.4.0", "preview")
    assert box.json("resolve", "13")["release"] == "13.0.2" and not box.server.asked("bin-archive")
    box.refuse(3, "resolve", "13.4")
    assert "13.4.0" in (box.install("13.4.0") / NVCC).read_text()
    assert box.json("resolve", "13.4.0", "-c", "cublas", "--offline")["download_bytes"] > 0


def test_a_release_that_the_first_server_lacks_is_found_locked_and_mirrored(box):
    publish(box, "13.3.0", "archive")
    box.run("lock", "13.3", "--platforms", PLATFORM)
    box.run("mirror", "../copy")
    assert "bin-archive/pool/" in (box.cwd / "cudaup.lock").read_text()
    (box.cwd / "cudaup.lock").unlink()
    assert box.install("13.3", "--mirror", "../copy").name == "13.3.0"


def test_a_manifest_must_have_the_digest_that_its_listing_gives(box):
    manifest = publish(box, "13.4.0", "preview")
    manifest.write_text(manifest.read_text() + " ")
    assert "SHA-256" in box.refuse(5, "install", "13.4.0") and len(box.server.asked(manifest.name)) == 2


@pytest.mark.parametrize("pool", ["../../../../pool", "../../../../../pool", "/pool", "../../../release"])
def test_a_pooled_path_never_leaves_the_pool(box, pool):
    publish(box, "13.4.0", "preview", pool=pool)
    box.refuse(5, "install", "13.4.0")
    assert not box.server.asked("-archive.")
