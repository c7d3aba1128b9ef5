"""Interleaved timing, and the mirror that it is done on."""

import json
import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

ROOT = Path(__file__).resolve().parents[2]
CUDAUP = ROOT / "build/cudaup"
QUIET = subprocess.DEVNULL
# As root no two toolkits share a file, so each is timed. A user namespace makes either of whoever runs the benchmark.
USERS = {"a user": "unshare --map-user=1000", "root": "unshare --map-root-user"}


def from_common(script: str) -> Path:
    command = f"source {shlex.quote(str(ROOT / 'scripts/common.sh'))}; {script}"
    return Path(subprocess.check_output(["bash", "-c", command], text=True).strip())


MIRROR = from_common('echo "$cache/bench-mirror"')


class Archive(NamedTuple):
    path: str  # below the mirror's root
    sha256: str
    size: int


def archives_in(manifest: dict[str, Any], names: list[str], product: str = "cuda") -> list[Archive]:
    """Each component's one archive, whichever platform and variant it is for."""

    def find(node: dict[str, Any]) -> Archive:
        if "sha256" in node:
            return Archive(f"{product}/redist/{node['relative_path']}", node["sha256"], int(node["size"]))
        return find(next(value for value in node.values() if isinstance(value, dict)))

    return [find(manifest[name]) for name in names]


@dataclass
class Set:
    """Components of one release, with all that they need."""

    name: str
    release: str
    components: list[str]
    product: str = "cuda"

    def manifest(self) -> dict[str, Any]:
        """Adds the set to the mirror first, where that lacks it."""
        command = [str(ROOT / "scripts/make-mirror"), str(MIRROR), self.release, *self.components]
        subprocess.run([*command, "--product", self.product], check=True)
        path = MIRROR / self.product / f"redist/redistrib_{self.release}.json"
        manifest: dict[str, Any] = json.loads(path.read_text())
        return manifest

    def archives(self) -> list[Archive]:
        return archives_in(self.manifest(), self.components, self.product)

    def versions(self) -> dict[str, str]:
        manifest = self.manifest()
        return {name: manifest[name]["version"] for name in self.components}

    def request(self) -> str:
        self.manifest()
        return f"{self.release} -c {','.join(self.components)} --static"

    def install(self, mirror: str | Path) -> str:
        return f"cudaup install {self.request()} -q --mirror {mirror}"


NVCC = ["cuda_nvcc", "cuda_cudart", "cuda_cccl"]
COMPILER = Set("12.8.1 compiler", "12.8.1", NVCC)
MEDIUM = Set("12.8.1 medium", "12.8.1", [*NVCC, "cuda_nvrtc", "libcurand"])
LARGE = Set("12.8.1 large", "12.8.1", [*MEDIUM.components, "libcublas"])
COMPILER_13 = Set("13.0.2 compiler", "13.0.2", [*NVCC, "cuda_crt", "libnvvm"])

# Is given an empty folder, and gives the seconds that it took.
Sample = Callable[[Path], float]


class Named(Protocol):
    name: str


Chosen = TypeVar("Chosen", bound=Named)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


@dataclass
class Bench:
    scratch: Path
    runs: int
    only: str
    peak_megabytes: float = 0

    def wants(self, name: str) -> bool:
        return bool(re.search(self.only, name))

    def sets(self, *sets: Chosen) -> Iterator[Chosen]:
        return (one for one in sets if self.wants(one.name))

    def environment(self, folder: Path) -> dict[str, str]:
        return {
            "PATH": f"{CUDAUP.parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(folder),
            "CUDAUP_HOME": f"{folder}/home",
        }

    def shell(self, script: str, folder: Path | None = None) -> float:
        folder = folder or self.scratch
        start = time.perf_counter()
        process = subprocess.Popen(["bash", "-ec", script], cwd=folder, env=self.environment(folder), stdout=QUIET)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"this failed: {script}")
        if script.startswith("cudaup "):
            self.peak_megabytes = max(self.peak_megabytes, usage.ru_maxrss * 1024 / 1e6)
        return seconds

    def once(self, script: str, before: str = "") -> Sample:
        """A script in the empty folder, with the disk at rest."""

        def sample(folder: Path) -> float:
            self.shell(f":\n{before}\nsync", folder)
            return self.shell(script, folder)

        return sample

    def repeated(self, command: str, times: int = 30) -> Sample:
        """A short command in the scratch folder, with no shell around it."""

        def sample(_: Path) -> float:
            words, env = shlex.split(command), self.environment(self.scratch)
            words[0] = str(CUDAUP) if words[0] == "cudaup" else words[0]
            start = time.perf_counter()
            for _time in range(times):
                subprocess.run(words, cwd=self.scratch, env=env, stdout=QUIET, stderr=QUIET, check=True)
            return (time.perf_counter() - start) / times

        return sample

    def medians(self, **samples: Sample) -> dict[str, float]:
        results: dict[str, list[float]] = {name: [] for name in samples}
        for _ in range(self.runs):
            for name, sample in samples.items():
                with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                    results[name].append(sample(Path(folder)))
                    # Side by side, as a disk that discards freed blocks makes each deletion wait.
                    self.shell("find . -type f -print0 | xargs -0r -P 16 -n 100 rm -f", Path(folder))
        return {name: statistics.median(values) for name, values in results.items()}

    def warm(self, *samples: Sample) -> None:
        for sample in samples:
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                sample(Path(folder))

    def row(self, case: str, ours: float, peer: str, theirs: float, target: float | None = None) -> None:
        verdict = "" if target is None else f"{target:.2f}: {'met' if ours <= target * theirs else 'missed'}"
        print(
            f"| {case} | {duration(ours)} | {peer} | {duration(theirs)} | {ours / theirs:.2f} | {verdict} |", flush=True
        )

    def compare(
        self, case: str, ours: Sample, peers: dict[str, Sample], targets: dict[str, float] | None = None
    ) -> None:
        times = self.medians(cudaup=ours, **peers)
        for peer in peers:
            self.row(case, times["cudaup"], peer, times[peer], (targets or {}).get(peer))

    def size_row(self, case: str, megabytes: float, limit: int) -> None:
        verdict = "met" if megabytes <= limit else "missed"
        print(
            f"| {case} | {megabytes:.0f} MB | limit | {limit} MB | {megabytes / limit:.2f} | 1.00: {verdict} |",
            flush=True,
        )

    def memory_row(self, case: str) -> None:
        peak, self.peak_megabytes = self.peak_megabytes, 0
        self.size_row(f"{case}: peak memory", peak, 200)
