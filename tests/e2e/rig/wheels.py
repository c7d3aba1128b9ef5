"""Tiny wheels in NVIDIA's layout, with real shared libraries in them."""

import base64
import functools
import hashlib
import io
import subprocess
import tempfile
import zipfile
from pathlib import Path

from .box import tool
from .releases import as_bytes, noise

TAGS = {"linux-x86_64": "manylinux2014_x86_64.manylinux_2_17_x86_64", "linux-sbsa": "manylinux_2_27_aarch64"}


@functools.cache
def shared_library(soname, bulk=0, flags=(), is_versioned=True, is_patched=False):
    """It exports <stem>Answer, which gives 42, some data and 100 more functions. `bulk` bytes of it do not compress."""
    stem = soname.removeprefix("lib").partition(".")[0].replace("-", "_")
    source = f"""#include <stdio.h>
        const int {stem}Constant = 1; int {stem}Counter = 2; int {stem}Zeroed[9];
        __attribute__((weak)) int {stem}Answer(void) {{ return 42 + fflush(stdout); }}
        __asm__(".section .rodata; .incbin \\"bulk\\"; .text");
    """ + "".join(
        f"int {stem}Function{number}(void) {{ return {number}; }}\n" for number in range(100)
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bulk").write_bytes(noise(bulk))
        (folder / "a.c").write_text(source)
        (folder / "map").write_text(f"{soname.replace('-', '_') * is_versioned} {{ global: {stem}*; local: *; }};")
        link = ["-shared", "-fPIC", f"-Wl,-soname,{soname},--version-script=map", *flags]
        subprocess.run([tool("gcc"), "a.c", *link, "-o", "a.so"], cwd=folder, check=True)
        if is_patched:
            subprocess.run([tool("patchelf"), "--set-rpath", "$ORIGIN" * 30, "a.so"], cwd=folder, check=True)
        return (folder / "a.so").read_bytes()


def exports(path):
    """What nm and readelf say that a library offers."""
    symbols = subprocess.check_output([tool("nm"), "-D", "--defined-only", path], text=True)
    dynamic = subprocess.check_output([tool("readelf"), "-d", path], text=True)
    return sorted(line.split(maxsplit=1)[1] for line in symbols.splitlines()), dynamic.split("soname: ")[1].split()[0]


class Unseekable(io.RawIOBase):
    """Makes zipfile put each member's sizes behind its data."""

    def __init__(self, out):
        self.write = out.write


def make_wheel(project, version, files, is_streamed=False, recorded=None):
    """`recorded` is what RECORD is to claim of some files instead."""
    info = f"{project.replace('-', '_')}-{version}.dist-info"
    files = {"nvidia/__init__.py": "", **files, f"{info}/licenses/License.txt": "licence"}

    def line(path, content):
        digest = base64.urlsafe_b64encode(hashlib.sha256(as_bytes(content)).digest()).decode().rstrip("=")
        return f"{path},sha256={digest},{len(content)}\n"

    files[f"{info}/RECORD"] = "".join(line(*item) for item in (files | (recorded or {})).items())
    out = io.BytesIO()
    with zipfile.ZipFile(Unseekable(out) if is_streamed else out, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, as_bytes(content))
    return out.getvalue()


def library_files(name, major=12, **options):
    soname = f"lib{name}.so.{major}"
    return {
        f"nvidia/{name}/include/{name}.h": f"int {name}Answer(void); extern int {name}Counter;\n",
        f"nvidia/{name}/include/__init__.py": "",
        f"nvidia/{name}/lib/{soname}": shared_library(soname, **options),
    }


def publish(index, project, version, content, platform="linux-x86_64", listed=None, **options):
    """Puts a wheel of these files, or these very bytes, in the index. `listed` are the bytes whose digest it gives."""
    content = content if isinstance(content, bytes) else make_wheel(project, version, content, **options)
    path = index / project / f"{project.replace('-', '_')}-{version}-py3-none-{TAGS[platform]}.whl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    page = path.with_name("index.html")
    others = [line for line in (page.read_text().splitlines() if page.exists() else []) if path.name not in line]
    link = f'<a href="{path.name}#sha256={hashlib.sha256(listed or content).hexdigest()}">{path.name}</a>'
    page.write_text("\n".join([*others, link]))
    return path
