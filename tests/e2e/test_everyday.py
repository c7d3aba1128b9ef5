"""Stable paths, removing a component, a site's home, and what doctor sees around the toolkit."""

import os

import pytest
from rig.box import LIB, NVCC, WINDOWS, local, snapshot
from test_workstation import findings, foreign


def which(box, *arguments, **options):
    return local(box.run("which", *arguments, **options).stdout.strip())


def test_which_names_the_toolkit_and_its_tools_and_installs_nothing(box):
    root = box.install("12.8")
    box.run("use", "13")
    assert which(box, "12.8") == root and which(box, "12.8", "nvcc") == root / NVCC
    assert which(box, "nvcc") == box.home / "toolkits/13.0.2" / NVCC
    assert "-c cuobjdump" in box.refuse(3, "which", "cuobjdump")
    assert "cudaup install" in box.refuse(3, "which", "12.8.0")


@pytest.mark.skipif(WINDOWS, reason="only some users may make links there")
def test_the_stable_path_follows_patches(box):
    box.install("12.8.0")
    stable = which(box, "12.8", "nvcc", "--stable")
    assert stable == box.home / "current/12.8/bin/nvcc" and "12.8.0" in stable.read_text()
    box.install("12.8", "--upgrade")
    assert "12.8.1" in stable.read_text()
    box.refuse(3, "which", "12.8.0", "--stable")
    box.run("remove", "12.8.1")
    assert "12.8.0" in stable.read_text()
    box.run("remove", "12.8.0")
    assert os.listdir(box.home / "current") == []


@pytest.mark.parametrize("where", [["12.8"], ["--prefix", "cuda"]])
def test_removing_a_component_leaves_the_tree_as_if_it_had_never_been_there(box, where):
    install = ["12.8", *where[where[0] == "12.8" :]]
    root = box.install(*install)
    before = set(snapshot(root))
    box.install(*install, "-c", "compiler,cublas")
    assert list((root / LIB).glob("*cublas*"))
    box.server.requests.clear()
    box.run("remove", *where, "-c", "cublas,nvrtc")
    assert set(snapshot(root)) == before and not box.server.requests
    box.run("verify", *where)
    assert "cublas" in box.refuse(3, "remove", *where, "-c", "cublas")


def test_a_component_that_another_needs_is_not_removed(box):
    root = box.install("12.8")
    before = snapshot(root)
    assert "nvcc" in box.refuse(2, "remove", "12.8", "-c", "cudart")
    assert snapshot(root) == before


def test_a_sites_home_counts_as_installed_and_lends_its_store(box):
    site = box.folder / "site"
    theirs = box.install("12.8", env={"CUDAUP_HOME": site})
    before = snapshot(site, times=True)
    box.env["CUDAUP_SITE_HOME"] = site
    box.server.requests.clear()
    box.run("use", "12.8")
    assert which(box) == theirs and box.installed() == ["12.8.1"] and not box.server.requests
    own = box.install("12.8", "-c", "compiler,nvrtc")
    assert own.is_relative_to(box.home) and which(box) == own and (own / NVCC).exists()
    assert [path for path in map(str, box.server.requests) if "archive" in path and "nvrtc" not in path] == []
    for command in (["verify"], ["remove", "12.8.1"], ["gc"]):
        box.run(*command)
    assert "site" in box.refuse(2, "remove", "12.8.1") and snapshot(site, times=True) == before


@pytest.mark.native
def test_doctor_fails_a_toolkit_that_cudart_cannot_be_linked_against(box):
    root = foreign(box)
    (root / "lib64/libcudart.so").rename(root / "lib64/libcudart.so.12")
    box.run("adopt", root)
    box.run("use", "12.4")
    assert "-lcudart cannot link" in findings(box, 1, **box.json("env"))


@pytest.mark.native
def test_doctor_warns_of_a_build_folder_that_keeps_another_toolkit(box):
    older = box.install("12.8")
    box.run("use", "13")
    box.env |= box.json("env")
    box.write("build/debug/CMakeCache.txt", f"CMAKE_CUDA_COMPILER:FILEPATH={box.env['CUDACXX']}\n")
    assert findings(box, 0) == ""
    box.write("build/release/CMakeCache.txt", f"CMAKE_CUDA_COMPILER:STRING={older}/bin/nvcc\n")
    assert "build/release was configured with another toolkit" in findings(box, 0)


@pytest.mark.native
def test_doctor_warns_of_a_system_cuda_that_wins(box):
    box.run("use", "12.8")
    foreign(box, "local/cuda")
    box.program("ldconfig", "echo '	libcudart.so.12 (libc6,x86-64) => /opt/other/lib64/libcudart.so.12'")
    doctor = "mount --bind local /usr/local; cudaup doctor || true"
    bare, activated = (box.in_namespace(before + doctor).stdout for before in ("", 'eval "$(cudaup env)"; '))
    assert "/usr/local/cuda is another" in bare and "/opt/other" in bare
    assert "another CUDA" not in activated


@pytest.mark.native
def test_the_hook_changes_no_byte_of_a_build_without_cuda(box):
    box.run("use", "12.8")
    box.write("main.c", "int own(void);\nint main(void) { return own(); }\n")
    box.write("own.c", "int own(void) { return 0; }\n")
    project = "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(own SHARED own.c)\n"
    box.write("CMakeLists.txt", project + "add_executable(main main.c)\ntarget_link_libraries(main own)\n")
    build = """rm -rf b; cmake -B b >/dev/null; cmake --build b >/dev/null; gcc main.c own.c -o b/plain
        gcc -static-pie main.c own.c -o b/static; b/static; sha256sum b/main b/libown.so b/plain b/static"""
    hooked = 'eval "$(cudaup shell-init bash)"; eval "$PROMPT_COMMAND"; test -d "$CUDA_HOME"; '
    assert box.shell(build).stdout == box.shell(hooked + build).stdout


@pytest.mark.native
def test_a_bazelrc_names_the_versions_and_no_family_architecture(box):
    box.install("13")
    rc = box.run("env", "13", "--arch", "90,120f", "--format", "bazelrc").stdout
    assert (
        "HERMETIC_CUDA_VERSION=13.0.2" in rc
        and "compute_120" in rc
        and "120f" not in rc.split("CAPABILITIES")[1].split()[0]
    )
