import os
import shlex
import signal
import subprocess

import pytest
from rig.box import BINARY, EMULATOR, REDIST, ROOT, WINDOWS, Box, needs_redist, tool
from rig.catalog import write_catalog

SANITIZER = os.environ.get("CUDAUP_SANITIZED")
# The files that a slower way of running cudaup leaves out, as it cannot change their results. A new file runs everywhere.
ONLY_LOGIC = {"resolve", "matrix", "spellings", "hints", "layers", "docs"}
ABOUT_CHOOSING = {"action_steps", "activation", "builds", "compilers", "decide", "everyday", "for_python", "owners"}
ABOUT_CHOOSING |= {"dependency_files", "python_imports", "second_server"}
ABOUT_CHOOSING |= {"check", "partial_mirrors", "project", "released", "workstation"}
SAME_ON_ANY_PROCESSOR = ONLY_LOGIC | ABOUT_CHOOSING | {"clusters", "indexes", "network", "ownership"}
NO_OTHER_THREADS = ONLY_LOGIC | ABOUT_CHOOSING | {"histories", "ownership", "platforms"}


def left_out():
    if SANITIZER == "tsan":
        return NO_OTHER_THREADS
    if SANITIZER:
        return {"resolve", "hints", "layers", "docs"}  # The unit tests put the resolver through more.
    if EMULATOR:
        return ONLY_LOGIC if WINDOWS else SAME_ON_ANY_PROCESSOR
    return set()


collect_ignore = [f"test_{name}.py" for name in left_out()]


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, and cudaup would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("native") and (EMULATOR or WINDOWS):
        pytest.skip("only for the native Linux program")
    if item.get_closest_marker("unsanitized") and SANITIZER:
        pytest.skip("not under a sanitizer")
    if item.originalname == "test_memory_is_bounded_on_many_cores_and_by_a_cgroup" and BINARY.parent.name == "dev":
        pytest.skip("its bounds are those of the optimised program")


@pytest.fixture
def bare(tmp_path):
    """A box whose mirror is empty."""
    box = Box(tmp_path)
    yield box
    box.server.close()


@pytest.fixture
def box(bare):
    """A box whose mirror has three releases."""
    for release in ("12.8.0", "12.8.1", "13.0.2"):
        bare.mirror.release(release)
    return bare


@pytest.fixture(scope="session", params=["generated", pytest.param("real", marks=needs_redist)])
def catalog(request, tmp_path_factory):
    """A folder with the manifests of every release and library."""
    return REDIST if request.param == "real" else write_catalog(tmp_path_factory.mktemp("catalog"))


@pytest.fixture
def resolve(bare, catalog):
    def run(request, code=0, mirror=catalog):
        platform = [] if "--platform" in request else ["--platform", "linux-x86_64"]
        return bare.json("resolve", *shlex.split(request), *platform, "--mirror", mirror, code=code)

    return run


@pytest.fixture(scope="session")
def build_library(tmp_path_factory):
    """Compiles one of rig/*.c into a shared library."""

    def build(source, name):
        library = tmp_path_factory.mktemp("library") / name
        command = [tool("gcc"), "-shared", "-fPIC", f"-Wl,-soname,{name}", ROOT / "tests/e2e/rig" / source]
        subprocess.run([*command, "-o", library, "-ldl"], check=True)
        return library

    return build


@pytest.fixture(scope="session")
def drivers(build_library):
    if os.path.exists("/dev/nvidiactl"):
        pytest.skip("a real driver would answer where a stand-in declines")
    folders = [build_library("driver.c", name).parent for name in ("libnvidia-ml.so.1", "libcuda.so.1")]
    return {"LD_LIBRARY_PATH": ":".join(map(str, folders))}


@pytest.fixture
def runner(box):
    """The variables of a runner, and a function that gives what a step wrote to one of its files."""
    names = ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_ENV", "GITHUB_STEP_SUMMARY")
    box.env |= {name: box.write(name, "") for name in names} | {"RUNNER_TEMP": box.folder, "RUNNER_OS": "Linux"}
    return lambda name: (box.cwd / name).read_text()


@pytest.fixture
def studios(box):
    """Two instances of Visual Studio, and a vswhere that reports them."""
    folders = []
    for name, toolset in (("Community", "14.51.1"), ("BuildTools", "14.44.2")):
        box.write(f"{name}/VC/Tools/MSVC/{toolset}/bin/Hostx64/x64/cl.exe", "")
        folders.append(box.write(f"{name}/MSBuild/Microsoft/VC/v170/BuildCustomizations/masm.props", "theirs").parent)
    lines = "".join(f'puts("{(box.cwd / name).as_posix()}");' for name in ("Community", "BuildTools"))
    source = box.write("vswhere.c", f"int puts(const char*); int main(void) {{ {lines} }}")
    subprocess.run([tool("x86_64-w64-mingw32-gcc-posix"), source, "-o", box.bin / "vswhere.exe"], check=True)
    box.env["WINEPATH"] = "Z:" + str(box.bin).replace("/", "\\")
    return folders
