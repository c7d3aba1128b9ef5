"""What each released format stored still opens whole. released/ holds what those releases wrote, of tiny fake toolkits."""

import json
import tarfile

import pytest
from rig.box import PLATFORM, ROOT, snapshot
from rig.wheels import library_files, publish

pytestmark = [pytest.mark.native, pytest.mark.skipif(PLATFORM != "linux-x86_64", reason="it was written on x86_64")]
LOCKED = "12.8.1-edc33109ab"


def opened(box, name):
    with tarfile.open(ROOT / f"tests/e2e/released/{name}.tar.gz") as archive:
        archive.extractall(box.folder)
    box.old = box.folder / name
    box.env["CUDAUP_HOME"] = box.old / "home"
    return box


@pytest.fixture
def old(bare):
    return opened(bare, "format-1")


@pytest.fixture
def second(bare):
    return opened(bare, "format-2")


def files_of(root):
    return {
        name: what for name, what in snapshot(root).items() if not name.startswith((".cudaup", "extras/link-stubs"))
    }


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
    locked = old.install("--locked", "--offline", cwd=old.old / "project")
    old.install("12.8.1", "-c", "compiler,cublas", "--no-static", "--mirror", old.old / "mirror", "--prefix", "p")
    assert old.run("verify").stdout == f"{locked.name}: intact\n"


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
    mirrored = old.install(
        "12.8", "-c", "compiler,cublas", "--static", "--mirror", old.old / "mirror", "--prefix", "mirrored"
    )
    assert files_of(mirrored) == files_of(old.old / "prefix")
    assert old.json("mirror", old.old / "mirror", cwd=old.old / "project")["copied"] == 0


LOCKED_IN_2 = {"stubs": "12.8.1-18b45479c1", "wheels": "12.8.1-b0f6110b20", "whole": "12.8.1-a67141c07f"}


def test_a_home_of_format_2_and_its_locks_work_with_no_network(second):
    before = snapshot(second.old)
    assert second.run("verify").stdout.count("intact") == 5
    assert second.run("run", "--", "nvcc").stdout.split()[-1] == "12.9.1"
    assert [one["stubs"] for one in second.json("list")["toolkits"] if one["name"] == "12.8.1"] == [["curand"]]
    for words in (["-c", "compiler,cublas"], ["-c", "curand", "--link-only"]):
        assert second.json("env", "12.8", *words)["CUDA_HOME"].endswith("/12.8.1")
    second.refuse(3, "env", "12.8", "-c", "curand")
    for project, tree in LOCKED_IN_2.items():
        assert second.json("env", "--locked", cwd=second.old / project)["CUDA_HOME"].endswith(tree)
        assert not second.json("lock", cwd=second.old / project)["changed"]
    assert not second.json("gc", "--dry-run")["components"]
    assert snapshot(second.old) == before and not second.server.requests


@pytest.mark.parametrize("project", LOCKED_IN_2)
@pytest.mark.parametrize("place", ["store", "mirror"])
def test_a_lock_of_format_2_gives_exactly_what_it_gave(second, project, place):
    gave = second.old / "home/toolkits" / LOCKED_IN_2[project]
    words = ["--offline"] if place == "store" else ["--mirror", second.old / "mirror"]
    env = {"CUDAUP_HOME": second.home} if place == "mirror" else {}
    tree = second.install("--locked", "--prefix", "p", *words, cwd=second.old / project, env=env)
    contents = [{name: what[0] for name, what in files_of(root).items()} for root in (tree, gave)]
    assert contents[0] == contents[1]


def test_a_shared_tree_of_format_2_gains_a_library_beside_its_stub(second):
    tree = second.old / "home/toolkits/12.8.1"
    before = files_of(tree / "targets")
    receipt = json.loads((tree / ".cudaup/receipt.json").read_text())
    curand = next(one for one in receipt["components"] if one["name"] == "libcurand")
    second.mirror.add("12.8.1", "libcurand", {}, version=curand["version"])
    second.mirror.edit("12.8.1", lambda manifest: manifest["libcurand"][PLATFORM].update(sha256=curand["sha256"]))
    publish(second.mirror.root / "wheels", "nvidia-curand-cu12", curand["version"], library_files("curand"))
    assert second.install("12.8.1", "-c", "curand") == tree
    assert (tree / "lib64/libcurand.so").exists() and before.items() <= files_of(tree / "targets").items()
    second.run("verify")


def test_a_prefix_and_a_bundle_of_format_2_open(second):
    second.install("--from", second.old / "cuda.tar.zst", "--prefix", "restored")
    for prefix in (second.old / "prefix", "restored"):
        assert "intact" in second.run("verify", "--prefix", prefix).stdout
        second.run("run", "--prefix", prefix, "--", "nvcc")
