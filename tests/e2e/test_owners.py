"""Whose a tree is, and what `gc`, `remove` and activation make of that."""

import json
import lzma
import shutil

import pytest
from rig.box import NVCC, PLATFORM, WINDOWS, local
from rig.releases import library, make_tar, special


def test_gc_frees_a_locked_tree_once_its_project_has_moved_on_or_is_gone(box):
    project = box.write("app/cudaup.yaml", f"platforms: {PLATFORM}\n").parent
    box.run("lock", "12.8.0", cwd=project)
    first = box.install(cwd=project)
    box.run("lock", "-c", "compiler,nvrtc", cwd=project)
    box.run("gc")
    assert box.install(cwd=project) == first and "app" in box.run("list").stdout.partition("the locked project")[2]
    box.run("lock", "12.8.1", cwd=project)
    second = box.install(cwd=project)
    box.run("gc")
    assert box.installed() == [second.name]
    (project / "cudaup.lock").write_text("half of a merge")
    box.run("gc")
    assert box.installed() == [second.name]
    shutil.rmtree(project)
    box.run("gc")
    assert box.installed() == []


def test_a_workspace_has_its_own_tree_until_it_is_gone(box):
    shared, trees = box.install("12.8"), []
    for name in "ab":
        folder = box.write(f"{name}/README", "").parent
        box.run("action", "install", cwd=folder, env={"CUDAUP_INPUTS": json.dumps({"cuda": "12.8"})})
        trees.append(local(box.json("which", "12.8", cwd=folder)["path"]))
    assert len({shared, *trees}) == 3 and local(box.json("which", "12.8")["path"]) == shared
    shutil.rmtree(box.cwd / "a")
    box.run("gc")
    assert set(box.installed()) == {shared.name, trees[1].name}


def test_later_steps_of_a_link_only_job_use_its_tree_unless_they_ask_for_a_library(box):
    inputs = {"cuda": "12.8.1", "components": "compiler,cublas", "link-only": "true"}
    box.run("action", "install", env={"CUDAUP_INPUTS": json.dumps(inputs)})
    tree = box.json("which", "12.8.1", "--link-only")["path"]
    box.refuse(3, "env", "12.8.1")
    assert box.json("which", "12.8.1", env={"CUDA_HOME": tree})["path"] == tree
    box.refuse(3, "env", "12.8.1", "-c", "cublas", env={"CUDA_HOME": tree})


def test_activation_follows_the_request_and_not_the_tree(box):
    box.mirror.cudnn("9.10.2")
    box.install("12.8", "-c", "compiler,cudnn")
    assert "CUDNN_HOME" in box.json("env", "12.8", "-c", "compiler,cudnn") and "CUDNN_HOME" not in box.json(
        "env", "12.8"
    )


def test_remove_keeps_a_file_that_another_component_ships_too(box):
    for name in ("cufft", "curand"):
        box.mirror.add("12.8.1", f"lib{name}", library(name, "1", PLATFORM) | {"include/common.h": "same"})
    for name in ("cufft", "curand"):
        root = box.install("12.8.1", "-c", f"compiler,{name}")
    box.run("remove", "12.8.1", "-c", "cufft")
    assert (root / "include/common.h").exists() and "intact" in box.run("verify").stdout
    box.run("remove", "12.8.1", "-c", "curand")
    assert not (root / "include/common.h").exists()


def test_a_damaged_receipt_does_not_stop_the_repair_of_other_trees(box):
    (box.install("12.8.0") / ".cudaup/receipt.json").write_text("{")
    (nvcc := box.install("12.8.1") / NVCC).unlink()
    assert "12.8.0" in box.refuse(5, "verify", "--repair") and nvcc.exists()


@pytest.mark.skipif(WINDOWS, reason="the archive is a tar")
def test_files_carry_their_archives_times_however_they_came(box):
    member = special("top/include/dated.h", mtime=1_600_000_000, mode=0o644)
    box.mirror.add("12.8.1", "libcufft", lzma.compress(make_tar({"dated": member})))
    request = ["12.8.1", "-c", "cufft"]
    box.run("bundle", *request, "-o", "b")
    trees = [box.install(*request), box.install(*request, "--prefix", "p"), box.install("--from", "b", "--prefix", "q")]
    assert [(tree / "include/dated.h").stat().st_mtime for tree in trees] == [1_600_000_000] * 3
