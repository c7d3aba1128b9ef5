"""Other platforms' layouts, the old installers, and what only the Windows program does."""

import hashlib
import json
import re
import shutil
import subprocess

import pytest
from rig.box import BINARY, EMULATOR, PLATFORM, WINDOWS, local, snapshot, tool
from rig.releases import PLATFORMS, library

windows = pytest.mark.skipif(not WINDOWS, reason="only for the Windows program")


def test_the_default_platform_is_this_machines(box):
    assert box.json("resolve", "12.8")["platform"] == PLATFORM


@pytest.mark.parametrize(
    "platform, file",
    zip(PLATFORMS, ["lib64/libcudart.so", "targets/sbsa-linux/lib/libcudart.so", "bin/x64/cudart64.dll"]),
)
def test_any_platforms_toolkit_can_be_laid_out_here(bare, platform, file):
    bare.mirror.release("13.0.2", [platform])
    assert "13.0.2" in (bare.install("13", "--platform", platform, "--prefix", "tree") / file).read_text()
    bare.run("verify", "--prefix", "tree")


@pytest.mark.parametrize("platform, folder", [("windows-x86_64", "x64"), ("windows-arm64", "arm64")])
def test_windows_trees_are_normalised_by_what_an_archive_holds(bare, platform, folder):
    bare.mirror.release("13.4.1", [platform])
    bare.mirror.add(
        "13.4.1", "libcublas", {"lib/old64.dll": "", "lib/old.lib": "", "lib/Win32/w.lib": ""}, platform=platform
    )
    bare.mirror.add("13.4.1", "cuda_cupti", {"lib/cupti64.dll": "", "include/cupti.h": ""}, platform=platform)
    root = bare.install("13.4", "-c", "compiler,cublas,cupti", "--platform", platform, "--prefix", "tree")
    expected = [
        "bin/old64.dll",
        f"lib/{folder}/old.lib",
        "lib/Win32/w.lib",
        "bin/cupti64.dll",
        "extras/CUPTI/lib64/cupti64.dll",
    ]
    expected += ["extras/visual_studio_integration/MSBuildExtensions/CUDA 13.4.props"]
    assert [path for path in expected if not (root / path).is_file()] == []
    assert not any(path.is_symlink() for path in root.rglob("*"))
    bare.run("remove", "--prefix", "tree")
    assert not root.exists()


@pytest.mark.parametrize("release", ["12.8.1", "13.0.2"])
def test_a_target_adds_only_what_is_compiled_and_linked_against(bare, release):
    bare.mirror.release(release, PLATFORMS[:2])
    request = [release, "--platform", "amd64", "--target", "sbsa", "--prefix", "tree"]
    root = bare.install(*request)
    assert "linux-sbsa" in (root / "targets/sbsa-linux/lib/libcudart.so").read_text()
    assert "linux-x86_64" in (root / "lib64/libcudart.so").read_text()
    assert (root / "targets/sbsa-linux/include/crt/host_config.h").exists() and not (root / "share/displaced").exists()
    assert "set(CMAKE_SYSTEM_PROCESSOR aarch64)" in bare.run("env", *request, "--format", "cmake").stdout


def fill(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def make_run(folder, path):
    target = "targets/x86_64-linux"
    files = {
        "cuda_nvcc/bin/nvcc": "nvcc",
        f"cuda_nvcc/{target}/include/crt/host_config.h": "",
        f"cuda_cudart/{target}/lib/libcudart.so.11": "",
        f"libcublas/{target}/include/cublas.h": "",
        "cuda_samples/sample.cu": "",
        "cuda_samples/an odd name? ": "",
        "NVIDIA-Linux-driver.run": "",
        "EULA.txt": "terms",
    }
    fill(folder / "builds", files)
    fill(folder, {"cuda-installer": "#!/bin/sh\ntouch ran\n"})
    for component in ("cuda_nvcc", "libcublas"):
        (folder / "builds" / component / "include").symlink_to(f"{target}/include")
    subprocess.run([tool("makeself"), "--quiet", "--gzip", folder, path, "CUDA", "./cuda-installer"], check=True)
    return ["bin/nvcc", "include/crt/host_config.h", "lib64/libcudart.so.11", "share/licenses/cuda_nvcc/LICENSE"]


def make_exe(folder, path):
    msbuild = "extras/visual_studio_integration/MSBuildExtensions/CUDA 11.2.props"
    files = {
        "cuda_nvcc/nvcc/bin/nvcc.exe": "nvcc",
        "cuda_nvcc/nvcc/nvcc.nvi": "",
        "cuda_cudart/cudart/lib/x64/cudart.lib": "",
        "libcublas/cublas/bin/cublas64_11.dll": "",
        "libcublas/cublas_dev/include/cublas.h": "",
        "EULA.txt": "terms",
        f"visual_studio_integration/CUDAVisualStudioIntegration/{msbuild}": "",
        "Display.Driver/x/sample.cu": "",
    }
    fill(folder, files)
    filters = "-m0=BCJ2 -m1=LZMA2 -m2=LZMA -m3=LZMA -mb0:1 -mb0s1:2 -mb0s2:3".split()
    subprocess.run(
        [tool("7z"), "a", *filters, folder.parent / "payload.7z", "."], cwd=folder, check=True, capture_output=True
    )
    extractor = b"MZ" + bytes(500_000) + b"7z\xbc\xaf\x27\x1c a constant in the extractor's own code"
    path.write_bytes(extractor + (folder.parent / "payload.7z").read_bytes())
    return ["bin/nvcc.exe", "lib/x64/cudart.lib", msbuild, "share/licenses/cuda_nvcc/LICENSE"]


@pytest.mark.parametrize("platform, make", [("linux-x86_64", make_run), ("windows-x86_64", make_exe)])
def test_an_old_installer_is_verified_unpacked_and_fetched_once(bare, platform, make):
    bare.run("lock", "11.2.2", "-c", "compiler,cublas", "--platforms", platform)
    lock = (bare.cwd / "cudaup.lock").read_text()
    archive = json.loads(lock)["toolkits"][0]["components"][0]
    path = bare.mirror.root / archive["path"]
    path.parent.mkdir(parents=True)
    expected = make(bare.folder / "payload", path)
    request = ["--locked", "--platform", platform, "--store", "--prefix", "tree"]
    if shutil.disk_usage(bare.folder).free < 10**10:
        pytest.skip("an installer is taken to need 9 GB")
    message = bare.refuse(5, "install", *request)
    assert "about 3.0 GB" in message and archive["sha256"] in message

    # Only a lock can put the fixture's digest in the place of NVIDIA's.
    bare.write("cudaup.lock", lock.replace(archive["sha256"], hashlib.sha256(path.read_bytes()).hexdigest()))
    bare.server.requests.clear()
    root = bare.install(*request, "-c", "compiler")
    assert [name for name in expected if not (root / name).is_file()] == []
    assert not (root / "include/cublas.h").exists()
    assert (bare.install(*request) / "include/cublas.h").exists() and len(bare.server.requests) == 1
    assert not [file for file in (*bare.home.rglob("*"), *root.rglob("*")) if file.name in ("sample.cu", "ran")]
    assert not list(root.rglob("*.nvi"))
    assert "cuda_nvprof" not in (root / "version.json").read_text()

    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    bare.run("lock", "-c", "compiler,cufft", "--upgrade")
    bare.write("cudaup.lock", (bare.cwd / "cudaup.lock").read_text().replace(archive["sha256"], digest))
    assert "has no cufft" in bare.refuse(3, "install", *request)


def test_long_paths_and_accents(bare):
    deep = "/".join(["include", *["é" + "long" * 12] * 7, "deep.h"])
    bare.mirror.add("12.8.1", "cuda_nvrtc", library("nvrtc", "1", PLATFORM) | {deep: "deep"})
    bare.env["CUDAUP_HOME"] = bare.folder / "Zoë Müller 日本"
    assert (bare.install("12.8", "-c", "nvrtc") / deep).read_text() == "deep"
    for command in (["verify"], ["remove", "12.8"], ["gc"]):
        bare.run(*command)
    assert not list(bare.folder.rglob("deep.h"))


def windows_program(box, *command, **options):
    return subprocess.run([*EMULATOR, *command], cwd=box.cwd, env=box.environment({}), capture_output=True, **options)


@windows
def test_activation_has_every_dll_folder_and_the_versioned_variable(box):
    root = box.install("13")
    env = box.json("env", "13")
    assert [local(folder) for folder in env["PATH"].split(";")[:2]] == [root / "bin", root / "bin/x64"]
    assert local(env["CUDA_PATH"]) == local(env["CUDA_PATH_V13_0"]) == root
    assert "$env:CUDA_PATH = '" in box.run("env", "13").stdout


@windows
def test_cmd_takes_its_script(box):
    box.install("12.8", "--prefix", "a b&c%OS%^(d)")
    script = box.run("env", "--prefix", "a b&c%OS%^(d)", "--format", "cmd").stdout.replace("\n", "\r\n")
    box.write("activate.bat", script + "@set CUDA_HOME\r\n")
    assert windows_program(box, "cmd", "/c", "activate.bat", text=True).stdout.strip().endswith("\\a b&c%OS%^(d)")


@windows
def test_run_passes_on_arguments_and_the_exit_code(box):
    box.run("run", "12.8", "--", "cmd", "/c", "exit", "42", code=42)
    box.write("build.bat", "@exit /b %1\r\n")
    box.run("run", "12.8", "--", ".\\build", "7", code=7)
    for word in ['a "b" c', "a b\\", 'x\\"y', "é&%PATH%"]:
        assert f"'{word}'" in box.run("run", "12.8", "--", BINARY, word, code=2).stderr
    box.refuse(127, "run", "12.8", "--", "no-such-program")


@windows
def test_use_can_set_and_restore_the_users_environment(box):
    def registry():
        return windows_program(box, "reg", "query", "HKCU\\Environment", text=True).stdout

    before = registry()
    try:
        box.run("use", "12.8", "--user-environment")
        assert "CUDA_PATH_V12_8" in registry()
        for in_another_home in ("13", "--none"):
            box.run("use", in_another_home, env={"CUDAUP_HOME": box.folder / "other-home"})
            assert "CUDA_PATH_V12_8" in registry()
        box.run("use", "13")
        assert "13.0.2\\bin" in registry() and "12.8.1" not in registry()
    finally:
        box.run("use", "--none")
    assert registry() == before


@windows
def test_git_bash_gets_bash_with_its_own_kind_of_path(box):
    root = box.install("13")
    script = box.run("env", "13", env={"MSYSTEM": "MINGW64"}).stdout
    (folders,) = re.findall(r"export PATH='(.*)'", script)
    assert re.fullmatch(r"/[a-z]/.*", folders) and folders.split(":")[0].endswith(f"/{root.name}/bin")
    assert ";" not in folders and "\\" not in folders and "export CUDA_PATH=" in script


@windows
def test_registering_with_every_visual_studio_is_reversible(box, studios):
    before = [snapshot(folder) for folder in studios]
    for undo in (["install", "12.8", "--register-visual-studio=false"], ["remove", "12.8"]):
        box.run("install", "12.8", "--register-visual-studio")
        assert all((folder / "CUDA 12.8.props").exists() for folder in studios)
        box.run(*undo)
        assert [snapshot(folder) for folder in studios] == before
    assert not (box.home / "toolkits/12.8.1").exists()


@windows
def test_a_supported_toolset_is_chosen(box, studios):
    box.install("12.8")
    assert "14.44.2" in box.json("env", "12.8")["CUDAHOSTCXX"]
    box.mirror.release("12.1.1")
    assert "add an MSVC toolset" in box.run("install", "12.1").stderr


def test_windows_on_arm_is_built_for_from_x64(bare):
    bare.mirror.release("13.4.1", ["windows-x86_64", "linux-x86_64"])
    for name, stem in (("cuda_cudart", "cudart"), ("libcublas", "cublas")):
        files = {f"include/{stem}.h": "for Arm", f"lib/arm64/{stem}.lib": "", f"bin/arm64/{stem}64_13.dll": ""}
        bare.mirror.add("13.4.1", name, files, platform="windows-arm64")
    tree = bare.install("13.4", "-c", "compiler,cublas", "--platform", "windows", "--target", "windows-arm64")
    wanted = [
        "bin/nvcc.exe",
        "lib/x64/cudart.lib",
        "lib/arm64/cudart.lib",
        "lib/arm64/cublas.lib",
        "bin/arm64/cublas64_13.dll",
    ]
    assert all((tree / path).exists() for path in wanted) and not (tree / "share/displaced").exists()
    assert "Windows to Windows" in bare.refuse(3, "resolve", "13.4", "--platform", "linux", "--target", "windows-arm64")
