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
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CUDAUP = ROOT / "build/cudaup"


def from_common(script: str) -> Path:
    command = f"source {shlex.quote(str(ROOT / 'scripts/common.sh'))}; {script}"
    return Path(subprocess.check_output(["bash", "-c", command], text=True).strip())


MIRROR = from_common('echo "$cache/bench-mirror"')


@dataclass
class Set:
    """Components of one release, with all that they need."""

    name: str
    release: str
    components: list[str]

    def entries(self) -> list[dict[str, Any]]:
        subprocess.run([ROOT / "scripts/make-mirror", MIRROR, self.release, *self.components], check=True)
        manifest = json.loads((MIRROR / f"cuda/redist/redistrib_{self.release}.json").read_text())
        return [manifest[name] for name in self.components]

    def archives(self) -> list[dict[str, str]]:
        return [entry["linux-x86_64"] for entry in self.entries()]

    def request(self) -> str:
        return f"{self.release} -c {','.join(self.components)}"


NVCC = ["cuda_nvcc", "cuda_cudart", "cuda_cccl"]
COMPILER = Set("12.8.1 compiler", "12.8.1", NVCC)
MEDIUM = Set("+ nvrtc, curand", "12.8.1", [*NVCC, "cuda_nvrtc", "libcurand"])
LARGE = Set("+ nvrtc, curand, cublas", "12.8.1", [*MEDIUM.components, "libcublas"])
COMPILER_13 = Set("13.0.2 compiler", "13.0.2", [*NVCC, "cuda_crt", "libnvvm"])

# Is given an empty folder, and gives the seconds that it took.
Sample = Callable[[Path], float]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


@dataclass
class Bench:
    scratch: Path
    runs: int
    only: str
    peak_megabytes: float = 0

    def sets(self, *sets: Set) -> Iterator[Set]:
        return (one for one in sets if re.search(self.only, one.name))

    def environment(self, folder: Path) -> dict[str, str]:
        return {
            "PATH": f"{CUDAUP.parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(folder),
            "CUDAUP_HOME": f"{folder}/home",
        }

    def shell(self, script: str, folder: Path | None = None) -> float:
        folder = folder or self.scratch
        start = time.perf_counter()
        process = subprocess.Popen(
            ["bash", "-ec", script], cwd=folder, env=self.environment(folder), stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"this failed: {script}")
        if script.startswith("cudaup"):
            self.peak_megabytes = max(self.peak_megabytes, usage.ru_maxrss * 1024 / 1e6)
        return seconds

    def once(self, script: str, before: str = "") -> Sample:
        """A script in the empty folder, with the disk at rest."""

        def sample(folder: Path) -> float:
            self.shell(f"{before}\nsync", folder)
            return self.shell(script, folder)

        return sample

    def repeated(self, command: str, times: int = 30) -> Sample:
        """A short command in the scratch folder, with no shell around it."""

        def sample(_: Path) -> float:
            words, env = shlex.split(command), self.environment(self.scratch)
            words[0] = str(CUDAUP) if words[0] == "cudaup" else words[0]
            start = time.perf_counter()
            for _time in range(times):
                subprocess.run(words, cwd=self.scratch, env=env, stdout=subprocess.DEVNULL, check=True)
            return (time.perf_counter() - start) / times

        return sample

    def medians(self, **samples: Sample) -> dict[str, float]:
        results: dict[str, list[float]] = {name: [] for name in samples}
        for _ in range(self.runs):
            for name, sample in samples.items():
                with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                    results[name].append(sample(Path(folder)))
        return {name: statistics.median(values) for name, values in results.items()}

    def row(self, case: str, ours: float, peer: str, theirs: float, target: float | None = None) -> None:
        verdict = "" if target is None else f"{target:.2f}: {'met' if ours <= target * theirs else 'missed'}"
        print(
            f"| {case} | {duration(ours)} | {peer} | {duration(theirs)} | {ours / theirs:.2f} | {verdict} |", flush=True
        )

    def compare(self, case: str, ours: Sample, peer: str, theirs: Sample, target: float | None = None) -> None:
        times = self.medians(ours=ours, theirs=theirs)
        self.row(case, times["ours"], peer, times["theirs"], target)

    def memory_row(self, case: str) -> None:
        peak, self.peak_megabytes = self.peak_megabytes, 0
        print(
            f"| {case}: peak memory | {peak:.0f} MB | limit | 200 MB | {peak / 200:.2f} | 1.00: {'met' if peak <= 200 else 'missed'} |"
        )
