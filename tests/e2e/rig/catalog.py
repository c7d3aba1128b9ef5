"""Manifests, with no archives behind them, for every release and library that manifests/ knows."""

import hashlib
import json
import operator
import re
from pathlib import Path

DATA = Path(__file__).resolve().parents[3]
RELATIONS = {">=": operator.ge, "<=": operator.le, "!=": operator.ne, "<": operator.lt, ">": operator.gt}

# So that a mirror which lacks a release is part of every test.
UNPUBLISHED = {"12.8.2", "13.0.3", "13.1.0", "13.1.2", "13.2.0", "13.2.2", "13.3.1"}

# Where a test names a version. All others take their label's.
VERSIONS = {
    ("cuda_cccl", "12.8.1"): "12.8.90",
    ("cuda_nvrtc", "12.8.1"): "12.8.93",
    ("cuda_profiler_api", "12.8.1"): "12.8.90",
    ("cuda_crt", "13.0.2"): "13.0.88",
    ("libnvvm", "13.0.2"): "13.0.88",
    ("cccl", "13.5.0"): "13.3.5.0.6",
    ("libcublas", "12.4.1"): "12.4.5.8",
    ("libcublas", "12.9.1"): "12.9.1.4",
    ("cudnn", "8.9.7"): "8.9.7.29",
    ("cudnn", "9.3.0"): "9.3.0.75",
    ("cudnn", "9.10.2"): "9.10.2.21",
    ("cudnn", "9.14.0"): "9.14.0.64",
    ("cuquantum", "23.10.0"): "23.10.0.6",
    ("cuquantum", "26.11.0"): "26.11.0.4",
    ("libcutensor", "1.7.0"): "1.7.0.1",
    ("libcutensor", "2.8.1"): "2.8.1.0",
    ("cuda_nvcc", "12.8.1"): "12.8.93",
    ("cuda_nvcc", "12.4.0"): "12.4.99",
    ("cuda_nvcc", "12.6.3"): "12.6.85",
}


def data(name, key):
    return json.loads((DATA / f"{name}.json").read_text())[key]


def numbers(version):
    return [int(number) for number in version.partition("-")[0].split(".")]


def holds(range_, version):
    terms = re.findall(r"([<>=!]*)([\d.]+)", range_)
    return all(
        RELATIONS.get(relation, operator.eq)(numbers(version)[: len(numbers(bound))], numbers(bound))
        for relation, bound in terms
    )


def archive(name, platform, version, variant=""):
    ending = "zip" if platform.startswith("windows") else "tar.xz"
    path = f"{name}/{platform}/{name}-{platform}-{version}{variant and '_'}{variant}-archive.{ending}"
    return {"relative_path": path, "sha256": hashlib.sha256(path.encode()).hexdigest(), "size": "1000"}


def platforms_of(row):
    return [
        platform
        for platform in data("platforms/platforms", "platforms")
        if all(row.get(key, platform[key]) == platform[key] for key in ("system", "processor"))
    ]


def toolkit_manifest(release):
    manifest = {}
    for row in [*data("manifests/components", "components"), {"name": "nvidia_driver"}]:
        name, absent = row["name"], row.get("absent", {})
        version = VERSIONS.get((name, release), release)
        archives = {
            platform["name"]: archive(name, platform["name"], version)
            for platform in platforms_of(row)
            if holds(platform.get("cuda", ""), release) and not holds(absent.get(platform["name"], "0"), release)
        }
        if name == "cuda_compat" and holds("<13.1", release):
            archives = {key: value for key, value in archives.items() if key == "linux-aarch64"}
        if archives and holds(row.get("cuda", ""), release):
            manifest[name] = {"name": name, "license": "CUDA Toolkit", "version": version, **archives}
    return manifest


def library_manifest(library, label):
    support = [row for row in library["versions"] if holds(f">={row['since']}", label)][-1]
    majors = [major for major in (11, 12, 13) if any(holds(support.get("cuda", ""), f"{major}.{n}") for n in (0, 8))]
    manifest = {}
    for name in library["components"]:
        version = VERSIONS.get((name, label), label.partition("-")[0])
        manifest[name] = {"name": name, "license": library["title"], "version": version}
        for platform in platforms_of(library):
            variants = {f"cuda{major}": archive(name, platform["name"], version, f"cuda{major}") for major in majors}
            manifest[name][platform["name"]] = variants
    return manifest


def write_catalog(root):
    def write(product, label, manifest):
        path = root / product / "redist" / f"redistrib_{label}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(manifest))

    for row in data("manifests/releases", "releases"):
        if row["release"] not in UNPUBLISHED:
            write("cuda", row["release"], toolkit_manifest(row["release"]))
    for library in data("manifests/libraries", "libraries"):
        for label in (label for label in library["labels"] if not label.endswith((".zip", ".deb", ".wheel"))):
            write(library["product"], label, library_manifest(library, label))
    return root
