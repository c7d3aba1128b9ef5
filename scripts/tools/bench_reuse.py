"""Everything after the first install: short commands, bundles and the action."""

import itertools
import json
from pathlib import Path

from .conda import unpack
from .servers import nginx
from .timing import COMPILER, CUDAUP, LARGE, MEDIUM, MIRROR, ROOT, Bench, Set

CONDA_PACKAGES = {
    "cuda_nvcc": "cuda-nvcc-tools cuda-nvcc-dev_linux-64 cuda-crt-tools cuda-crt-dev_linux-64 cuda-nvvm-tools cuda-nvvm-impl",
    "cuda_cudart": "cuda-cudart_linux-64 cuda-cudart-dev_linux-64 cuda-cudart-static_linux-64 cuda-driver-dev_linux-64 cuda-cudart-dev",
    "cuda_cccl": "cuda-cccl_linux-64",
}


def conda_create(bench: Bench, chosen: Set, url: str) -> str:
    """micromamba's quickest way to the same files: an explicit list, so that it reads no index and solves nothing."""
    lines = ["@EXPLICIT"]
    for component, entry in zip(chosen.components, chosen.entries()):
        name = component.replace("_", "-")
        for package in CONDA_PACKAGES.get(component, f"{name} {name}-dev {name}-static").split():
            found = unpack(f"{package}={entry['version']}", [])
            assert found, f"conda-forge lacks {package}"
            served = bench.scratch / "www/channel/linux-64" / found.archive.name
            served.parent.mkdir(parents=True, exist_ok=True)
            if not served.exists():
                served.symlink_to(found.archive)
            lines.append(f"{url}/channel/linux-64/{served.name}")
    listing = bench.scratch / "explicit.txt"
    listing.write_text("\n".join(lines))
    return f"micromamba create -yq -p $PWD/env -f {listing}"


def constant(seconds: float, bench: Bench, case: str, command: str, times: int = 30) -> None:
    bench.compare(case, bench.repeated(command, times), "limit", lambda _: seconds, 1)


def resolving(bench: Bench) -> None:
    redist = ROOT.parent / "shared/redist"
    if not redist.is_dir():
        print("| resolve, lock and matrix: skipped, as NVIDIA's manifests are not beside the checkout | | | | | |")
        return
    releases = ["11.8", "12.0", "12.2", "12.4", "12.6", "12.8", "12.9", "13.0", "13.2", "13.5"]
    compilers = ["gcc-9", "gcc-11", "gcc-13", "clang-14", "clang-18"]
    rows = itertools.product(releases, compilers, [70, 80, 86, 90, 120], [11, 14, 17, 20])
    (bench.scratch / "rows.yml").write_text(
        "".join("- {{cuda: '{}', compiler: {}, arch: {}, std: {}}}\n".format(*row) for row in rows)
    )
    with nginx(redist, bench.scratch) as url:
        resolve = f"cudaup resolve --arch v100,a100 --host-compiler gcc-12 -c compiler,cudnn,cutensornet --json --mirror {url}"
        matrix = f"cudaup matrix rows.yml --prune --json -q --mirror {url}"
        lock = f"cudaup lock 12 -c compiler,cudnn -q --mirror {url}"
        bench.shell(f"exec 2>/dev/null; {resolve}; {matrix}; {lock}; rm cudaup.lock")
        constant(0.010, bench, "resolve, with cuDNN and cuQuantum", f"sh -c 'exec {CUDAUP} {resolve[7:]} 2>/dev/null'")
        constant(0.100, bench, "matrix of 1,000 different rows", f"sh -c 'exec {CUDAUP} {matrix[7:]} 2>/dev/null'", 5)
        first_lock = bench.once(f"CUDAUP_HOME={bench.scratch}/home {lock} 2>/dev/null")
        bench.compare("lock for three platforms", first_lock, "an empty shell", bench.once("true"))


def small(bench: Bench) -> None:
    resolving(bench)
    with nginx(bench.scratch / "www", bench.scratch) as url:
        mamba = f"export MAMBA_ROOT_PREFIX={bench.scratch}/mamba; "
        for chosen in bench.sets(COMPILER, MEDIUM):
            create = mamba + conda_create(bench, chosen, url)
            install = f"CUDAUP_HOME={bench.scratch}/home cudaup install {chosen.request()} -q --mirror {MIRROR}"
            bench.shell(f"rm -rf env; {create}; {install}")
            remove = f"CUDAUP_HOME={bench.scratch}/home cudaup remove 12.8 -q"
            bench.compare(
                f"from the store: {chosen.name}",
                bench.once(install, remove),
                "micromamba create, warm",
                bench.once(create),
                0.5,
            )
    env = bench.scratch / "env"
    bench.compare("start", bench.repeated("cudaup --version"), "true", bench.repeated("/bin/true"))
    constant(0.005, bench, "install what is installed", "cudaup install 12.8 -q")
    activate = bench.repeated(f"micromamba shell activate -s bash {env}")
    bench.compare("env", bench.repeated("cudaup env 12.8"), "micromamba shell activate", activate, 1 / 3)
    bench.compare(
        "run -- true",
        bench.repeated("cudaup run 12.8 -- true"),
        "micromamba run",
        bench.repeated(f"micromamba run -p {env} true"),
        0.1,
    )
    prompts = 'eval "$(cudaup shell-init bash)"; for _ in {1..1000}; do _cudaup_hook; done'
    bench.shell("cudaup use 12.8 -q")
    bench.compare(
        "the hook at an idle prompt", lambda _: bench.shell(prompts) / 1000, "true", bench.repeated("/bin/true")
    )


def bundle(bench: Bench) -> None:
    with nginx(bench.scratch / "www", bench.scratch) as url:
        for chosen in bench.sets(COMPILER, MEDIUM, LARGE):
            create = "export MAMBA_ROOT_PREFIX=$PWD/mamba; " + conda_create(bench, chosen, url)
            bench.shell(f"cudaup bundle {chosen.request()} -q --mirror {MIRROR} -o www/b.tar.zst")
            times = bench.medians(
                ours=bench.once(f"cudaup install --from {url}/b.tar.zst -q --prefix cuda"),
                mamba=bench.once(create),
                tar=bench.once(f"curl -fsS {url}/b.tar.zst | tar --zstd -x"),
            )
            bench.row(f"restore: {chosen.name}", times["ours"], "micromamba create, cold", times["mamba"], 0.45)
            bench.row(f"restore: {chosen.name}", times["ours"], "tar --zstd -x", times["tar"], 0.6)
    bench.memory_row("bundle and restore")


def action(bench: Bench) -> None:
    """The action's steps, with tar and zstd called as actions/cache calls them."""
    www = bench.scratch / "www"
    www.mkdir()
    (www / "cuda").symlink_to(MIRROR / "cuda")
    with nginx(www, bench.scratch) as url:

        def steps(chosen: Set, between: str = ":") -> str:
            inputs = json.dumps({"cuda": chosen.release, "components": ",".join(chosen.components), "mirror": url})
            return f"""export RUNNER_OS=Linux RUNNER_TEMP=$PWD CUDAUP_PATH={CUDAUP} CUDAUP_INPUTS='{inputs}'
                export GITHUB_OUTPUT=out GITHUB_PATH=path GITHUB_ENV=env GITHUB_STEP_SUMMARY=summary
                sh {ROOT}/action/setup.sh find; cudaup action plan -q; {between}; cudaup action install -q"""

        def install(chosen: Set) -> str:
            return f"cudaup install {chosen.request()} -q --mirror {url}"

        times = bench.medians(steps=bench.once(steps(COMPILER)), install=bench.once(install(COMPILER)))
        bench.row("the action's steps, less the install", times["steps"] - times["install"], "limit", 1, 1)

        LARGE.entries()
        bench.shell(steps(LARGE))
        outputs = dict(line.split("=", 1) for line in (bench.scratch / "out").read_text().splitlines())
        packed, tree = outputs["bundle"], Path(outputs["path"]).relative_to(bench.scratch)
        save = "tar --posix --use-compress-program zstdmt -cf www/{}.tzst {}"
        pack = f"CUDAUP_TOOLKIT={tree} CUDAUP_BUNDLE=$PWD/{packed} cudaup action pack; "
        saves = [bench.shell(pack + save.format("bundle", packed)), bench.shell(save.format("tree", tree))]
        bench.row("cache save, once: bundle", saves[0], "the tree", saves[1])
        restore = f"curl -fsS -o c {url}/{{}}.tzst; tar --use-compress-program unzstd -xf c; rm c"
        times = bench.medians(
            bundle=bench.once(steps(LARGE, restore.format("bundle"))),
            tree=bench.once(steps(LARGE, restore.format("tree") + "; cudaup verify")),
            cold=bench.once(install(LARGE)),
        )
        bench.row("cache hit: bundle", times["bundle"], "the tree, verified", times["tree"])
        bench.row("cache hit: bundle", times["bundle"], "cold install", times["cold"], 1 / 3)
