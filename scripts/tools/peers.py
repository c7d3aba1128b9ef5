"""uv and micromamba, each on its quickest way to the same files: from a list with digests, solving nothing."""

from collections.abc import Iterable
from pathlib import Path

from .conda import unpack
from .timing import MIRROR, Bench, from_common
from .wheels import sha256_of

CONDA_PACKAGES = {
    "cuda_nvcc": "cuda-nvcc-tools cuda-nvcc-dev_linux-64 cuda-crt-tools cuda-crt-dev_linux-64 cuda-nvvm-tools cuda-nvvm-impl",
    "cuda_cudart": "cuda-cudart_linux-64 cuda-cudart-dev_linux-64 cuda-cudart-static_linux-64 cuda-driver-dev_linux-64 cuda-cudart-dev",
    "cuda_cccl": "cuda-cccl_linux-64",
    "cudnn": "libcudnn libcudnn-dev",
    "nccl": "nccl",
}


def served_mirror(bench: Bench) -> Path:
    """A folder with the mirror in it, and room for a conda channel."""
    www = bench.scratch / "www"
    www.mkdir(exist_ok=True)
    for name in ("cuda", "cudnn", "wheels"):
        if not (www / name).is_symlink():
            (www / name).symlink_to(MIRROR / name)
    return www


def conda_create(bench: Bench, versions: dict[str, str], url: str, static: bool = True, cuda: str = "12") -> str:
    lines = ["@EXPLICIT"]
    for component, version in versions.items():
        name = component.replace("_", "-")
        for package in CONDA_PACKAGES.get(component, f"{name} {name}-dev" + f" {name}-static" * static).split():
            found = unpack(f"{package}={version}", [f"cuda-version={cuda}"])
            assert found, f"conda-forge lacks {package} {version}"
            served = bench.scratch / "www/channel/linux-64" / found.archive.name
            served.parent.mkdir(parents=True, exist_ok=True)
            if not served.exists():
                served.symlink_to(found.archive)
            lines.append(f"{url}/channel/linux-64/{served.name}#{sha256_of(served)}")
    listing = bench.scratch / "explicit.txt"
    listing.write_text("\n".join(lines))
    return f"micromamba create -yq -p $PWD/env -f {listing}"


def uv_install(bench: Bench, wheels: Iterable[Path], url: str, processor: str = "x86_64") -> str:
    listing = bench.scratch / "requirements.txt"
    listing.write_text(
        "".join(
            f"{wheel.parent.name} @ {url}/{wheel.relative_to(MIRROR)} --hash=sha256:{sha256_of(wheel)}\n"
            for wheel in wheels
        )
    )
    uv = from_common("conda_tools uv uv") / "bin/uv"
    options = f"--no-deps --require-hashes --python /usr/bin/python3 --python-platform {processor}-manylinux_2_28"
    return f"{uv} pip install -q --no-index {options} --target env -r {listing}"
