"""NVIDIA's manifest format, for the mirrors that the scripts make."""

import hashlib
from pathlib import Path


def archive_entry(redist: Path, relative: str) -> dict[str, str]:
    path = redist / relative
    # Not read whole: a benchmark's own peak memory counts as that of every child that it starts later.
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {"relative_path": relative, "sha256": digest, "size": str(path.stat().st_size)}
