"""The scheduled workflow's script, and NVIDIA's own client and wheels, on look-alikes of its servers."""

import hashlib
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from rig.apt import INCLUDE, LIB, Repository
from rig.box import BINARY, CACHE, ROOT
from rig.channels import move_to_second_server
from rig.releases import Link
from rig.wheels import publish

TENSORRT = "11.4.0.106"
# The one call that the tests make. NVIDIA's own header is only in its debs.
HEADER = 'extern "C" int getInferLibVersion();\n'
VERSION = '#include <NvInferRuntime.h>\n#include <cstdio>\nint main() { std::printf("%d", getInferLibVersion()); }'


def real_wheel(requirement):
    folder = CACHE / "other-wheels" / requirement
    if not any(folder.glob("*.whl")):
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder, requirement], check=True
        )
    return next(folder.glob("*.whl"))


def serve(box, wheel, project):
    folder = box.mirror.root / "wheels" / project
    folder.mkdir(parents=True)
    shutil.copy(wheel, folder)
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    (folder / "index.html").write_text(f'<a href="{wheel.name}#sha256={digest}">{wheel.name}</a>')


@pytest.fixture
def site(real):
    """The real binaries, on a mirror that a test may add to."""
    shutil.copytree(real.server.root, real.mirror.root, copy_function=os.symlink, dirs_exist_ok=True)
    for manifest in real.mirror.root.glob("cuda/redist/*.json"):
        text = manifest.read_text()
        manifest.unlink()
        manifest.write_text(text)
    real.server.root = real.mirror.root
    real.env["CUDAUP_HOME"] = real.home
    return real


def add_tensorrt(box, *runtimes):
    repository = Repository(box.mirror.root)
    headers = {f"{INCLUDE}/{name}": HEADER for name in ("NvInfer.h", "NvInferRuntime.h")}
    repository.add("libnvinfer-headers-dev", f"{TENSORRT}-1+cuda13.4", headers)
    repository.add_library("libnvinfer", "nvinfer", TENSORRT, "13.4")
    repository.add("cuda-compat-12-8", "570.124.06-0ubuntu1", {"usr/local/cuda-12.8/compat/libcuda.so.1": "driver"})
    for runtime in runtimes:
        wheel = real_wheel(f"tensorrt-{runtime}-cu13-libs=={TENSORRT}")
        serve(box, wheel, f"tensorrt-{runtime}-cu13-libs")
        soname = f"libnvinfer_{runtime}.so.11"
        library = zipfile.ZipFile(wheel).read(f"tensorrt_{runtime}_libs/{soname}") if runtime == "dispatch" else ""
        files = {f"{LIB}/{soname}.4.0": library, f"{LIB}/{soname}": Link(f"{soname}.4.0")}
        repository.add(f"libnvinfer-{runtime}11", f"{TENSORRT}-1+cuda13.4", files)
    repository.scan()


def test_a_program_links_to_stubs_of_tensorrts_real_runtimes_and_runs_on_them(site):
    add_tensorrt(site, "lean", "dispatch")
    site.write("version.cpp", VERSION)
    for runtime, source in (("lean", []), ("dispatch", []), ("dispatch", ["--source", "redist"])):
        request = ["run", "13.0", "-c", f"tensorrt-{runtime}", *source]
        site.run(*request, "--link-only", "--", "c++", "version.cpp", f"-lnvinfer_{runtime}")
        assert site.run(*request, "--", "./a.out").stdout == "110400"


def test_mathdx_and_nvcomp_come_from_their_real_wheels(site):
    serve(site, real_wheel("nvidia-mathdx==25.6.0"), "nvidia-mathdx")
    serve(site, real_wheel("nvidia-libnvcomp-cu13==6.0.0.12"), "nvidia-libnvcomp-cu13")
    site.mirror.add("6.0.0.12", "nvcomp", {"include/nvcomp.h": "#error not the wheel's"}, "nvcomp", variant="cuda13")
    site.write(
        "use/a.cpp", "#include <nvcomp.h>\nint main() { nvcompProperties_t own; return nvcompGetProperties(&own); }"
    )
    site.write(
        "use/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.22)\nproject(a CXX)\nfind_package(nvcomp REQUIRED)\n"
        "add_executable(a a.cpp)\ntarget_link_libraries(a nvcomp::nvcomp)",
    )
    site.write("use/b.hpp", "#include <cufftdx.hpp>")
    script = 'cmake -S use -B b && cmake --build b && b/a && ls "$MATHDX_ROOT"/include/cufftdx.hpp "$MATHDX_ROOT"/external/cutlass'
    site.run("run", "13.0", "--for", "use", "--", "sh", "-c", script)


def test_nvidias_own_client_takes_the_same_files_from_the_second_server(bare):
    bare.mirror.release("13.4.0")
    move_to_second_server(bare.mirror, "13.4.0", "preview")
    zipfile.ZipFile(real_wheel("nvidia-binarchive==0.7.0")).extractall(bare.cwd)
    client = (
        "nvidia_binarchive/parse_redist.py --product cuda --channel preview --label 13.4.0 --os linux --arch x86_64"
    )
    bare.shell(f"{sys.executable} {client}", env={"DOMAIN_HOST": bare.server.url})
    theirs = {request.path for request in bare.server.requests}
    bare.server.requests.clear()
    bare.install("13.4.0", "-c", "compiler,cublas")
    assert {request.path for request in bare.server.asked("bin-archive")} == theirs and len(theirs) > 5


def test_the_scheduled_check_passes_on_a_mirror_and_names_what_is_new(site):
    add_tensorrt(site, "dispatch")
    site.mirror.release("13.4.0")
    move_to_second_server(site.mirror, "13.4.0", "preview")
    script = (
        f"{sys.executable} {ROOT}/scripts/check-servers --program {BINARY} --mirror {site.server.url} --release 13.0"
    )
    # This mirror has no installer, and of NVRTC for 13.0 no static library and no wheel.
    assert "all is in step" in site.shell(f"{script} --skip installer static wheel").stdout

    site.mirror.add("13.9.0", "libcunew", {"include/cunew.h": ""})
    publish(site.mirror.root / "wheels", "nvidia-cunew", "1.0", {})
    others = "installer wheel redist link-only runtime-only apt tensorrt compat preview"
    said = site.shell(f"{script} --skip {others}", code=1).stdout
    assert all(news in said for news in ("static fails", "lacks 13.9.0", "lacks libcunew", "lacks nvidia-cunew"))
