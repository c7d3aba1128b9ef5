import os
from pathlib import Path

# Windows has no run paths. These are where NVIDIA's wheels put the DLL in CUDA 12, and in 13.
for name in ("nvidia/nvjpeg/bin", "nvidia/cu13/bin/x86_64"):
    folder = Path(__file__).parents[1] / name
    if os.name == "nt" and folder.is_dir():
        os.add_dll_directory(str(folder))

from ._core import nvjpeg_major

__all__ = ["nvjpeg_major"]
