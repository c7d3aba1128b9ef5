"""Cold installs."""

import json
import os
import resource
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .manifest import archive_entry
from .peers import conda_create, served_mirror, uv_install
from .servers import nginx, slow_link
from .timing import COMPILER, COMPILER_13, LARGE, MEDIUM, MIRROR, NVCC, Archive, Bench, Sample, Set
from .timing import archives_in, from_common
from .wheels import add_wheel

COMPILER_WHEELS = {
    "cuda_nvcc": "nvidia-cuda-nvcc",
    "cuda_cudart": "nvidia-cuda-runtime",
    "cuda_cccl": "nvidia-cuda-cccl",
    "cuda_crt": "nvidia-cuda-crt",
    "libnvvm": "nvidia-nvvm",
}
CUBLAS = Set("12.8.1 compiler, nvrtc, cublas", "12.8.1", [*NVCC, "cuda_nvrtc", "libcublas"])


def floor(archives: list[Archive], mirror: Path = MIRROR, cores: int = len(os.sched_getaffinity(0))) -> Sample:
    """The CPU time that xz 5.8 needs for the archives, spread over the cores as well as their blocks allow."""
    xz = from_common("conda_tools xz-only 'xz>=5.8'") / "bin/xz"

    def sample(_: Path) -> float:
        total, longest = 0.0, 0.0
        for path in (mirror / archive.path for archive in archives):
            totals = subprocess.check_output([xz, "--robot", "-l", path], text=True).splitlines()[-1]
            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
            subprocess.run([xz, "-t", "-T1", path], check=True)
            seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
            total, longest = total + seconds, max(longest, seconds / int(totals.split("\t")[2]))
        return max(longest, total / cores)

    return sample


def usual_script(archives: list[Archive], url: str, unpack: str = "tar -xJf a --strip-components=1") -> str:
    return "\n".join(
        f'curl -fsS -o a {url}/{one.path}; echo "{one.sha256}  a" | sha256sum -c; {unpack}; rm a' for one in archives
    )


def package_managers(bench: Bench, chosen: Set, url: str) -> dict[str, Sample]:
    versions = chosen.versions()
    # conda's nvcc packages hold these two.
    packages = {name: version for name, version in versions.items() if name not in ("cuda_crt", "libnvvm")}
    create = conda_create(bench, packages, url, cuda=chosen.release.partition(".")[0])
    peers = {"micromamba": bench.once(f"MAMBA_ROOT_PREFIX=$PWD/mamba {create}")}
    if chosen is COMPILER_13:  # Before CUDA 13 no wheel holds nvcc.
        wheels = [add_wheel(MIRROR, COMPILER_WHEELS[name], version) for name, version in versions.items()]
        peers["uv"] = bench.once(uv_install(bench, wheels, url))
    return peers


def cold(bench: Bench) -> None:
    targets = {
        COMPILER.name: {"floor": 1.1},
        MEDIUM.name: {"floor": 1.15, "script": 1 / 2.5},
        COMPILER_13.name: {"floor": 1.3, "script": 1 / 2.5},
        LARGE.name: {"floor": 1.15},
        CUBLAS.name: {"floor": 0.85},
    }
    with nginx(served_mirror(bench), bench.scratch) as url:
        for chosen in bench.sets(COMPILER, MEDIUM, COMPILER_13, LARGE, CUBLAS):
            peers = {"floor": floor(chosen.archives())} | package_managers(bench, chosen, url)
            if "libcublas" not in chosen.components:
                peers["script"] = bench.once(usual_script(chosen.archives(), url))
            bench.compare(f"cold: {chosen.name}", bench.once(chosen.install(url)), peers, targets[chosen.name])
    bench.memory_row("cold")


def link(bench: Bench) -> None:
    rate = 50e6
    with slow_link(MIRROR, rate) as url:
        for chosen in bench.sets(COMPILER, MEDIUM, COMPILER_13, LARGE):
            times = bench.medians(ours=bench.once(chosen.install(url)), floor=floor(chosen.archives()))
            transfer = sum(archive.size for archive in chosen.archives()) / rate
            limit, seconds = max(("floor", times["floor"]), ("transfer", transfer), key=lambda pair: pair[1])
            bench.row(f"50 MB/s: {chosen.name}", times["ours"], limit, seconds, 1.15)


def make_zips(bench: Bench, mirror: Path) -> None:
    """The shared libraries and programs of the large set, 1.4 GB of them, in Windows' layout."""
    bench.shell(LARGE.install(MIRROR).replace("--static", "--source redist"))

    def pack(stored: Path) -> tuple[str, object]:
        name = stored.name.split("-")[1]
        path = mirror / "cuda/redist" / f"{name}.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in (stored / "files").rglob("*"):
                place = f"bin/{file.name}.dll" if ".so." in file.name else file.relative_to(stored / "files")
                if file.is_file():
                    archive.write(file, f"{name}/{place}")
        return name, {"version": "1", "windows-x86_64": archive_entry(path.parent, path.name)}

    (mirror / "cuda/redist").mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        manifest = dict(pool.map(pack, (bench.scratch / "home/store").glob("*-*")))
    (mirror / "cuda/redist/redistrib_12.8.1.json").write_text(json.dumps(manifest))


def zips(bench: Bench) -> None:
    mirror = MIRROR.with_name("bench-zips")
    manifest = mirror / "cuda/redist/redistrib_12.8.1.json"
    if not manifest.exists():
        make_zips(bench, mirror)
    archives = archives_in(json.loads(manifest.read_text()), LARGE.components)
    with nginx(mirror, bench.scratch) as url:
        ours = bench.once(f"{LARGE.install(url)} --platform windows --prefix cuda")
        theirs = bench.once(usual_script(archives, url, "unzip -q a"))
        bench.compare("Windows layout from zips", ours, {"script": theirs}, {"script": 1 / 3})
