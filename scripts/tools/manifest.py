"""NVIDIA's manifest format, for the mirrors that the scripts make."""

from pathlib import Path

from .wheels import sha256_of


def archive_entry(redist: Path, relative: str) -> dict[str, str]:
    path = redist / relative
    return {"relative_path": relative, "sha256": sha256_of(path), "size": str(path.stat().st_size)}
