"""Tiny releases in NVIDIA's layout."""

import hashlib
import io
import json
import lzma
import random
import tarfile
import zipfile
from pathlib import Path

PLATFORMS = ["linux-x86_64", "linux-sbsa", "windows-x86_64"]
MATH_HEADER = "extern __device_builtin__ double sinpi(double x);\nextern __device_builtin__ double rsqrt(double x);\n"


class Link(str):
    """A symbolic link to this target."""


class Program(str):
    """An executable file with this text."""


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def special(name, kind=tarfile.REGTYPE, **fields):
    """A tar member that is taken as it is, with no top folder added."""
    member = tarfile.TarInfo(name)
    member.type = kind
    for key, value in fields.items():
        setattr(member, key, value)
    return member


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def make_tar(files, top="archive"):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for path, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                tar.addfile(content)
            elif isinstance(content, Link):
                tar.addfile(special(f"{top}/{path}", tarfile.SYMTYPE, linkname=content))
            else:
                data, mode = as_bytes(content), 0o755 if isinstance(content, Program) else 0o644
                tar.addfile(special(f"{top}/{path}", size=len(data), mode=mode), io.BytesIO(data))
    return out.getvalue()


def make_zip(files, top="archive"):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for path, content in files.items():
            member = zipfile.ZipInfo(f"{top}/{path}" if top else path)
            member.create_system, member.external_attr = 0, 1 if path == "LICENSE" else 0  # Read-only, as NVIDIA's is.
            archive.writestr(member, as_bytes(content), zipfile.ZIP_DEFLATED)
    return out.getvalue()


def library(name, version, platform, dll_folder="bin"):
    files = {f"include/{name}.h": f"/* {name} {version} */\n"}
    if platform.startswith("windows"):
        return files | {
            f"{dll_folder}/{name}64.dll": f"dll {version}",
            f"lib/x64/{name}.lib": "import",
            f"lib/x64/{name}_static.lib": "static",
        }
    return files | {
        f"lib/lib{name}.so": Link(f"lib{name}.so.1"),
        f"lib/lib{name}.so.1": Program(f"shared {version} {platform}"),
        f"lib/lib{name}_static.a": "static",
    }


def toolkit(release, platform):
    """Each component's files."""
    series, is_13, windows = release.rpartition(".")[0], int(release[:2]) >= 13, platform.startswith("windows")
    dlls = "bin/x64" if is_13 else "bin"
    crt = {"include/crt/host_config.h": "", "include/crt/math_functions.h": MATH_HEADER}
    nvvm = {"nvvm/libdevice/libdevice.10.bc": "bitcode"}
    parts = {
        "cuda_nvcc": {"bin/nvcc.exe" if windows else "bin/nvcc": Program(f"#!/bin/sh\necho nvcc {release}\n")},
        "cuda_cudart": library("cudart", release, platform, dlls) | {"include/cuda_runtime.h": ""},
        "cuda_cccl": {f"include/{'cccl/' * is_13}thrust/version.h": release},
        "cuda_nvrtc": library("nvrtc", release, platform, dlls),
        "libcublas": library("cublas", release, platform, dlls),
    }
    if windows:
        parts["visual_studio_integration"] = {
            f"visual_studio_integration/MSBuildExtensions/CUDA {series}.props": "<p/>"
        }
    else:
        parts["cuda_cudart"] |= {
            "lib/stubs/libcuda.so": Program("stub"),
            f"pkg-config/cudart-{series}.pc": f"cudaroot=/usr/local/cuda-{series}\n"
            "libdir=${cudaroot}/lib\nincludedir=${cudaroot}/include\nName: cudart\nDescription: runtime\n"
            f"Version: {series}\nLibs: -L${{libdir}} -lcudart\nCflags: -I${{includedir}}\n",
        }
    if is_13:
        return parts | {"cuda_crt": crt, "libnvvm": nvvm}
    return parts | {"cuda_nvcc": parts["cuda_nvcc"] | crt | nvvm}


class Mirror:
    def __init__(self, root, platform):
        self.root, self.platform = Path(root), platform

    def manifest_path(self, label, product="cuda"):
        return self.root / product / "redist" / f"redistrib_{label}.json"

    def edit(self, label, change, product="cuda"):
        path = self.manifest_path(label, product)
        manifest = json.loads(path.read_text()) if path.exists() else {"release_date": "2027-01-01"}
        change(manifest)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(manifest))

    def add(self, label, name, content, product="cuda", platform=None, variant=None, version=None, suffix=None):
        """Publishes an archive of these files, or these very bytes, and gives its path."""
        platform, version = platform or self.platform, version or label
        suffix = suffix or (".zip" if platform.startswith("windows") else ".tar.xz")
        if isinstance(content, dict):
            files = {"LICENSE": f"licence of {name}"} | content
            content = make_zip(files) if suffix == ".zip" else lzma.compress(make_tar(files), preset=0)
        relative = f"{name}/{platform}/{name}-{platform}-{version}{'_' + variant if variant else ''}-archive{suffix}"
        path = self.root / product / "redist" / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        archive = {"relative_path": relative, "sha256": hashlib.sha256(content).hexdigest(), "size": str(len(content))}

        def change(manifest):
            entry = manifest.setdefault(name, {"name": name, "license": "CUDA Toolkit"})
            entry["version"] = version
            entry[platform] = entry.get(platform, {}) | {variant: archive} if variant else archive

        self.edit(label, change, product)
        return path

    def release(self, release, platforms=None):
        for platform in platforms or [self.platform]:
            for name, files in toolkit(release, platform).items():
                self.add(release, name, files, platform=platform)

    def cudnn(self, label, platforms=None):
        for platform in platforms or [self.platform]:
            self.add(label, "cudnn", library("cudnn", label, platform), "cudnn", platform, "cuda12")
