"""env, run and the formats, each in its real consumer."""

import os
import json
import sys

import pytest
from rig.box import snapshot, tool

pytestmark = pytest.mark.native
AWKWARD = "a b'c\"d$HOME`id`é’[x]{y}"
DUMP = f"{sys.executable} -c 'import json, os; print(json.dumps(dict(os.environ)))'"
PWSH = ("pwsh", "-NoProfile", "-NonInteractive", "-Command")
SHELLS = {
    "bash": (("bash", "-euc"), 'eval "$(cudaup env {})"'),
    "zsh": (("zsh", "-feuc"), 'eval "$(cudaup env {} --format zsh)"'),
    "fish": (("fish", "-Nc"), "cudaup env {} --format fish | source"),
    "powershell": (PWSH, "cudaup env {} --format powershell | Out-String | Invoke-Expression"),
}
QUIET_PWSH = {"POWERSHELL_TELEMETRY_OPTOUT": 1, "POWERSHELL_UPDATECHECK": "Off"}


@pytest.fixture
def awkward(box):
    box.env |= QUIET_PWSH | {"CUDAUP_HOME": box.folder / AWKWARD}
    return box.install("12.8")


def test_the_variables(box):
    root = box.install("12.8", "--arch", "80")
    env = box.json("env", "12.8", "--arch", "8.6,100a-real,90", env={"CUDA_HOME": "/stale", "CUDACXX": "/stale/nvcc"})
    lib = f"{root}/targets/x86_64-linux/lib"
    assert {env[name] for name in ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT")} == {str(root)}
    assert (env["CUDACXX"], env["PATH"].split(":")[0]) == (f"{root}/bin/nvcc", f"{root}/bin")
    assert env["LD_LIBRARY_PATH"] == lib
    assert [os.path.realpath(folder) for folder in env["LIBRARY_PATH"].split(":")] == [lib, f"{lib}/stubs"]
    assert (env["CUDAARCHS"], env["TORCH_CUDA_ARCH_LIST"]) == ("86-real;100a-real;90", "8.6;10.0a;9.0+PTX")
    assert "CUDAARCHS" not in box.json("env", "12.8", env=env)
    assert "LD_LIBRARY_PATH" not in box.json("env", "12.8", "--library-path=false")


def test_a_toolkit_without_nvcc_drops_a_stale_one(box):
    box.install("13", "-c", "nvrtc")
    assert "unset CUDACXX" in box.run("env", "13", env={"CUDACXX": "/stale/nvcc"}).stdout


def test_env_never_installs(box):
    assert "cudaup install 12.8" in box.refuse(3, "env", "12.8") and not box.server.requests


def test_run_installs_and_passes_on_arguments_input_and_the_exit_code(box):
    assert box.run("run", "12.8", "--", "nvcc").stdout == "nvcc 12.8.1\n"
    words = ["a b", "", "--json", "--", "$x"]
    assert (
        box.run("run", "12.8", "--", "sh", "-c", 'printf "%s|" "$@"; exit 42', "-", *words, code=42).stdout
        == "|".join(words) + "|"
    )
    assert box.shell("umask 027; echo in | cudaup run 12.8 -- sh -c 'cat; umask'").stdout == "in\n0027\n"
    box.refuse(127, "run", "12.8", "--", "no-such-program")


def test_env_and_run_write_nothing_and_start_no_compiler_until_it_changes(box):
    box.compiler("g++", 12)
    box.install("12.8")
    before = snapshot(box.home, times=True)
    box.run("env", "12.8")
    box.run("run", "12.8", "--", "true")
    assert (box.folder / "compiler.log").read_text() == "g++\n"
    box.compiler("g++", 9)
    box.run("env", "12.8")
    assert (box.folder / "compiler.log").read_text() == "g++\ng++\n"
    assert snapshot(box.home, times=True) == before


@pytest.mark.parametrize("name", SHELLS)
def test_switching_is_exact_in_each_shell(box, awkward, name):
    shell, activate = SHELLS[name]
    other = box.install("13")
    mine = {"CUDA_HOME": "/mine $x", "LD_LIBRARY_PATH": "/my/lib", "PATH": f"{box.env['PATH']}:{other}/bin:/last"}
    steps = ["12.8 --arch 90", "12.8", "13", "--deactivate"]
    script = "\n".join([DUMP, *(f"{activate.format(step)}\n{DUMP}" for step in steps)])
    start, first, again, second, end = map(json.loads, box.shell(script, shell, env=mine).stdout.splitlines())
    assert first["CUDA_HOME"] == str(awkward) and first["CUDAARCHS"] == "90"
    assert again["PATH"] == first["PATH"] and "CUDAARCHS" not in again
    assert "12.8.1" not in json.dumps(second) and second["PATH"].split(":").count(f"{other}/bin") == 1
    assert end | {"_": "", "SHLVL": ""} == start | {"_": "", "SHLVL": ""}


def test_dotenv(box, awkward):
    box.write(".env", box.run("env", "12.8", "--format", "dotenv").stdout)
    assert box.shell('set -a; . ./.env; nvcc; printf %s "$CUDA_HOME"').stdout == f"nvcc 12.8.1\n{awkward}"


def test_cmake_format(box, awkward):
    box.write("cuda.cmake", box.run("env", "12.8", "--arch", "80,90", "--format", "cmake").stdout)
    box.write("show.cmake", 'include(./cuda.cmake)\nmessage("${CMAKE_CUDA_COMPILER}|${CMAKE_CUDA_ARCHITECTURES}")\n')
    assert box.shell(f"{tool('cmake')} -P show.cmake").stderr == f"{awkward}/bin/nvcc|80;90\n"


def test_modulefile_under_lmod(box):
    tool("tclsh")
    assert "as code" in box.refuse(2, "env", "--prefix", box.install("13", "--prefix", 'a"b'), "--format", "modulefile")
    root = box.install("12.8", "--prefix", "a b'c[x]$HOME é")
    box.write("modules/cuda/12.8", box.run("env", "--prefix", root, "--format", "modulefile").stdout)
    script = """. /usr/share/lmod/lmod/init/bash || exit; module use modules; before=$PATH
        module load cuda/12.8; nvcc; echo "$CUDA_HOME"; module unload cuda; test "$PATH|${CUDA_HOME-}" = "$before|" """
    if box.shell("ls /usr/share/lmod/lmod/init/bash || true").stdout == "":
        pytest.skip("Lmod is not installed")
    assert box.shell(script, ("bash", "-c")).stdout == f"nvcc 12.8.1\n{root}\n"


def test_pkg_config_follows_the_tree_and_knows_where_13_keeps_thrust(box):
    tool("pkg-config")
    box.install("13", "--prefix", "first").rename(box.cwd / "moved é")
    script = """eval "$(cudaup env --prefix moved*)"; eval "set -- $(pkg-config --cflags --libs cudart)"
        ls "${1#-I}/cudart.h" "${2#-I}/thrust/version.h" "${3#-L}/libcudart.so" """
    box.shell(script)


def test_github_format_keeps_values_as_text(box):
    root = box.install("12.8")
    files = {"GITHUB_ENV": box.write("env", "EARLIER=1\n"), "GITHUB_PATH": box.write("path", "")}
    box.run("env", "12.8", "--format", "github", env=files | {"LD_LIBRARY_PATH": "/a\nINJECTED=1"})
    lines = files["GITHUB_ENV"].read_text().splitlines()
    opening = next(line for line in lines if line.startswith("LD_LIBRARY_PATH<<"))
    assert lines[0] == "EARLIER=1" and f"CUDA_HOME={root}" in lines
    assert lines[lines.index(opening) + 2 :][:2] == ["INJECTED=1", opening.partition("<<")[2]]
    assert files["GITHUB_PATH"].read_text() == f"{root}/bin\n"


def test_a_path_that_cannot_go_on_path_is_refused(box):
    box.install("12.8", "--prefix", "a:b")
    assert "cannot go on PATH" in box.refuse(2, "env", "--prefix", "a:b")


def test_a_supported_compiler_is_chosen_where_the_default_is_too_new(box):
    box.mirror.release("12.1.1")
    box.env["PATH"] = box.bin
    box.compiler("g++", 15)
    assert "g++-14" in box.run("install", "12.8").stderr
    older = box.compiler("g++-12", 12)
    newer = box.compiler("g++-14", 14)
    env = box.json("env", "12.8")
    assert env["CUDAHOSTCXX"] == env["NVCC_CCBIN"] == str(newer)
    assert box.json("env", "12.8", "--host-compiler", "gcc-12")["CUDAHOSTCXX"] == str(older)
    assert box.json("env", "12.8", "--host-compiler", older)["CUDAHOSTCXX"] == str(older)
    box.install("12.1")
    assert box.json("env", "12.1")["NVCC_PREPEND_FLAGS"] == f"-ccbin={older}"
    env = box.json("env", "12.8", "--allow-unsupported-compiler")
    assert "CUDAHOSTCXX" not in env and env["NVCC_PREPEND_FLAGS"] == "-allow-unsupported-compiler"


def test_repaired_headers_are_in_the_receipt_and_pass_verify(box):
    for release, repairs in (("12.8", 2), ("13", 1)):
        root = box.install(release)
        assert (root / "include/crt/math_functions.h").read_text().count("_THROW;") == repairs
        assert json.loads((root / ".cudaup/receipt.json").read_text())["repaired"][0].endswith("math_functions.h")
    box.run("verify")
