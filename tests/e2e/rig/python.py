"""A Python environment, as pip leaves it."""

import io
import shutil
import zipfile

from .box import WINDOWS
from .wheels import library_files, make_wheel

LIBRARIES = ("cublas", "cusparse", "cusolver")


class Environment:
    def __init__(self, root):
        self.root = root
        self.site = root / ("Lib/site-packages" if WINDOWS else "lib/python3.12/site-packages")
        self.site.mkdir(parents=True)
        (root / "pyvenv.cfg").write_text("home = /usr/bin\n")

    def package(self, name, version, files=None, requires=()):
        for old in self.site.glob(f"{name.replace('-', '_')}-*.dist-info"):
            shutil.rmtree(old)
        zipfile.ZipFile(io.BytesIO(make_wheel(name, version, files or {}))).extractall(self.site)
        lines = "".join(f"Requires-Dist: {line}\n" for line in requires)
        (self.site / f"{name.replace('-', '_')}-{version}.dist-info/METADATA").write_text(f"Name: {name}\n{lines}\n")

    def torch(self, cuda, *requires):
        text = f"__all__ = ['__version__', 'cuda']\n__version__ = '2.8.0'\ncuda: Optional[str] = {cuda!r}\n"
        self.package("torch", "2.8.0", {"torch/version.py": text}, requires)

    def torch_with_wheels(self, release):
        pins = [f"nvidia-{name}-cu12=={release}; platform_system == 'Linux'" for name in ("cuda-runtime", "cublas")]
        self.torch("12.8", *pins, "nvidia-cudnn-cu12 (==9.10.2.21)")
        for name in LIBRARIES:
            self.package(f"nvidia-{name}-cu12", release, library_files(name))
        self.package("nvidia-cudnn-cu12", "9.10.2.21", library_files("cudnn", 9))
