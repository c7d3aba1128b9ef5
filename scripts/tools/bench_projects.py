"""--for, and fetched compilers."""

import os
import subprocess

from .bench_libraries import FOR_A_BUILD
from .bench_reuse import within
from .peers import served_mirror, uv_install
from .servers import Traffic, nginx, slow_link
from .timing import COMPILER, CUDAUP, MIRROR, Bench


def make_pytorch_environment(bench: Bench, url: str) -> str:
    """NVIDIA's real wheels, and of PyTorch only the files that cudaup reads."""
    site = bench.scratch / "venv/lib/python3.11/site-packages"
    bench.shell(f"{uv_install(bench, FOR_A_BUILD.wheels(), url)}; mkdir -p {site.parent}; mv env {site}")
    files = {
        "torch/version.py": "cuda = '12.8'\n",
        "torch-2.8.0.dist-info/METADATA": "Name: torch\nRequires-Dist: nvidia-cublas-cu12==12.8.4.1\n",
        "../../../pyvenv.cfg": "home = /usr/bin\n",
    }
    for name, text in files.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text)
    return str(bench.scratch / "venv")


def python(bench: Bench) -> None:
    www, alone, traffic = served_mirror(bench), "the compiler alone", Traffic()
    with nginx(www, bench.scratch) as url:
        venv = make_pytorch_environment(bench, url)
        ours = bench.once(f"cudaup install --for {venv} -q --mirror {url}")
        bench.compare("--for a PyTorch environment", ours, {alone: bench.once(COMPILER.install(url))}, {alone: 1.2})
    with slow_link(www, 1e9, traffic=traffic) as url:
        bench.shell(f"cudaup install --for {venv} -q --mirror {url}")
    bench.size_row("--for a PyTorch environment: download", traffic.sent / 1e6, 90)
    within(0.030, bench, "run --for that environment -- true", f"cudaup run --for {venv} -- true")


def sources(bench: Bench) -> None:
    bench.shell(f"{FOR_A_BUILD.install(MIRROR, '--link-only')}")
    body = "// Adds one.\nint next(int value) { return value + 1; }\n" * 200
    for count in (100, 10_000):
        for number in range(count):
            path = bench.scratch / f"tree-{count}/{number // 50}/{number}.{'cu' if number % 10 == 0 else 'hpp'}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"#include <vector>\n#include <{'cufft.h' if number == 70 else 'string'}>\n{body}")
        ours = bench.repeated(f"cudaup run --for tree-{count} --link-only -- true", 10)
        ripgrep = bench.repeated(rf"rg '^\s*#\s*include' tree-{count}", 10)
        bench.compare(f"run --for {count:,} source files", ours, {"ripgrep": ripgrep}, {"ripgrep": 1.5})


def compilers(bench: Bench) -> None:
    words = ["12.8", "--host-compiler", "gcc-14", "--fetch-compiler"]
    # With this machine's own environment, which says how conda-forge is reached.
    environment = os.environ | {"CUDAUP_HOME": f"{bench.scratch}/home"}
    bench.shell(COMPILER.install(MIRROR))
    subprocess.run([str(CUDAUP), "install", *words, "-q", "--mirror", str(MIRROR)], env=environment, check=True)
    ours = bench.repeated(f"cudaup run {' '.join(words)} -- true")
    bench.compare("run, with a fetched compiler", ours, {"without": bench.repeated("cudaup run 12.8 -- true")})
