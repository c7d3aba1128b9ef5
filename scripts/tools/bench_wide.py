"""Inputs that nothing was tuned to, and the commands that look after a toolkit."""

import io
import json
import lzma
import tarfile
from pathlib import Path

from .bench_install import CUBLAS, floor, usual_script
from .manifest import archive_entry
from .servers import nginx, slow_link
from .timing import COMPILER, COMPILER_13, LARGE, MEDIUM, MIRROR, NVCC, ROOT, Archive, Bench, Sample, Set
from .timing import archives_in

OLDER = Set("12.4.1 compiler", "12.4.1", NVCC)
NEWER = Set("12.9.1 compiler", "12.9.1", NVCC)
NVRTC = Set("nvrtc", "12.8.1", ["cuda_nvrtc"])
CUDNN = Set("cuDNN 9.10.2", "9.10.2", ["cudnn"], "cudnn")


def cold_rows(bench: Bench, case: str, chosen: Set, url: str) -> None:
    peers = {"floor": floor(chosen.archives()), "script": bench.once(usual_script(chosen.archives(), url))}
    bench.compare(f"{case}: {chosen.name}", bench.once(chosen.install(url)), peers)


def untuned(bench: Bench) -> None:
    with nginx(MIRROR, bench.scratch) as url:
        for chosen in bench.sets(OLDER, NEWER):
            cold_rows(bench, "cold", chosen, url)
        for added in bench.sets(NVRTC, CUDNN):
            bench.shell((COMPILER if added is NVRTC else CUBLAS).install(MIRROR))
            ours = bench.once(
                f"cudaup install 12.8.1 -c {added.components[0]} --static -q --mirror {url}", "cp -al ../home ."
            )
            bench.compare(f"adding {added.name}", ours, {"floor": floor(added.archives())})
        for chosen in bench.sets(NEWER, COMPILER_13):
            ours = bench.once(f"taskset -c 0 {chosen.install(url)}")
            script = bench.once(f"taskset -cp 0 $$\n{usual_script(chosen.archives(), url)}")
            bench.compare(
                f"one core: {chosen.name}", ours, {"floor": floor(chosen.archives(), cores=1), "script": script}
            )
    bench.memory_row("untuned")


def far(bench: Bench) -> None:
    with slow_link(MIRROR, 5e6, per_connection=True, latency=0.08) as url:
        for chosen in bench.sets(NEWER, MEDIUM):
            alone = max(archive.size for archive in chosen.archives()) / 5e6
            peers = {"floor": floor(chosen.archives()), "a connection per archive": lambda _: alone}
            bench.compare(f"80 ms, 5 MB/s a connection: {chosen.name}", bench.once(chosen.install(url)), peers)


def upkeep_rows(bench: Bench, name: str, install: str, url: str) -> None:
    """Each command on the toolkit that `install` makes, beside the plain tools' way to the same end."""
    bench.shell(f"rm -rf home; {install}; cudaup bundle -q -o www/b.tar.zst")
    linked, tree = "cp -al ../home .", "home/toolkits/*"
    read = f"find {tree} -type f -exec cat {{}} +"
    cases = {
        "verify": ("cudaup verify", f"{linked}; {read}", "cat", read),
        "remove": ("cudaup remove --all -q", linked, "rm -r", f"rm -r {tree}"),
        "gc": ("cudaup gc", "mkdir home; cp -a ../home/store home", "rm -r", "rm -r home/store/*"),
        "bundle": (
            "cudaup bundle -q -o b",
            linked,
            "tar, zstd -T0",
            f"tar -c {tree} | zstd -qT0 >b; sha256sum b; sync b",
        ),
    }
    for case, (ours, before, peer, theirs) in cases.items():
        bench.compare(f"{case}: {name}", bench.once(ours, before), {peer: bench.once(theirs, before)})
    if "files" in name:
        ours_sample = bench.once(f"cudaup install --from {url}/b.tar.zst -q --prefix cuda")
        untar = bench.once(f"curl -fsS {url}/b.tar.zst | tar --zstd -x; sync")
        bench.compare(f"restore: {name}", ours_sample, {"tar --zstd -x, sync": untar})


def upkeep(bench: Bench) -> None:
    (bench.scratch / "www").mkdir()
    with nginx(MIRROR, bench.scratch) as url:
        for chosen in bench.sets(NEWER, LARGE):
            upkeep_rows(bench, chosen.name, chosen.install(MIRROR), url)
            ours = bench.once(f"cudaup mirror copy {chosen.request()} -q --mirror {url}")
            script = bench.once(usual_script(chosen.archives(), url, "sync a; ln a $RANDOM$RANDOM"))
            bench.compare(f"mirror: {chosen.name}", ours, {"curl, sha256sum, sync": script})
    nvcc = bench.repeated(f"cudaup run -- nvcc {ROOT}/src/app/doctor_kernel.cu", 1)
    bench.compare("doctor", bench.repeated("cudaup run -- cudaup doctor", 1), {"nvcc on its kernel": nvcc})
    bench.memory_row("upkeep")


def publish(mirror: Path, release: str, count: int) -> Archive:
    """A release whose one component is that many small files."""
    path = mirror / f"cuda/redist/{release}.tar.xz"
    path.parent.mkdir(parents=True, exist_ok=True)
    with lzma.open(path, "wb", preset=0) as xz, tarfile.open(fileobj=xz, mode="w|") as tar:
        for number in range(count):
            text = f"// header {number} of {release}\n".encode() * 20
            member = tarfile.TarInfo(f"top/include/{number // 100}/{number}.h")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text))
    manifest = {"cuda_nvrtc": {"version": release, "linux-x86_64": archive_entry(path.parent, path.name)}}
    path.with_name(f"redistrib_{release}.json").write_text(json.dumps(manifest))
    return archives_in(manifest, ["cuda_nvrtc"])[0]


def many_files(bench: Bench, mirror: Path) -> None:
    with nginx(mirror, bench.scratch) as url:
        for release, count in (("12.1.0", 10_000), ("12.2.0", 100_000)):
            name, install = f"{count:,} files", f"cudaup install {release} -c nvrtc -q --mirror {url}"
            if bench.wants(name):
                script = bench.once(usual_script([publish(mirror, release, count)], url) + "; sync")
                bench.compare(f"cold: {name}", bench.once(install), {"script, sync": script})
                upkeep_rows(bench, name, install, url)
                bench.memory_row(name)


def many_toolkits(bench: Bench, mirror: Path) -> None:
    def among(home: str, command: str) -> Sample:
        return bench.repeated(f"env CUDAUP_HOME={home} cudaup {command}")

    for update in range(50):
        publish(mirror, f"12.4.{update}", 10)
        for home in ["fifty", "one"] if update == 0 else ["fifty"]:
            bench.shell(f"CUDAUP_HOME={home} cudaup install 12.4.{update} -c nvrtc -q --mirror {mirror}")
    for command in ("env 12.4.0", "run 12.4.0 -c nvrtc -- true", "list", "gc"):
        case = f"{command.split()[0]} among 50 toolkits"
        bench.compare(case, among("fifty", command), {"with one": among("one", command)})


def scale(bench: Bench) -> None:
    many_files(bench, bench.scratch / "www")
    if bench.wants("50 toolkits"):
        many_toolkits(bench, bench.scratch / "www")
