"""Cold installs."""

import hashlib
import json
import os
import resource
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .servers import nginx, slow_link
from .timing import COMPILER, COMPILER_13, LARGE, MEDIUM, MIRROR, NVCC, Bench, Sample, Set, from_common

CUBLAS = Set("nvrtc + cublas", "12.8.1", [*NVCC, "cuda_nvrtc", "libcublas"])


def floor(chosen: Set, cores: int = len(os.sched_getaffinity(0))) -> Sample:
    """The CPU time that xz 5.8 needs for the archives, spread over the cores as well as their blocks allow."""
    xz = from_common("conda_tools xz-only 'xz>=5.8'") / "bin/xz"
    paths = [MIRROR / "cuda/redist" / archive["relative_path"] for archive in chosen.archives()]

    def sample(_: Path) -> float:
        total, longest = 0.0, 0.0
        for path in paths:
            blocks = int(
                subprocess.check_output([xz, "--robot", "-l", path], text=True).splitlines()[-1].split("\t")[2]
            )
            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
            subprocess.run([xz, "-t", "-T1", path], check=True)
            seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
            total, longest = total + seconds, max(longest, seconds / blocks)
        return max(longest, total / cores)

    return sample


def usual_script(archives: list[dict[str, str]], url: str, unpack: str = "tar -xJf a --strip-components=1") -> str:
    step = 'curl -fsS -o a {0}/cuda/redist/{relative_path}; echo "{sha256}  a" | sha256sum -c; {1}; rm a'
    return "\n".join(step.format(url, unpack, **archive) for archive in archives)


def install(chosen: Set, url: str) -> str:
    chosen.entries()
    return f"cudaup install {chosen.request()} -q --mirror {url}"


def cold(bench: Bench) -> None:
    targets = {COMPILER.name: 1.1, MEDIUM.name: 1.3, COMPILER_13.name: 1.3, LARGE.name: 1.15, CUBLAS.name: 0.85}
    with nginx(MIRROR, bench.scratch) as url:
        for chosen in bench.sets(COMPILER, MEDIUM, COMPILER_13, LARGE, CUBLAS):
            samples = {"ours": bench.once(install(chosen, url)), "floor": floor(chosen)}
            if "libcublas" not in chosen.components:
                samples["script"] = bench.once(usual_script(chosen.archives(), url))
            times = bench.medians(**samples)
            bench.row(f"cold: {chosen.name}", times["ours"], "floor", times["floor"], targets[chosen.name])
            if "script" in times:
                bench.row(
                    f"cold: {chosen.name}",
                    times["ours"],
                    "script",
                    times["script"],
                    None if chosen is COMPILER else 0.4,
                )
    bench.memory_row("cold")


def link(bench: Bench) -> None:
    rate = 50e6
    with slow_link(MIRROR, rate) as url:
        for chosen in bench.sets(COMPILER, MEDIUM, COMPILER_13, LARGE):
            times = bench.medians(ours=bench.once(install(chosen, url)), floor=floor(chosen))
            transfer = sum(int(archive["size"]) for archive in chosen.archives()) / rate
            limit, seconds = max(("floor", times["floor"]), ("transfer", transfer), key=lambda pair: pair[1])
            bench.row(f"50 MB/s: {chosen.name}", times["ours"], limit, seconds, 1.15)


def make_zips(bench: Bench, mirror: Path) -> None:
    """The shared libraries and programs of the large set, 1.4 GB of them, in Windows' layout."""
    bench.shell(f"cudaup install {LARGE.request()} --no-static -q --mirror {MIRROR}")

    def pack(stored: Path) -> tuple[str, object]:
        name = stored.name.split("-")[1]
        path = mirror / "cuda/redist" / f"{name}.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in (stored / "files").rglob("*"):
                place = f"bin/{file.name}.dll" if ".so." in file.name else file.relative_to(stored / "files")
                if file.is_file():
                    archive.write(file, f"{name}/{place}")
        data = path.read_bytes()
        entry = {"relative_path": path.name, "sha256": hashlib.sha256(data).hexdigest(), "size": str(len(data))}
        return name, {"version": "1", "windows-x86_64": entry}

    (mirror / "cuda/redist").mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        manifest = dict(pool.map(pack, (bench.scratch / "home/store").glob("*-*")))
    (mirror / "cuda/redist/redistrib_12.8.1.json").write_text(json.dumps(manifest))


def zips(bench: Bench) -> None:
    mirror = MIRROR.with_name("bench-zips")
    manifest = mirror / "cuda/redist/redistrib_12.8.1.json"
    if not manifest.exists():
        LARGE.entries()
        make_zips(bench, mirror)
    archives = [entry["windows-x86_64"] for entry in json.loads(manifest.read_text()).values()]
    with nginx(mirror, bench.scratch) as url:
        ours = bench.once(f"{install(LARGE, url)} --platform windows --prefix cuda")
        bench.compare(
            "Windows layout from zips",
            ours,
            "curl, sha256sum, unzip",
            bench.once(usual_script(archives, url, "unzip -q a")),
            1 / 3,
        )
