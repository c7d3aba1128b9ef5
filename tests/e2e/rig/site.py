"""A mirror with every library as an archive and as a wheel, each with a real shared library in it."""

from .releases import Link, noise
from .wheels import library_files, publish, shared_library

BULK = 30_000
LIBRARIES = ("cublas", "curand", "cufft", "cusparse", "cusolver", "nvrtc")


def archive_files(name, major=12):
    soname = f"lib{name}.so.{major}"
    return {
        f"include/{name}.h": f"int {name}Answer(void); /* from the archive */\n",
        f"lib/{soname}": shared_library(soname, BULK),
        f"lib/lib{name}.so": Link(soname),
        f"lib/lib{name}_static.a": noise(BULK, 1),
    }


def add_libraries(mirror, releases=("12.8.0", "12.8.1"), cudnns=("9.8.0", "9.10.2")):
    wheels = mirror.root / "wheels"
    for release in releases:
        for name in ("cuda_nvtx", "cuda_profiler_api"):
            mirror.add(release, name, {f"include/{name}.h": ""})
        for name in LIBRARIES:
            component, project = ("cuda_nvrtc", "cuda-nvrtc") if name == "nvrtc" else (f"lib{name}", name)
            mirror.add(release, component, archive_files(name))
            publish(wheels, f"nvidia-{project}-cu12", release, library_files(name, bulk=BULK), mirror.platform)
    for label in cudnns:
        mirror.add(
            label, "cudnn", archive_files("cudnn", 9) | {"include/cudnn_version.h": label}, "cudnn", None, "cuda12"
        )
        publish(wheels, "nvidia-cudnn-cu12", label, library_files("cudnn", 9, bulk=BULK), mirror.platform)


def bytes_of_archives(server):
    """How much of the archives and wheels the server has been asked for."""
    total = 0
    for request in server.requests:
        file = server.root / request.path.lstrip("/")
        if file.suffix in (".xz", ".zip", ".whl") and file.exists():
            first, _, last = request.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
            size = file.stat().st_size
            total += min(int(last) + 1 if last else size, size) - int(first)
    return total
