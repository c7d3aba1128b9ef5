"""What each released format stored still opens whole. released/ holds what those releases wrote, of tiny fake toolkits."""

import tarfile

import pytest
from rig.box import PLATFORM, ROOT, snapshot

pytestmark = [pytest.mark.native, pytest.mark.skipif(PLATFORM != "linux-x86_64", reason="it was written on x86_64")]
LOCKED = "12.8.1-edc33109ab"


@pytest.fixture
def old(bare):
    with tarfile.open(ROOT / "tests/e2e/released/format-1.tar.gz") as archive:
        archive.extractall(bare.folder)
    bare.old = bare.folder / "format-1"
    bare.env["CUDAUP_HOME"] = bare.old / "home"
    return bare


def test_the_home_its_default_and_its_lock_work_with_no_network(old):
    before = snapshot(old.old)
    assert old.installed() == ["12.9.1", "12.8.1", LOCKED]
    assert old.run("verify").stdout.count("intact") == 3
    assert old.run("run", "--", "nvcc").stdout == "12.9.1\n"
    assert old.json("env", "12.8")["CUDA_HOME"].endswith("/12.8.1")
    assert old.json("env", "--locked", cwd=old.old / "project")["CUDA_HOME"].endswith(LOCKED)
    assert not old.json("lock", cwd=old.old / "project")["changed"]
    assert not old.json("gc", "--dry-run")["components"]
    assert snapshot(old.old) == before and not old.server.requests


def test_the_store_serves_new_trees(old):
    old.run("remove", "--all")
    old.install("--locked", "--offline", cwd=old.old / "project")
    old.install("12.8.1", "-c", "compiler,cublas", "--no-static", "--mirror", old.old / "mirror", "--prefix", "p")
    assert old.run("verify").stdout == f"{LOCKED}: intact\n"


def test_a_keyed_tree_serves_other_requests_only_where_manifests_confirm_it(old):
    old.run("remove", "12.8.1")
    old.refuse(3, "env", "12.8")
    assert old.json("env", "12.8", "--mirror", old.old / "mirror")["CUDA_HOME"].endswith(LOCKED)


def test_the_prefix_the_bundle_and_the_mirror_open(old):
    old.env["CUDAUP_HOME"] = old.home
    assert "intact" in old.run("verify", "--prefix", old.old / "prefix").stdout
    old.install("--from", old.old / "cuda.tar.zst", "--prefix", "restored")
    assert old.run("run", "--prefix", "restored", "--", "nvcc").stdout == "12.9.1\n"
    assert "intact" in old.run("verify", "--prefix", "restored").stdout
    mirrored = old.install("12.8", "-c", "compiler,cublas", "--mirror", old.old / "mirror", "--prefix", "mirrored")
    assert snapshot(mirrored) == snapshot(old.old / "prefix")
    assert old.json("mirror", old.old / "mirror", cwd=old.old / "project")["copied"] == 0
