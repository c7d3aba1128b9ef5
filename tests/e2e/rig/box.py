"""A user of cudaup, with a home and a mirror of their own and nothing of this machine's CUDA."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from .releases import Mirror
from .server import Server

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("CUDAUP_BINARY", ROOT / "build/cudaup")).resolve()
EMULATOR = shlex.split(os.environ.get("CUDAUP_EMULATOR", ""))
WINDOWS = BINARY.suffix == ".exe"
PLATFORM = os.environ.get("CUDAUP_TEST_PLATFORM", "windows-x86_64" if WINDOWS else "linux-x86_64")
LIB = "lib/x64" if WINDOWS else "lib64"
NVCC = "bin/nvcc.exe" if WINDOWS else "bin/nvcc"
REDIST = ROOT.parent / "shared/redist"
CACHE = Path(os.environ.get("cache", Path.home() / ".cache/cudaup-dev"))
KEPT = ("WINE", "QEMU", "ASAN", "UBSAN", "TSAN", "SYSTEMROOT")

needs_redist = pytest.mark.skipif(not REDIST.is_dir(), reason="NVIDIA's manifests are not beside the checkout")


def missing(reason):
    """For what scripts/test should have provided."""
    (pytest.fail if os.environ.get("CUDAUP_STRICT") else pytest.skip)(reason)


def tool(name):
    """The program's path."""
    folders = [*CACHE.glob("conda/tools/bin"), "/usr/bin", "/usr/sbin", "/bin", "/sbin", os.environ["PATH"]]
    return shutil.which(name, path=os.pathsep.join(map(str, folders))) or missing(f"{name} is not installed")


def tools_from(kind, name, packages):
    script = (
        f'source {shlex.quote(str(ROOT))}/scripts/common.sh; exec 9>"$cache/{kind}.lock"; flock 9; {kind}_tools "$@"'
    )
    return Path(subprocess.check_output(["bash", "-c", script, "-", name, *packages], text=True).strip())


def conda_tools(name, *packages):
    """A prefix with these packages of conda-forge's."""
    tool("micromamba")
    return tools_from("conda", name, packages)


def python_tools(name, *packages):
    """A virtual environment with these packages."""
    return tools_from("python", name, packages)


def local(path):
    """A path that the program printed, as this process can open it."""
    return Path(path[2:].replace("\\", "/") if WINDOWS and EMULATOR else path)


def gpu(driver, name, capability):
    """What the stand-in driver is to answer."""
    return {"DRIVER": driver, "GPU": name, "CAPABILITY": capability}


def snapshot(root, times=False):
    """Everything that makes two trees differ."""

    def describe(path):
        status = path.lstat()
        content = os.readlink(path) if path.is_symlink() else path.is_file() and hashlib.md5(path.read_bytes()).digest()
        # Wine cannot delete one name of a read-only file without making the others writable.
        return content, not WINDOWS and status.st_mode, times and status.st_mtime_ns

    return {path.relative_to(root).as_posix(): describe(path) for path in root.rglob("*")}


class Box:
    def __init__(self, folder):
        self.folder, self.home, self.cwd, self.bin = folder, folder / "home", folder / "project", folder / "bin"
        self.mirror = Mirror(folder / "mirror", PLATFORM)
        for path in (self.cwd, self.bin, self.mirror.root):
            path.mkdir()
        self.server = Server(self.mirror.root)
        self.env = {name: value for name, value in os.environ.items() if name.startswith(KEPT)} | {
            "PATH": os.pathsep.join([str(self.bin), "/usr/bin", "/bin"]),
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "CUDAUP_HOME": str(self.home),
            "CUDAUP_MIRROR": self.server.url,
        }
        if not WINDOWS:
            (self.bin / "cudaup").symlink_to(BINARY)

    def environment(self, changes):
        return {name: str(value) for name, value in (self.env | (changes or {})).items() if value is not None}

    def start(self, *arguments, env=None, before=(), cwd=None, **options):
        command = [*before, *EMULATOR, BINARY, *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(
            command, cwd=cwd or self.cwd, env=self.environment(env), encoding="utf-8", errors="replace", **pipes
        )

    def run(self, *arguments, code=0, **options):
        """Runs cudaup and checks its exit code, unless that is None."""
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(timeout=300)
            finally:
                process.kill()
        assert code in (None, process.returncode), f"{arguments} exited {process.returncode}:\n{err}{out}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def refuse(self, code, *arguments, **options):
        """Runs a command that must fail, and gives its message."""
        message = self.run(*arguments, code=code, **options).stderr
        assert "error: " in message
        return message

    def install(self, *arguments, **options):
        return local(self.json("install", *arguments, **options)["prefix"])

    def installed(self):
        return [toolkit["name"] for toolkit in self.json("list")["toolkits"]]

    def shell(self, script, shell=("bash", "-euc"), env=None, code=0):
        command = [tool(shell[0]), *shell[1:], script]
        done = subprocess.run(
            command, cwd=self.cwd, env=self.environment(env), capture_output=True, text=True, timeout=600, input=""
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def write(self, name, text):
        path = self.cwd / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def program(self, name, script):
        path = self.bin / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def compiler(self, name, major):
        """A stand-in for g++, which notes each start in compiler.log."""
        macros = f"#define __GNUC__ {major}\\n#define __GNUC_MINOR__ 1\\n#define __GNUC_PATCHLEVEL__ 0\\n"
        return self.program(name, f"echo {name} >>'{self.folder}/compiler.log'; printf '{macros}'")

    def in_namespace(self, script, **options):
        """Runs a script with mounts of its own."""
        flags = "-m" if os.geteuid() == 0 else "-rm"
        if subprocess.run([tool("unshare"), flags, "true"], capture_output=True).returncode:
            pytest.skip("mount namespaces are not allowed here")
        return self.shell(script, ("unshare", flags, "bash", "-euc"), **options)
