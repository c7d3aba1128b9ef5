"""Inputs that nothing was tuned to."""

import hashlib
import io
import json
import lzma
import tarfile
from pathlib import Path

from .bench_install import floor, install, usual_script
from .servers import nginx, slow_link
from .timing import COMPILER, MEDIUM, MIRROR, Bench


def publish(mirror: Path, release: str, count: int) -> list[dict[str, str]]:
    """A release whose one component is that many small files."""
    path = mirror / f"cuda/redist/{release}.tar.xz"
    path.parent.mkdir(parents=True, exist_ok=True)
    with lzma.open(path, "wb", preset=0) as xz, tarfile.open(fileobj=xz, mode="w|") as tar:
        for number in range(count):
            text = f"// header {number} of {release}\n".encode() * 20
            member = tarfile.TarInfo(f"top/include/{number // 100}/{number}.h")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text))
    data = path.read_bytes()
    archive = {"relative_path": path.name, "sha256": hashlib.sha256(data).hexdigest(), "size": str(len(data))}
    manifest = {"cuda_nvrtc": {"version": release, "linux-x86_64": archive}}
    path.with_name(f"redistrib_{release}.json").write_text(json.dumps(manifest))
    return [archive]


def many_files(bench: Bench, mirror: Path, url: str) -> None:
    for release, count in (("12.1.0", 10_000), ("12.2.0", 100_000)):
        script = usual_script(publish(mirror, release, count), url) + "; sync"
        ours = f"cudaup install {release} -c nvrtc -q --mirror {url}"
        bench.compare(f"{count:,} small files", bench.once(ours), "script, then sync", bench.once(script))
    bench.memory_row("100,000 small files")
    bench.shell(f"{ours}; cp -a home/toolkits copy; sync")
    bench.row(
        "verify them, once",
        bench.shell("cudaup verify"),
        "cat",
        bench.shell("find home/toolkits -type f -exec cat {} +"),
    )
    bench.row(
        "remove and gc them, once", bench.shell("cudaup remove --all -q; cudaup gc"), "rm -r", bench.shell("rm -r copy")
    )


def many_toolkits(bench: Bench, mirror: Path) -> None:
    def add(update: int) -> None:
        publish(mirror, f"12.4.{update}", 10)
        bench.shell(f"cudaup install 12.4.{update} -c nvrtc -q --mirror {mirror}")

    commands = {name: bench.repeated(f"cudaup {name}") for name in ("env 12", "list")}
    add(0)
    few = bench.medians(**commands)
    for update in range(1, 50):
        add(update)
    for name, seconds in bench.medians(**commands).items():
        bench.row(f"{name}, among 50 toolkits", seconds, "with one", few[name])


def wide(bench: Bench) -> None:
    mirror = bench.scratch / "mirror"
    with nginx(mirror, bench.scratch) as url:
        many_files(bench, mirror, url)
    many_toolkits(bench, mirror)
    with nginx(MIRROR, bench.scratch) as url:
        bench.compare(
            f"one core: {COMPILER.name}",
            bench.once(f"taskset -c 0 {install(COMPILER, url)}"),
            "floor",
            floor(COMPILER, 1),
        )
        copy = "; ".join(f"curl -fsSO {url}/cuda/redist/{one['relative_path']}" for one in MEDIUM.archives()) + "; sync"
        ours = bench.once(f"cudaup mirror copy {MEDIUM.request()} -q --mirror {url}")
        bench.compare(f"mirror: {MEDIUM.name}", ours, "curl, then sync", bench.once(copy))
    with slow_link(MIRROR, 10e6, per_connection=True, latency=0.08) as url:
        alone = max(int(archive["size"]) for archive in COMPILER.archives()) / 10e6
        bench.compare(
            f"80 ms, 10 MB/s a connection: {COMPILER.name}",
            bench.once(install(COMPILER, url)),
            "one connection",
            lambda _: alone,
        )
