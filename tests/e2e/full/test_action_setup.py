"""How the action's scripts come by cudaup."""

import shutil
import subprocess
from pathlib import Path

import pytest
from rig import server as faults
from rig.box import BINARY, CACHE, ROOT, tool

COMMIT = "0123456789abcdef0123456789abcdef01234567"
FIND = {
    "sh": ["sh action/setup.sh find"],
    "powershell": ["& ./action/setup.ps1 find; exit $LASTEXITCODE", ("pwsh", "-NoProfile", "-Command")],
}
PROGRAMS = {"sh": "cudaup", "powershell": "cudaup.exe"}


@pytest.fixture
def released(box, runner):
    """The action's tree in the current folder, and a release of its source."""
    for name in ("action", "cmake", "manifests", "platforms", "src", "scripts"):
        shutil.copytree(ROOT / name, box.cwd / name)
    for name in ("CMakeLists.txt", "CMakePresets.json", "pyproject.toml", "vcpkg.json", "install.sh", "install.ps1"):
        shutil.copy(ROOT / name, box.cwd)
    digest = box.shell("sh action/setup.sh digest").stdout
    for name in ("cudaup-linux-x86_64", "cudaup-windows-x86_64.exe"):
        (box.mirror.root / name).write_text(f"released from {digest}")
    box.shell(f"cd {box.mirror.root}; sha256sum cudaup-* >SHA256SUMS")
    box.env |= {"CUDAUP_RELEASE_URL": box.server.url, "POWERSHELL_TELEMETRY_OPTOUT": 1, "ACTION_REF": COMMIT}
    return box


def test_the_built_program_knows_its_source():
    assert subprocess.check_output(["sh", ROOT / "action/setup.sh", "digest"]).strip() in BINARY.read_bytes()


@pytest.mark.parametrize("shell", FIND)
def test_a_commit_takes_the_released_program_only_while_its_source_is_the_releases(released, runner, shell):
    program = released.folder / "cudaup/bin" / PROGRAMS[shell]
    released.shell(*FIND[shell])
    released.server.requests.clear()
    released.write("README.md", "no part of the program")
    released.shell(*FIND[shell])
    assert "released" in program.read_text() and "source-key" not in runner("GITHUB_OUTPUT")
    assert not released.server.requests
    released.write("src/new.cpp", "")
    released.shell(*FIND[shell])
    assert "source-key=cudaup-program-" in runner("GITHUB_OUTPUT") and not program.exists()


@pytest.mark.parametrize("shell", FIND)
def test_a_swapped_program_fails_the_job_and_a_local_one_is_taken(released, shell):
    for path in released.mirror.root.glob("cudaup-*"):
        path.write_text("swapped")
    released.shell(*FIND[shell], code=5)
    released.shell(*FIND[shell], env={"CUDAUP_PATH": released.write("a $b.exe", "local")})
    assert (released.folder / "cudaup/bin" / PROGRAMS[shell]).read_text() == "local"


def test_a_container_with_no_downloader_uses_the_runners_node_for_glibc(released, runner):
    needed = "sh dirname find sort tr xargs sha256sum cut mkdir grep sed uname mktemp rm chmod mv"
    for name in needed.split():
        (released.bin / name).symlink_to(tool(name))
    externals = released.folder / "runner/externals"
    for name in ("node24", "node24_alpine"):
        (externals / name / "bin").mkdir(parents=True)
    (externals / "node24/bin/node").symlink_to(tool("node"))
    shutil.copy(released.program("musl", "exit 127"), externals / "node24_alpine/bin/node")
    (temp := released.folder / "runner/_work/_temp").mkdir(parents=True)
    released.server.fail("linux", faults.status(503))
    released.shell(*FIND["sh"], env={"PATH": released.bin, "RUNNER_TEMP": temp})
    assert "released" in (temp / "cudaup/bin/cudaup").read_text()


def test_enterprise_server_takes_the_release_from_github_com(released):
    released.program("curl", 'echo "$*" >>asked; exit 22')
    env = {"CUDAUP_RELEASE_URL": None, "GITHUB_SERVER_URL": "https://git.example", "ACTION_REPOSITORY": "copy/cudaup"}
    released.shell("mkdir docs examples; touch README.md; scripts/set-repository makers/cudaup")
    released.shell(*FIND["sh"], env=env)
    assert " https://github.com/makers/cudaup/releases/download/v" in (released.cwd / "asked").read_text()


def test_an_unreleased_ref_is_built_from_source(box, runner):
    env = {"PATH": f"/usr/bin:/bin:{Path(tool('micromamba')).parent}", "CUDAUP_DEV_CACHE": CACHE}
    box.shell(
        f"git clone -q file://{ROOT} clone; sh clone/action/setup.sh find", env={"CUDAUP_RELEASE_URL": box.server.url}
    )
    assert "source-key=cudaup-program-" in runner("GITHUB_OUTPUT")
    program = Path(runner("GITHUB_PATH").strip()) / "cudaup"
    box.shell(f"sh clone/action/setup.sh build; rm -rf clone; {program} install 13", env=env)


def test_macos_is_skipped_before_anything_is_fetched_and_only_when_asked(box, runner):
    box.env |= {"RUNNER_OS": "macOS", "ACTION_REF": "v1", "CUDAUP_RELEASE_URL": box.server.url}
    assert "if-unsupported: skip" in box.shell(f"sh {ROOT}/action/setup.sh find", code=3).stdout
    box.shell(f"sh {ROOT}/action/setup.sh find", env={"IF_UNSUPPORTED": "skip"})
    assert runner("GITHUB_OUTPUT") == "skipped=true\n" and not box.server.requests
