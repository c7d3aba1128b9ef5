"""The slow tier: NVIDIA's real binaries, from the mirror that scripts/test --full makes."""

import shutil
import subprocess

import pytest
from rig.box import CACHE, ROOT, missing, tool

MIRROR = CACHE / "test-mirror"


@pytest.fixture
def real(bare, tmp_path_factory):
    """A box with the samples, stale CUDA variables, and a home that the tests share."""
    if not (MIRROR / "cuda/redist/redistrib_13.0.2.json").exists():
        missing("there is no mirror of real binaries; scripts/test --full makes one where micromamba is installed")
    bare.server.root = MIRROR
    shutil.copytree(ROOT / "tests/e2e/samples", bare.cwd, dirs_exist_ok=True)
    shutil.copy(ROOT / "examples/container/saxpy.cu", bare.cwd)
    bare.env |= {name: "/stale" for name in ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDACXX")}
    bare.env["CUDAUP_HOME"] = tmp_path_factory.getbasetemp().parent / "real-home"
    yield bare
    shutil.rmtree(bare.folder, ignore_errors=True)


@pytest.fixture(scope="session")
def node_modules():
    """GitHub's cache client and CycloneDX's validator."""
    folder = CACHE / "npm"
    packages = [
        "@actions/cache@6",
        "@actions/core@3",
        "@cyclonedx/cyclonedx-library@8",
        "ajv@8",
        "ajv-formats@3",
        "ajv-formats-draft2019",
    ]
    folder.mkdir(exist_ok=True)
    install = 'test -e done || { "$@" && touch done; }'
    npm = [shutil.which("npm") or tool("npm"), "install", "--silent", "--ignore-scripts", "--prefix", ".", *packages]
    subprocess.run(["flock", "lock", "sh", "-c", install, "-", *npm], cwd=folder, check=True)
    return folder / "node_modules"
