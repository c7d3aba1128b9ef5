"""A flat apt repository as NVIDIA's is, made by Debian's own tools."""

import gzip
import shutil
import subprocess

from .box import tool
from .releases import Link, Program, as_bytes
from .wheels import shared_library

LIB, INCLUDE = "usr/lib/x86_64-linux-gnu", "usr/include/x86_64-linux-gnu"


class Repository:
    def __init__(self, mirror_root, folder="ubuntu2204/x86_64"):
        self.folder = mirror_root / "cuda/repos" / folder
        self.folder.mkdir(parents=True)
        self.index = self.folder / "Packages.gz"

    def add(self, name, version, files, packing="xz"):
        tree = self.folder / "tree"
        control = f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: tests\nDescription: a\n b: c\n"
        for path, content in (files | {"DEBIAN/control": control, f"usr/share/doc/{name}/copyright": name}).items():
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Link):
                (tree / path).symlink_to(content)
            else:
                (tree / path).write_bytes(as_bytes(content))
                (tree / path).chmod(0o755 if isinstance(content, Program) else 0o644)
        deb = self.folder / f"{name}_{version}_all.deb"
        subprocess.run([tool("dpkg-deb"), f"-Z{packing}", "-z1", "-b", tree, deb], check=True, capture_output=True)
        shutil.rmtree(tree)
        return deb

    def scan(self):
        done = subprocess.run([tool("dpkg-scanpackages"), "-m", "."], cwd=self.folder, check=True, capture_output=True)
        self.index.write_bytes(gzip.compress(done.stdout))

    def add_library(self, package, stem, version, cuda, **options):
        major = version.partition(".")[0]
        soname, whole = f"lib{stem}.so.{major}", f"lib{stem}.so.{version}"
        files = {f"{LIB}/{whole}": shared_library(soname), f"{LIB}/{soname}": Link(whole)}
        return self.add(package + major, f"{version}-1+cuda{cuda}", files, **options)

    def add_tensorrt(self, version, cuda):
        self.add_library("libnvinfer", "nvinfer", version, cuda)
        self.add_library("libnvonnxparsers", "nvonnxparser", version, cuda, packing="zstd")
        parser = {f"{INCLUDE}/NvOnnxParser.h": "int nvonnxparserAnswer(void);", f"{LIB}/libnvonnxparser_static.a": ""}
        parser[f"{LIB}/libnvonnxparser.so"] = Link(f"libnvonnxparser.so.{version.partition('.')[0]}")
        trtexec = {"usr/src/tensorrt/bin/trtexec": Program(f"#!/bin/sh\necho {version}\n")}
        for name, files in {
            "libnvinfer-headers-dev": {f"{INCLUDE}/NvInfer.h": "int nvinferAnswer(void);"},
            "libnvonnxparsers-dev": parser,
            "libnvinfer-bin": trtexec | {"usr/bin/trtexec": Link("../src/tensorrt/bin/trtexec")},
        }.items():
            self.add(name, f"{version}-1+cuda{cuda}", files, packing="gzip")
