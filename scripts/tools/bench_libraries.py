"""Libraries from wheels, and link-only toolkits, beside uv and micromamba."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from .peers import conda_create, served_mirror, uv_install
from .servers import Traffic, nginx, slow_link
from .timing import COMPILER, COMPILER_13, MIRROR, ROOT, USERS, Bench, Sample, Set
from .wheels import add_wheel, project_of


@dataclass
class Libraries:
    name: str
    compiler: Set
    versions: dict[str, str]
    installed: "Libraries | None" = None  # what these need, and is there already

    @property
    def major(self) -> int:
        return int(self.compiler.release.partition(".")[0])

    def wheels(self, platform: str = "linux-x86_64") -> list[Path]:
        """Adds them to the mirror first, where that lacks them."""
        for component, version in self.versions.items():
            label = (
                [version.rpartition(".")[0], "--product", "cudnn"] if component == "cudnn" else [self.compiler.release]
            )
            if component != "nccl":  # It has no manifest here.
                command = [ROOT / "scripts/make-mirror", MIRROR, label[0], f"{component}={version}", *label[1:]]
                subprocess.run([*map(str, command), "--platform", platform], check=True)
        return [add_wheel(MIRROR, project_of(name, self.major), v, platform) for name, v in self.versions.items()]

    def install(self, mirror: str | Path, flag: str = "") -> str:
        self.wheels()
        return (
            f"cudaup install {self.compiler.release} -c compiler,{','.join(self.versions)} {flag} -q --mirror {mirror}"
        )

    def prepare(self, bench: Bench) -> str:
        """Makes a home with all but these libraries, and gives the command that puts a copy in the current folder."""
        bench.shell(f"rm -rf home; {self.compiler.install(MIRROR)}")
        if self.installed:
            bench.shell(self.installed.install(MIRROR))
        return "cp -al ../home ."

    def peer_commands(self, bench: Bench, url: str) -> dict[str, str]:
        create = conda_create(bench, self.versions, url, static=False, cuda=str(self.major))
        return {"uv": uv_install(bench, self.wheels(), url), "micromamba": create}

    def peers(self, bench: Bench, url: str, launcher: str = "") -> dict[str, Sample]:
        return {
            name: bench.once(f"MAMBA_ROOT_PREFIX=$PWD/mamba {launcher} {command}")
            for name, command in self.peer_commands(bench, url).items()
        }


THREE = Libraries(
    "12.8.1 cuBLAS, cuRAND, NVRTC",
    COMPILER,
    {"libcublas": "12.8.4.1", "libcurand": "10.3.9.90", "cuda_nvrtc": "12.8.93"},
)
THREE_13 = Libraries(
    "13.0.2 cuBLAS, cuRAND, NVRTC",
    COMPILER_13,
    {"libcublas": "13.1.0.3", "libcurand": "10.4.0.35", "cuda_nvrtc": "13.0.88"},
)
CUDNN = Libraries("cuDNN 9.10.2", COMPILER, {"cudnn": "9.10.2.21"}, THREE)
CUFFT = Libraries("12.8.1 cuFFT", COMPILER, {"libcufft": "11.3.3.83"})
CUSPARSE = Libraries("12.8.1 cuSPARSE, nvJitLink", COMPILER, {"libcusparse": "12.5.8.93", "libnvjitlink": "12.8.93"})
NCCL = Libraries("NCCL 2.27.3", COMPILER, {"nccl": "2.27.3"})
FOR_A_BUILD = Libraries(
    "12.8.1 compiler, cuBLAS, cuFFT, cuRAND, cuSOLVER, cuSPARSE, cuDNN",
    COMPILER,
    THREE.versions | CUFFT.versions | CUSPARSE.versions | CUDNN.versions | {"libcusolver": "11.7.3.90"},
)


def wheels(bench: Bench) -> None:
    www = served_mirror(bench)
    for chosen in bench.sets(THREE, THREE_13, CUDNN):
        before = chosen.prepare(bench)
        with nginx(www, bench.scratch) as url:
            ours = bench.once(chosen.install(url), before)
            bench.compare(
                f"cold: {chosen.name}",
                ours,
                chosen.peers(bench, url),
                {"uv": 0.5, "micromamba": 0.4} if chosen is THREE else {"uv": 0.6},
            )
        if bench.wants(f"50 MB/s: {chosen.name}"):
            transfer = sum(wheel.stat().st_size for wheel in chosen.wheels()) / 50e6
            with slow_link(www, 50e6) as url:
                ours = bench.once(chosen.install(url), before)
                bench.compare(f"50 MB/s: {chosen.name}", ours, {"transfer": lambda _: transfer}, {"transfer": 1.1})
    bench.memory_row("wheels")


def more_wheels(bench: Bench) -> None:
    """Libraries and conditions that nothing was tuned to."""
    www = served_mirror(bench)
    with nginx(www, bench.scratch) as url:
        for chosen in bench.sets(CUFFT, CUSPARSE):
            ours = bench.once(chosen.install(url), chosen.prepare(bench))
            bench.compare(f"cold: {chosen.name}", ours, chosen.peers(bench, url))
        if bench.wants(NCCL.name):
            ours = bench.once(NCCL.install(url).replace("nccl", "nccl@2.27.3"), NCCL.prepare(bench))
            uv = bench.once(uv_install(bench, NCCL.wheels(), url))
            bench.compare(f"cold: {NCCL.name}", ours, {"uv": uv})
        if bench.wants("sbsa"):
            uv = bench.once(uv_install(bench, THREE.wheels("linux-sbsa"), url, "aarch64"))
            words = f"12.8.1 -c {','.join(THREE.versions)} --runtime-only --platform sbsa --prefix cuda"
            ours = bench.once(f"cudaup install {words} -q --mirror {url}")
            bench.compare(f"sbsa's wheels: {THREE.name}", ours, {"uv": uv})
        if bench.wants("one core"):
            ours = bench.once(f"taskset -c 0 {THREE.install(url)}", THREE.prepare(bench))
            bench.compare(f"one core: {THREE.name}", ours, THREE.peers(bench, url, "taskset -c 0"))
    if bench.wants("80 ms"):
        with slow_link(www, 5e6, per_connection=True, latency=0.08) as url:
            ours = bench.once(CUFFT.install(url), CUFFT.prepare(bench))
            bench.compare(f"80 ms, 5 MB/s a connection: {CUFFT.name}", ours, CUFFT.peers(bench, url))


def again(bench: Bench) -> None:
    """Each tool has the files in its own cache, and makes one more tree of them."""
    shared = f"CUDAUP_HOME={bench.scratch}/home MAMBA_ROOT_PREFIX={bench.scratch}/mamba UV_CACHE_DIR={bench.scratch}/uv"
    with nginx(served_mirror(bench), bench.scratch) as url:
        peers = {name: bench.once(f"{shared} {command}") for name, command in THREE.peer_commands(bench, url).items()}
        install = f"cudaup install 12.8.1 -c {','.join(THREE.versions)} --runtime-only -q --mirror {url}"
        for user, launcher in USERS.items():
            bench.shell(f"rm -rf home; {launcher} {install}")
            ours = bench.once(f"{shared} {launcher} {install}", f"{shared} {launcher} cudaup remove --all -q")
            bench.warm(*peers.values())
            bench.compare(f"again, as {user}: {THREE.name}", ours, peers, dict.fromkeys(peers, 0.5))
        # Root's second toolkit of the same files is copied in the same way.
        copied = bench.once(f"{shared} {install} --prefix cuda")
        bench.compare(f"again, copied to a prefix: {THREE.name}", copied, peers)


def link_only(bench: Bench) -> None:
    www, case, alone = served_mirror(bench), f"link-only: {FOR_A_BUILD.name}", "the compiler alone"
    with nginx(www, bench.scratch) as url:
        ours = bench.once(FOR_A_BUILD.install(url, "--link-only"))
        bench.compare(case, ours, {alone: bench.once(COMPILER.install(url))}, {alone: 1.2})
    traffic = Traffic()
    with slow_link(www, 50e6, latency=0.08, traffic=traffic) as url:
        ours = bench.once(FOR_A_BUILD.install(url, "--link-only"))
        bench.medians(ours=ours)
        bench.size_row("link-only: download", traffic.sent / bench.runs / 1e6, 90)
        create = conda_create(bench, COMPILER.versions() | FOR_A_BUILD.versions, url, static=False)
        peers = {"micromamba": bench.once(f"MAMBA_ROOT_PREFIX=$PWD/mamba {create}")}
        bench.compare("link-only over 50 MB/s, 80 ms away", ours, peers, {"micromamba": 1 / 8})
