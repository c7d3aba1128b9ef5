"""Everything after the first install: short commands, bundles and the action."""

import itertools
import json
from pathlib import Path

from .bench_libraries import FOR_A_BUILD
from .peers import conda_create, served_mirror
from .servers import nginx, slow_link
from .timing import COMPILER, CUDAUP, LARGE, MEDIUM, MIRROR, ROOT, USERS, Bench, Set


def within(seconds: float, bench: Bench, case: str, command: str, times: int = 30) -> None:
    bench.compare(case, bench.repeated(command, times), {"limit": lambda _: seconds}, {"limit": 1})


def write_matrix(path: Path, copies: int) -> None:
    """1,000 different rows, that many times over."""
    releases = ["11.8", "12.0", "12.2", "12.4", "12.6", "12.8", "12.9", "13.0", "13.2", "13.5"]
    compilers = ["gcc-9", "gcc-11", "gcc-13", "clang-14", "clang-18"]
    rows = itertools.product(releases, compilers, range(copies), [70, 80, 86, 90, 120], [11, 14, 17, 20])
    path.write_text("".join("- {{cuda: '{}', compiler: {}.{}, arch: {}, std: {}}}\n".format(*row) for row in rows))


def resolving(bench: Bench) -> None:
    redist = ROOT.parent / "shared/redist"
    if not redist.is_dir():
        print("| resolve, lock and matrix: skipped, as NVIDIA's manifests are not beside the checkout | | | | | |")
        return
    write_matrix(bench.scratch / "rows.yml", 1)
    write_matrix(bench.scratch / "more-rows.yml", 10)
    request = "--arch v100,a100 --host-compiler gcc-12 -c compiler,cudnn,cutensornet --json -q"
    with nginx(redist, bench.scratch) as url:
        matrix = f"cudaup matrix --prune --json -q --mirror {url}"
        bench.shell(f"cudaup resolve {request} --mirror {url}; {matrix} more-rows.yml 2>/dev/null")
        within(0.010, bench, "resolve, with cuDNN and cuQuantum", f"cudaup resolve {request} --mirror {url}")
        within(0.100, bench, "matrix of 1,000 different rows", f"{matrix} rows.yml", 5)
        tenfold = bench.repeated(f"{matrix} rows.yml", 2)
        peers = {"1,000 rows, ten times": lambda folder: 10 * tenfold(folder)}
        bench.compare("matrix of 10,000 different rows", bench.repeated(f"{matrix} more-rows.yml", 1), peers)

        lock = f"CUDAUP_HOME={bench.scratch}/home cudaup lock 12 -c compiler,cudnn -q --mirror {url}"
        bench.once(lock)(bench.scratch / "www")
        bench.compare("lock for three platforms", bench.once(lock), {"writing a file": bench.once("echo >a; sync a")})
    with slow_link(redist, 10e6, per_connection=True, latency=0.08) as url:
        # A connection, the listings, then the manifests.
        ours = bench.once(f"cudaup resolve {request} --mirror {url}")
        bench.compare("resolve with nothing cached, 80 ms away", ours, {"three round trips": lambda _: 0.24})


def small(bench: Bench) -> None:
    (bench.scratch / "www").mkdir()
    resolving(bench)
    with nginx(bench.scratch / "www", bench.scratch) as url:
        mamba = f"export MAMBA_ROOT_PREFIX={bench.scratch}/mamba; "
        for chosen in bench.sets(COMPILER, MEDIUM):
            create = mamba + conda_create(bench, chosen.versions(), url)
            peer = "micromamba create, warm"
            for user, launcher in USERS.items():
                start = f"CUDAUP_HOME={bench.scratch}/home {launcher}"
                bench.shell(f"rm -rf env home/toolkits home/store; {create}; {start} {chosen.install(MIRROR)}")
                ours = bench.once(f"{start} {chosen.install(MIRROR)}", f"{start} cudaup remove 12.8 -q")
                bench.compare(f"again, as {user}: {chosen.name}", ours, {peer: bench.once(create)}, {peer: 0.5})
    env, nothing = bench.scratch / "env", {"true": bench.repeated("/bin/true")}
    bench.compare("start", bench.repeated("cudaup --version"), nothing)
    within(0.015, bench, "install what is installed", "cudaup install 12.8 -q")
    for ours_command, theirs, arguments, target in (
        ("env 12.8", "micromamba shell activate", f"-s bash {env}", 0.2),
        ("run 12.8 -- true", "micromamba run", f"-p {env} true", 0.05),
    ):
        peers = {theirs: bench.repeated(f"{theirs} {arguments}")}
        bench.compare(ours_command, bench.repeated(f"cudaup {ours_command}"), peers, {theirs: target})
    bench.shell("cudaup use 12.8 -q")
    prompts = 'eval "$(cudaup shell-init bash)"; for _ in {1..1000}; do _cudaup_hook; done'
    bench.compare("the hook at an idle prompt", lambda _: bench.shell(prompts) / 1000, nothing)
    peers = {"micromamba shell activate": bench.repeated(f"micromamba shell activate -s bash {env}")}
    bench.compare("the hook, switching", bench.repeated("cudaup hook bash"), peers)


def bundle(bench: Bench) -> None:
    with nginx(bench.scratch / "www", bench.scratch) as url:
        for chosen in bench.sets(COMPILER, MEDIUM, LARGE):
            create = "export MAMBA_ROOT_PREFIX=$PWD/mamba; " + conda_create(bench, chosen.versions(), url)
            bench.shell(f"cudaup bundle {chosen.request()} -q --mirror {MIRROR} -o www/b.tar.zst")
            peers = {
                "micromamba create, cold": bench.once(create),
                "tar --zstd -x": bench.once(f"curl -fsS {url}/b.tar.zst | tar --zstd -x"),
            }
            ours = bench.once(f"cudaup install --from {url}/b.tar.zst -q --prefix cuda")
            bench.compare(
                f"restore: {chosen.name}", ours, peers, dict(zip(peers, (0.45, 0.3 if chosen is MEDIUM else 0.6)))
            )
    bench.memory_row("bundle and restore")


def action(bench: Bench) -> None:
    """The action's steps, with tar and zstd called as actions/cache calls them."""
    with nginx(served_mirror(bench), bench.scratch) as url:

        def steps(chosen: Set, between: str = ":", more: dict[str, str] | None = None) -> str:
            words = {"cuda": chosen.release, "components": ",".join(chosen.components), "static": "true"}
            inputs = json.dumps(words | {"mirror": url} | (more or {"cache": "true"}))
            return f"""export RUNNER_OS=Linux RUNNER_TEMP=$PWD CUDAUP_PATH={CUDAUP} CUDAUP_INPUTS='{inputs}'
                export GITHUB_OUTPUT=out GITHUB_PATH=path GITHUB_ENV=env GITHUB_STEP_SUMMARY=summary
                sh {ROOT}/action/setup.sh find; cudaup action plan -q; {between}; cudaup action install -q"""

        times = bench.medians(steps=bench.once(steps(COMPILER)), install=bench.once(COMPILER.install(url)))
        bench.row(
            "the action's steps, with the install", times["steps"], "the install and 1 s", times["install"] + 1, 1
        )

        FOR_A_BUILD.wheels()
        words = {"components": ",".join(["compiler", *FOR_A_BUILD.versions]), "link-only": "true"}
        peers = {"the compiler alone": bench.once(COMPILER.install(url))}
        bench.compare("the action's steps, link-only", bench.once(steps(COMPILER, more=words)), peers)

        LARGE.manifest()
        bench.shell(steps(LARGE))
        outputs = dict(line.split("=", 1) for line in (bench.scratch / "out").read_text().splitlines())
        packed, tree = outputs["bundle"], Path(outputs["path"]).relative_to(bench.scratch)
        save = "tar --posix --use-compress-program zstdmt -cf www/{}.tzst {}"
        pack = f"CUDAUP_TOOLKIT={tree} CUDAUP_BUNDLE=$PWD/{packed} cudaup action pack; "
        saves = [bench.shell(pack + save.format("bundle", packed)), bench.shell(save.format("tree", tree))]
        bench.row("cache save, once: bundle", saves[0], "the tree", saves[1])
        restore = f"curl -fsS -o c {url}/{{}}.tzst; tar --use-compress-program unzstd -xf c; rm c"
        peers = {
            "the tree, verified": bench.once(steps(LARGE, restore.format("tree") + "; cudaup verify")),
            "cold install": bench.once(LARGE.install(url)),
        }
        ours = bench.once(steps(LARGE, restore.format("bundle")))
        bench.compare("cache hit: bundle", ours, peers, {"cold install": 1 / 3})
