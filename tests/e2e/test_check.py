"""check and deploy."""

import re
import struct
import zipfile

import pytest
from rig.box import EMULATOR, PLATFORM, WINDOWS
from rig.programs import elf, pe, users_wheel
from rig.releases import Link, noise
from rig.wheels import publish

linux = pytest.mark.skipif(PLATFORM != "linux-x86_64", reason="the programs are x86_64's")
WHEEL = "app-1.0-py3-none-any.whl"
CUBLAS = "libcublas.so.12:cublasCall"
TO_CUBLAS = "$ORIGIN/../nvidia/cublas/lib"


def extension(needs=CUBLAS, run_path=TO_CUBLAS):
    return elf("_core.so", "init", needs, f"-Wl,-rpath,{run_path}" if run_path else "")


def check(box, files, *requirements, kinds=(), options=()):
    """Checks a wheel of these files, which must have problems of just these kinds."""
    box.write(WHEEL, users_wheel(files if isinstance(files, dict) else {"app/_core.so": files}, *requirements))
    return check_file(box, WHEEL, *options, kinds=kinds)


def check_file(box, *arguments, kinds=()):
    found = box.json("check", *arguments, code=3 if kinds else 0)
    assert {problem["kind"] for problem in found["problems"]} == set(kinds) and found["loads"] == (not kinds)
    return found


def test_a_wheel_is_told_what_to_add_and_then_passes(box):
    needs = f"{CUBLAS} libcudart.so.12:cudaFree libcuda.so.1:cuInit libcudnn.so.9:cudnnCall"
    found = check(box, extension(needs, ""), kinds=["missing-requirement", "missing-run-path"])
    assert found["requirements"] == ["nvidia-cublas-cu12", "nvidia-cuda-runtime-cu12", "nvidia-cudnn-cu12==9.*"]
    paths = [f"$ORIGIN/../nvidia/{name}/lib" for name in ("cublas", "cuda_runtime", "cudnn")]
    assert found["run_paths"] == {"app/_core.so": paths}
    assert found["auditwheel_excludes"] == ["libcublas.so.12", "libcuda.so.1", "libcudart.so.12", "libcudnn.so.9"]
    text = box.run("check", WHEEL, code=3).stdout
    assert '  "nvidia-cublas-cu12",\n' in text and f"-Wl,-rpath,'{':'.join(paths)}'" in text
    check(box, extension(needs, ":".join(paths)), *found["requirements"])


def test_cuda_13_has_one_folder_and_projects_without_a_suffix(box):
    files = {"app-1.0.data/platlib/a/b/_core.so": extension("libcufft.so.12:cufftCall libcurand.so.10:curandCall", "")}
    found = check(box, files, kinds=["missing-requirement", "missing-run-path"])
    assert found["requirements"] == ["nvidia-cufft==12.*", "nvidia-curand"]
    assert list(found["run_paths"].values()) == [["$ORIGIN/../../nvidia/cu13/lib"]]


@pytest.mark.parametrize(
    "library, requirement, folder",
    [
        ("libnvinfer.so.10", "tensorrt-cu12", "tensorrt_libs"),
        ("libnvcomp.so.5", "nvidia-libnvcomp-cu12", "nvidia/libnvcomp/lib64"),
        ("libcutensor.so.2", "cutensor-cu12>=2.1.0.post1", "cutensor/lib"),
        ("libcudss.so.0", "nvidia-cudss-cu13", "nvidia/cu13/lib"),
    ],
)
def test_separate_libraries_have_folders_of_their_own(box, library, requirement, folder):
    check(box, extension(library, f"$ORIGIN/../{folder}"), requirement)


@pytest.mark.parametrize(
    "requirement, brings_it",
    [
        ("NVIDIA_cublas.cu12 (>=12.1, <13)", True),
        ("nvidia-cusolver-cu12", True),
        ("cuda-toolkit[cudart, cublas]==12.8.1", True),
        ("nvidia-cublas-cu12; sys_platform == 'win32' or (os_name != 'nt' and python_version > '3')", True),
        ('nvidia-cublas-cu12; platform_system == "Linux" and platform_machine in "aarch64 ppc64le"', False),
        ("nvidia-cublas-cu12; extra == 'gpu'", False),
        ("nvidia-cublas-cu12<12", False),
        ("nvidia-cublas", False),
        ("cuda-toolkit[cublas]>=13", False),
        ("cuda-toolkit[cufft]==12.*", False),
    ],
)
def test_requirements_are_read_as_pip_reads_them(box, requirement, brings_it):
    check(box, extension(), requirement, kinds=[] if brings_it else ["missing-requirement"])


def test_an_extension_of_pytorch_gets_what_pytorch_loads(box):
    assert "import torch first" in check(box, extension(run_path=""), "torch>=2.8")["notes"][0]
    check(box, extension("libnppc.so.12", ""), "torch", kinds=["missing-requirement", "missing-run-path"])


@pytest.mark.parametrize("tags, kinds", [("disable", []), ("enable", ["missing-run-path"])])
def test_only_an_rpath_serves_the_libraries_below(box, tags, kinds):
    core = elf("_core.so", "init", "libown.so:own", f"-Wl,--{tags}-new-dtags,-rpath,$ORIGIN:{TO_CUBLAS}")
    check(
        box, {"app/_core.so": core, "app/libown.so": elf("libown.so", "own", CUBLAS)}, "nvidia-cublas-cu12", kinds=kinds
    )


@pytest.mark.parametrize("path", ["/root/.local/share/cudaup/toolkits/12.8.1/lib64", "/project/cuda/lib", "lib"])
def test_a_run_path_of_the_build_machine_is_caught(box, path):
    found = check(box, extension(run_path=f"{TO_CUBLAS}:{path}"), "nvidia-cublas-cu12", kinds=["foreign-run-path"])
    assert path in found["problems"][0]["message"]
    check(box, extension(run_path=f"{TO_CUBLAS}:/usr/local/cuda/lib64"), "nvidia-cublas-cu12")


def test_two_majors_in_one_wheel_are_caught(box):
    files = {"app/a.so": extension(), "app/b.so": extension("libcublas.so.13", "$ORIGIN/../nvidia/cu13/lib")}
    check(box, files, "nvidia-cublas-cu12", "nvidia-cublas", kinds=["two-majors"])


@linux
def test_a_stub_or_the_driver_in_a_wheel_is_caught_and_a_real_library_is_not(box):
    real = elf("libcublas.so.12", "cublasCall")
    box.mirror.add("12.8.1", "libcublas", {"lib/libcublas.so.12": real})
    stub = (box.install("12.8.1", "-c", "cublas", "--link-only") / "lib64/stubs/libcublas.so").read_bytes()
    files = {"app/_core.so": extension(run_path="$ORIGIN")}
    assert check(box, files | {"app/libcublas.so.12": real})["auditwheel_excludes"] == []
    check(box, files | {"app/libcublas.so.12": stub}, kinds=["stub"])
    packed = {"app/_core.so": extension("libcuda-0a1b2c3d.so.1:cuInit", "$ORIGIN/../app.libs")}
    packed["app.libs/libcuda-0a1b2c3d.so.1"] = elf("libcuda-0a1b2c3d.so.1", "cuInit")
    assert check(box, packed, kinds=["driver"])["auditwheel_excludes"] == ["libcuda.so.1"]


def test_a_requirement_that_allows_too_old_a_library_is_caught(box):
    for version in ("12.1.0", "12.4.0", "12.6.0", "12.8.0", "12.9.0"):
        library = elf("libcublas.so.12", "cublasCall cublasNew" if version >= "12.6" else "cublasCall")
        files = {"nvidia/cublas/lib/libcublas.so.12": library, "nvidia/cublas/include/cublas.h": ""}
        publish(box.mirror.root / "wheels", "nvidia-cublas-cu12", version, files)
    core, enough = extension(f"{CUBLAS}:cublasNew"), ["nvidia-cublas-cu12>=12.6.0,<13"]
    found = check(box, core, "nvidia-cublas-cu12>=12.4", kinds=["missing-symbol"])
    assert found["requirements"] == enough and "cublasNew, which nvidia-cublas-cu12 12.4.0 lacks" in str(found)
    assert check(box, core, kinds=["missing-requirement"])["requirements"] == enough
    for requirement in (enough[0], "nvidia-cublas-cu12"):
        assert check(box, core, requirement)["notes"] == []
    assert "not checked" in check(box, core, "nvidia-cublas-cu12==12.4.*", options=["--offline"])["notes"][0]


def test_an_environment_is_judged_by_what_it_has(box):
    site = "venv/lib/python3.11/site-packages"
    box.write("venv/pyvenv.cfg", "")
    box.write(f"{site}/nvidia/cublas/lib/libcublas.so.12", elf("libcublas.so.12", "cublasCall"))
    check(box, extension(), options=["--for", "venv"])
    check(box, extension(f"{CUBLAS}:cublasNew"), options=["--for", "venv"], kinds=["missing-symbol"])
    box.write(f"{site}/app/_core.so", extension(run_path=""))
    found = check_file(box, f"{site}/app", "--for", "venv", kinds=["missing-run-path"])
    assert list(found["run_paths"].values()) == [[TO_CUBLAS]]
    assert "not a Python environment" in box.refuse(2, "check", WHEEL, "--for", ".")


def test_a_windows_wheel_needs_its_requirement_and_its_dll_directory(box):
    files = {"app/_core.pyd": pe("init", delayed="nvrtc64_130_0.dll:nvrtcCall")}
    found = check(box, files, kinds=["missing-requirement", "missing-run-path"])
    assert (found["requirements"], found["dll_directories"]) == (
        ["nvidia-cuda-nvrtc==13.*"],
        ["nvidia/cu13/bin/x86_64"],
    )
    line = next(line for line in box.run("check", WHEEL, code=3).stdout.splitlines() if "add_dll_directory" in line)
    check(box, files | {"app/__init__.py": line.strip()}, *found["requirements"])


def test_delayed_imports_are_also_read_where_microsofts_linker_lists_them(box):
    image = bytearray(pe(delayed="cufft64_11.dll:cufftCall"))
    header = struct.unpack_from("<I", image, 60)[0]
    image[header + 26] = 14  # The linker's version.
    box.write("app.exe", bytes(image))
    check_file(box, "app.exe")
    entry = re.search(rb"(?s)\x01\0\0\0(..\0\0){4}\0{12}", image)[0]
    address, size, offset = struct.unpack_from("<III", image, header + 264 + 12)
    image[offset + size - 64 : offset + size] = entry + bytes(32)
    struct.pack_into("<II", image, header + 136 + 13 * 8, address + size - 64, 64)
    box.write("app.exe", bytes(image))
    assert "cufft64_11.dll at its first call" in str(check_file(box, "app.exe", kinds=["missing-library"]))


def test_tables_in_the_middle_of_a_large_member_are_read(box):
    symbols = ":".join(f"cublasCall{number}" for number in range(300))
    core = box.write("core.so", elf("_core.so", "init", f"libcublas.so.12:{symbols}", bulk=9_000_000))
    box.shell(f"patchelf --set-rpath '{TO_CUBLAS}' core.so")
    library = elf("libcublas.so.12", symbols.replace(":", " ").removesuffix(" cublasCall299"))
    files = {"app/_core.so": core.read_bytes() + noise(5_000_000), "nvidia/cublas/lib/libcublas.so.12": library}
    assert "imports cublasCall299, which" in check(box, files, kinds=["missing-symbol"])["problems"][0]["message"]


def test_what_is_damaged_or_past_a_limit_is_refused(box):
    good = users_wheel({"app/data": noise(5000), "app/_core.so": extension()})
    with zipfile.ZipFile(box.cwd / "bomb.whl", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("zeros", b"0")
        bomb.filelist[0].file_size = 1 << 31
    files = {
        "cut.whl": (good[:-30], "zip directory"),
        "flipped.whl": (good[:1000] + bytes([good[1000] ^ 1]) + good[1001:], "app/data"),
        "inner.whl": (users_wheel({"app/_core.so": extension()[:3000]}), "ends before its segments"),
        "outside.whl": (users_wheel({"../a.so": extension()}), "../a.so"),
        "bomb.whl": ((box.cwd / "bomb.whl").read_bytes(), "the limit"),
        "cut.so": (extension()[:3000], "ends before its segments"),
        "cut.exe": (pe()[:3000], "ends before its sections"),
        "notes.txt": (b"text", "no 64-bit program"),
    }
    for name, (content, said) in files.items():
        box.write(name, content)
        assert said in box.refuse(2, "check", name)
    assert "no file or folder" in box.refuse(2, "check", "absent")


@pytest.fixture
def app(box):
    """Publishes a cuBLAS, and gives a function that links dist/bin/app against it."""
    needs = {"cublas": "libcublasLt.so.12:cublasLtCall", "cublasLt": "", "nvblas": ""}
    files = {}
    for name, need in needs.items():
        soname = f"lib{name}.so.12"
        files |= {
            f"lib/{soname}.8": elf(soname, f"{name}Call", need, "-Wl,-rpath,$ORIGIN"),
            f"lib/{soname}": Link(f"{soname}.8"),
        }
    box.mirror.add("12.8.1", "libcublas", files)

    def link(run_path="", needs=CUBLAS):
        box.write("dist/bin/app", elf(needs=needs, flags=f"-Wl,-rpath,{run_path}" if run_path else "")).chmod(0o755)

    link()
    return link


@linux
def test_a_program_is_judged_by_its_run_path_or_by_a_prefix(box, app):
    assert check_file(box, "dist", kinds=["missing-library"])["run_paths"] == {"dist/bin/app": ["$ORIGIN"]}
    box.install("--for", "dist", "--prefix", "slim")
    found = check_file(box, "dist/bin/app", "--prefix", "slim")
    assert [one["name"] for one in found["libraries"]] == ["libcublas.so.12", "libcublasLt.so.12"]
    app(needs=f"{CUBLAS}:cublasNew")
    check_file(box, "dist/bin/app", "--prefix", "slim", kinds=["missing-symbol"])
    box.write("out/CMakeCache.txt", "")
    for folder in (box.install("12.8.1", "-c", "cublas") / "lib64", box.cwd / "out/cuda"):
        app(folder)
        check_file(box, "dist/bin/app", kinds=["foreign-run-path", "missing-library"])


@linux
@pytest.mark.parametrize("history", ["list", "install 12.8.1 -c cublas", "install 12.8.1 -c cublas --link-only"])
def test_deploy_copies_what_is_loaded_and_says_what_the_run_path_lacks(box, app, history):
    box.run(*history.split())
    installed = box.installed()
    done = box.run("deploy", "dist/bin/app", "--to", "dist/lib")
    assert "-Wl,-rpath,'$ORIGIN/../lib'" in done.stdout and "warning: dist/bin/app needs libcublas.so.12" in done.stderr
    copied = [path for path in (box.cwd / "dist/lib").rglob("*") if not path.is_dir()]
    names = sorted(path.relative_to(box.cwd / "dist/lib").as_posix() for path in copied)
    assert names == ["libcublas.so.12", "libcublasLt.so.12", "licenses/libcublas/LICENSE"]
    assert all(path.lstat().st_nlink == 1 and not path.is_symlink() for path in copied) and box.installed() == installed
    app("$ORIGIN/../lib")
    again = box.json("deploy", "dist/bin/app", "--to", "dist/lib")
    assert again["loads"] and not any(one["copied"] for one in again["files"])
    box.shell("mv dist moved; moved/bin/app", code=3)
    check_file(box, "moved")


@linux
def test_deploy_never_replaces_a_file_and_never_copies_a_stub_or_the_driver(box, app):
    app(needs=f"{CUBLAS} libcuda.so.1")
    theirs = box.write("dist/bin/libcublasLt.so.12", "theirs")
    assert "differs from" in box.refuse(2, "deploy", "dist/bin/app")
    assert theirs.read_text() == "theirs" and len(list(theirs.parent.iterdir())) == 2
    box.install("12.8.1", "-c", "cublas", "--link-only", "--prefix", "stubs")
    box.refuse(3, "deploy", "dist/bin/app", "--to", "out", "--prefix", "stubs")
    files = box.json("deploy", "dist/bin/app", "--to", "out", "-c", "libnvblas.so.12")["files"]
    assert [one["path"] for one in files][:-1] == ["libcublas.so.12", "libcublasLt.so.12", "libnvblas.so.12"]
    app(needs="libcuda.so.1")
    assert box.json("deploy", "dist/bin/app")["files"] == []


def test_a_windows_program_is_checked_deployed_and_then_starts(box):
    dlls = {"bin/nvrtc64_120_0.dll": pe("nvrtcCall"), "bin/nvrtc-builtins64_128.dll": pe("header")}
    box.mirror.add(
        "12.8.1", "cuda_nvrtc", dlls | {"bin/nvrtc64_120_0.alt.dll": pe("nvrtcCall")}, platform="windows-x86_64"
    )
    box.mirror.add("12.8.1", "cuda_cudart", {"bin/cudart64_12.dll": pe("cudaFree")}, platform="windows-x86_64")
    box.write("dist/app.exe", pe(needs="cudart64_12.dll:cudaFree", delayed="nvrtc64_120_0.dll:nvrtcCall"))
    assert "nvrtc64_120_0.dll at its first call" in str(check_file(box, "dist/app.exe", kinds=["missing-library"]))
    assert "Windows does not look in" in box.run("deploy", "dist/app.exe", "--to", "elsewhere").stderr
    assert box.json("deploy", "dist/app.exe")["loads"]
    names = sorted(path.name for path in box.cwd.glob("dist/*.dll"))
    assert names == ["cudart64_12.dll", "nvrtc-builtins64_128.dll", "nvrtc64_120_0.dll"]
    check_file(box, "dist")
    if WINDOWS:
        box.shell(" ".join([*EMULATOR, "dist/app.exe"]), code=3)
