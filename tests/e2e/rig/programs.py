"""Tiny programs and libraries for Linux and Windows, which stand for a user's and for NVIDIA's."""

import functools
import subprocess
import tempfile
from pathlib import Path

from .box import tool
from .releases import make_zip, noise

MINGW = "x86_64-w64-mingw32-"


def source_of(exports, imports, bulk=0):
    """Each export, and main where there is none, gives 1 more than the sum of the imports."""
    calls = "".join(f" + {name}()" for name in imports)
    text = "".join(f"int {name}(void);\n" for name in imports)
    text += "".join(f"int {name}(void) {{ return 1{calls}; }}\n" for name in exports or ["main"])
    return text + '__asm__(".section .rodata; .incbin \\"bulk\\"; .text");\n' * bool(bulk)


def build(files, *commands):
    with tempfile.TemporaryDirectory() as name:
        for path, content in files.items():
            Path(name, path).write_bytes(content if isinstance(content, bytes) else content.encode())
        for program, *arguments in commands:
            subprocess.run([tool(program), *arguments], cwd=name, check=True)
        return Path(name, "out.bin").read_bytes()


def pairs(needs):
    return [(item.partition(":")[0], item.split(":")[1:]) for item in needs.split()]


@functools.cache
def elf(soname="", exports="", needs="", flags="", bulk=0, is_versioned=True):
    """A library or, with no name, a program. `needs` is as in "libcublas.so.12:cublasCreate libcuda.so.1"."""
    files = {
        name: elf(name, " ".join(symbols) or "unused", is_versioned=is_versioned) for name, symbols in pairs(needs)
    }
    command = ["gcc", "a.c", "-Wl,--no-as-needed", *files, *flags.split(), "-o", "out.bin"]
    if soname:
        command += ["-shared", "-fPIC", f"-Wl,-soname,{soname}", *["-Wl,--default-symver"] * is_versioned]
    imports = [symbol for _, symbols in pairs(needs) for symbol in symbols]
    return build(files | {"a.c": source_of(exports.split(), imports, bulk), "bulk": noise(bulk)}, command)


@functools.cache
def pe(exports="", needs="", delayed=""):
    """A DLL or, with no exports, a program. `needs` and `delayed` are as for `elf`."""
    files, commands, libraries, imports = {}, [], [], []
    for option, listed in (("-l", needs), ("-y", delayed)):
        for name, symbols in pairs(listed):
            files[f"{name}.def"] = f"LIBRARY {name}\nEXPORTS\n" + "\n".join(symbols)
            commands.append([MINGW + "dlltool", "-d", f"{name}.def", option, f"{name}.a"])
            libraries.append(f"{name}.a")
            imports += symbols
    link = [MINGW + "gcc-posix", "-s", "a.c", *libraries, *["-shared"] * bool(exports), "-o", "out.bin"]
    return build(files | {"a.c": source_of(exports.split(), imports)}, *commands, link)


def users_wheel(files, *requirements):
    metadata = "Metadata-Version: 2.1\nName: app\n" + "".join(f"Requires-Dist: {one}\n" for one in requirements)
    return make_zip(files | {"app-1.0.dist-info/METADATA": metadata + "\nRequires-Dist: in-the-description\n"}, top="")
