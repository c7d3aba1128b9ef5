"""NVIDIA's real wheels, fetched with pip into a mirror's wheels/ folder."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

FACTS = json.loads((Path(__file__).resolve().parents[2] / "manifests/wheels.json").read_text())


def project_of(component: str, cuda_major: int) -> str:
    row = next(row for row in FACTS["libraries"] if row["component"] == component)
    project: str = row["project"]
    if "{cuda}" in project:
        return project.format(cuda=cuda_major)
    return project if cuda_major >= row.get("plain_from", sys.maxsize) else f"{project}-cu{cuda_major}"


def sha256_of(path: Path) -> str:
    # Not read whole: a benchmark's own peak memory counts as that of every child that it starts later.
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def add_wheel(mirror: Path, project: str, version: str, platform: str = "linux-x86_64") -> Path:
    """Fetches and lists the wheel, unless the mirror has it."""
    folder, processor = mirror / "wheels" / project, FACTS["platforms"][platform]
    page, pattern = folder / "index.html", f"*-{version}-*_{processor}.whl"
    if not any(folder.glob(pattern)):
        tags = [f"--platform=manylinux{kind}_{processor}" for kind in ("1", "2010", "2014", "_2_25", "_2_27", "_2_28")]
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:", *tags]
        subprocess.run([*pip, "-d", folder, f"{project}=={version}"], check=True)
    wheel = next(folder.glob(pattern))
    if not page.exists() or wheel.name not in page.read_text():
        with page.open("a") as out:
            out.write(f'<a href="{wheel.name}#sha256={sha256_of(wheel)}">{wheel.name}</a><br>\n')
    return wheel
