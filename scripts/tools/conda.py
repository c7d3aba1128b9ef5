"""Single packages from conda-forge."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    folder: Path
    version: str
    archive: Path


def unpack(spec: str, constraints: list[str]) -> Package | None:
    """The newest such package, in micromamba's cache; None where conda-forge has none."""
    with tempfile.TemporaryDirectory() as scratch:
        command = ["micromamba", "create", "-yq", "-p", f"{scratch}/env", "-c", "conda-forge", "--platform", "linux-64"]
        if subprocess.run([*command, "--no-deps", spec, *constraints], capture_output=True).returncode:
            return None
        records = [json.loads(path.read_text()) for path in Path(scratch).glob("env/conda-meta/*.json")]
    record = next(record for record in records if record["name"] == spec.partition("=")[0])
    folder = Path(record["extracted_package_dir"])
    return Package(folder, record["version"], folder.with_name(record["url"].rpartition("/")[2]))
