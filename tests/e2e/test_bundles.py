"""Bundles, mirrors and the bill of materials."""

import hashlib
import os
import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import server as faults
from rig.box import LIB, NVCC, WINDOWS, snapshot, tool
from rig.releases import PLATFORMS, noise
from rig.server import nginx

REQUEST = ["12.8", "-c", "compiler,nvrtc"]


@pytest.fixture
def bundle(box):
    large = {f"{LIB}/large": noise(9_000_001), f"{LIB}/exact": bytes(4 << 20), f"{LIB}/empty": ""}
    box.mirror.add("12.8.1", "cuda_nvrtc", large | {f"include/{i}.h": bytes([i]) * 900_000 for i in range(6)})
    box.run("bundle", *REQUEST, "-o", box.mirror.root / "cuda.tar.zst", env={"CUDAUP_HOME": box.folder / "maker"})
    return box.mirror.root / "cuda.tar.zst"


def test_a_restore_equals_an_install(box, bundle):
    expected = snapshot(box.install(*REQUEST, "--prefix", "installed"))
    digest = hashlib.sha256(bundle.read_bytes()).hexdigest()
    box.server.fail("cuda.tar.zst", faults.cut(5), faults.cut(3_000_000))
    url = f"{box.server.url}/cuda.tar.zst"
    assert snapshot(box.install("--from", url, "--sha256", digest.upper(), "--prefix", "restored")) == expected
    managed = box.install("--from", bundle)
    assert box.install(*REQUEST, "--offline") == box.install("--from", bundle) == managed
    assert box.install("12.8", "-c", "cublas") == managed
    box.run("verify")


@pytest.mark.skipif(WINDOWS, reason="compares modes")
def test_plain_tar_reads_a_bundle(box, bundle):
    (box.cwd / "plain").mkdir()
    subprocess.run(["tar", "-I", tool("zstd"), "-xpf", bundle, "-C", box.cwd / "plain"], check=True)
    assert snapshot(box.cwd / "plain") == snapshot(box.install("--from", bundle, "--prefix", "restored"))


def test_a_bundle_is_reproducible_and_holds_only_the_request(box, bundle):
    box.install("12.8", "-c", "cublas")
    printed = box.run("bundle", *REQUEST, "-o", "again.tar.zst").stdout
    assert (box.cwd / "again.tar.zst").read_bytes() == bundle.read_bytes()
    assert printed.split()[0] == hashlib.sha256(bundle.read_bytes()).hexdigest()
    assert os.listdir(box.cwd) == ["again.tar.zst"]


def test_a_damaged_bundle_exits_5_and_leaves_nothing(box, bundle):
    whole, chance = bundle.read_bytes(), random.Random(5)
    places = [0, 5, 40, len(whole) - 1, *(chance.randrange(len(whole)) for _ in range(4))]
    damaged = [whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :] for at in places]
    for data in [*damaged, b"", whole[:100], whole[:-1], whole + b"x"]:
        box.write("../bad.tar.zst", data)
        assert "damaged" in box.refuse(5, "install", "--from", "../bad.tar.zst", "--prefix", "cuda")
        assert os.listdir(box.cwd) == []
    assert "SHA-256" in box.refuse(5, "install", "--from", bundle, "--sha256", "0" * 64)
    assert "holds CUDA 12.8.1" in box.refuse(3, "install", "13", "--from", bundle)
    assert box.installed() == []


def test_a_changed_toolkit_is_not_bundled(box):
    (box.install("12.8", "--prefix", "cuda") / NVCC).write_text("changed")
    box.refuse(5, "bundle", "--prefix", "cuda", "-o", "b.tar.zst")
    assert os.listdir(box.cwd) == ["cuda"]


def test_a_mirror_is_incremental_verified_and_serves_as_a_folder(box):
    box.mirror.cudnn("9.10.2")
    assert box.json("mirror", "copy", "12.8.0", "13")["present"] == 0
    box.server.requests.clear()
    assert box.json("mirror", "copy", "12.8.0", "13")["copied"] == 0 and not box.server.asked("archive")
    archive = next((box.cwd / "copy").rglob("cuda_nvcc-*12.8.0*"))
    archive.write_bytes(archive.read_bytes()[::-1])
    assert box.json("mirror", "copy", "12.8.0", "-c", "nvcc,cudnn")["copied"] == 4
    box.server.close()
    assert box.json("install", "12", "-c", "compiler,cudnn", "--mirror", "copy", "--offline")["release"] == "12.8.0"
    assert "no archive of cublas" in box.refuse(3, "install", "13", "-c", "cublas", "--mirror", "copy")


def test_a_mirror_of_a_lock_serves_that_lock_on_each_platform(bare):
    bare.mirror.release("12.8.1", PLATFORMS)
    bare.run("lock", "12.8", "-c", "nvrtc")
    assert bare.json("mirror", "copy")["copied"] == 3
    shutil.rmtree(bare.mirror.root)
    for platform in PLATFORMS:
        bare.install("--locked", "--platform", platform, "--prefix", platform, "--mirror", "copy")


@pytest.mark.native
def test_fifty_clients_install_from_nginx_while_the_mirror_grows(box):
    tool("nginx")
    box.run("mirror", "copy", "12.8.0")
    with nginx(box.cwd / "copy", box.folder) as url, ThreadPoolExecutor(51) as pool:
        work = [["install", "latest", "--mirror", url, "--prefix", f"client-{i}"] for i in range(50)]
        work.insert(10, ["mirror", "copy", "12.8.1", "13"])
        list(pool.map(lambda command: box.run(*command), work))
        assert box.json("resolve", "latest", "--upgrade", "--mirror", url)["release"] == "13.0.2"
    assert len(list(box.cwd.glob("client-*/bin/nvcc"))) == 50


def test_the_bill_of_materials_has_each_archive(box):
    plan = box.json("install", "12.8")
    bom = box.json("list", "12.8", "--format", "cyclonedx")
    assert (bom["bomFormat"], bom["metadata"]["component"]["version"]) == ("CycloneDX", "12.8.1")
    for ours, listed in zip(plan["components"], bom["components"], strict=True):
        assert (listed["name"], listed["version"], listed["hashes"][0]["content"]) == (
            ours["name"],
            ours["version"],
            ours["sha256"],
        )
        assert listed["externalReferences"][0]["url"].endswith(ours["url"].removeprefix(box.server.url))
        assert listed["licenses"] == [{"license": {"name": "CUDA Toolkit"}}]
