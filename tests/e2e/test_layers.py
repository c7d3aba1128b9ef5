"""Flags, --for, the project's files and its lock, where they speak of the same thing."""

import json
import os

import pytest
from rig.box import PLATFORM, WINDOWS
from rig.releases import library


def parts(plan):
    return {one["name"]: one for one in plan["components"]}


def with_static(plan):
    return {name for name, one in parts(plan).items() if "static" in one["contents"]}


def test_for_adds_to_the_projects_components_and_keeps_their_pins(bare, resolve):
    bare.write("a.cu", "#include <cudnn.h>\n#include <cufft.h>")
    bare.write("cudaup.yaml", "cuda: '12.8'\ncomponents: [compiler, cuobjdump, cudnn@9.8]\n")
    found = parts(resolve("--for ."))
    assert found["cudnn"]["version"].startswith("9.8") and {"cuda_cuobjdump", "libcufft"} <= set(found)
    assert "cuda_cuobjdump" not in parts(resolve("--for . -c nvtx"))


def test_a_comment_in_one_list_does_not_swallow_the_next(resolve):
    assert "libcublas" in parts(resolve("12.8 -c 'nvcc # note' -c cublas"))


@pytest.mark.parametrize(
    "words, expected",
    [
        ("-c cublas,cufft", set()),
        ("-c cublas-static,cufft", {"libcublas"}),
        ("-c libcufft-dev,cublas", {"libcufft"}),
        ("-c libcufft-dev --no-static", set()),
        ("-c cufft --static", {"libcufft"}),
        ("-c cufft --no-static=false", {"libcufft"}),
        ("-c cufft-static,cublas --link-only", {"libcufft"}),
    ],
)
def test_a_static_library_comes_where_it_is_named_and_changes_no_other(resolve, words, expected):
    assert with_static(resolve(f"12.8 {words}")) == expected


def test_all_keeps_static_libraries(resolve):
    assert {"libcublas", "libcufft"} <= with_static(resolve("12.8 -c all"))


def test_of_both_forms_the_static_one_is_left_out_and_the_plan_says_how_to_add_it(bare, resolve):
    bare.write("CMakeLists.txt", "f(CUDA::cublas_static CUDA::cublasLt_static)\nf(CUDA::cublas CUDA::cufft_static)")
    plan = resolve("12.8 --for .")
    assert with_static(plan) == {"libcufft"} and "-c cublas-static" in str(plan["warnings"])
    plan = resolve("12.8 --for . -c cublas-static")
    assert with_static(plan) == {"libcufft", "libcublas"} and "-static" not in str(plan["warnings"])


def test_a_named_static_library_that_the_archive_lacks_is_refused(box):
    files = {name: text for name, text in library("cufft", "1", PLATFORM).items() if "static" not in name}
    box.mirror.add("12.8.1", "libcufft", files)
    assert "no static library" in box.refuse(3, "install", "12.8.1", "-c", "cufft-static")


@pytest.mark.parametrize(
    "project, flags, contents",
    [
        ("no-static: true", "-c cublas-static", ["headers", "static", "shared"]),
        ("static: true", "--no-static", ["headers", "shared"]),
        ("static: true", "--runtime-only", ["shared"]),
        ("link-only: true", "--runtime-only", ["shared"]),
        ("runtime-only: true", "--link-only", ["headers", "stubs"]),
        ("without: cublas", "-c cublas", ["headers", "shared"]),
    ],
)
def test_of_two_words_that_clash_the_flag_stands(bare, resolve, project, flags, contents):
    bare.write("cudaup.yaml", f"cuda: '12.8'\ncomponents: cublas\n{project}\n")
    assert parts(resolve(flags))["libcublas"]["contents"] == contents


def test_without_takes_from_a_group_and_from_what_for_found(bare, resolve):
    bare.write("a.cu", "#include <cudnn.h>\n#include <cufft.h>")
    found = parts(resolve("12.8 --for . --without cudnn"))
    assert "libcufft" in found and "cudnn" not in found
    assert not {"libnpp", "libcufft"} & set(parts(resolve("12.8 -c libraries --without npp,cufft")))


@pytest.mark.parametrize(
    "words, code", [("-c cufft --without cufft", 2), ("-c cusolver --without cublas", 3), ("--without cufftt", 2)]
)
def test_what_is_named_or_needed_cannot_be_left_out(resolve, words, code):
    resolve(f"12.8 {words}", code=code)


@pytest.mark.parametrize("text", ["components: [compiler, libcublas-static]", "no-static: false  # for a script"])
def test_pin_overrules_no_word_of_the_users(box, text):
    box.write("a.cu", "#include <cublas_v2.h>")
    file = box.write("cudaup.yaml", f"cuda: '12.8'\n{text}\n")
    box.run("pin", "--for", ".")
    assert text in file.read_text() and "libcublas" in with_static(box.json("resolve"))


@pytest.mark.skipif(WINDOWS, reason="modes and links are POSIX's")
def test_pin_keeps_a_files_link_and_mode_and_a_comment_after_a_tab(box):
    box.write("a.cu", "#include <cublas_v2.h>")
    shared = box.write("../shared.yaml", "cuda: '12.8'\ncomponents: [compiler]\t# ours\n")
    shared.chmod(0o664)
    os.symlink(shared, box.cwd / "cudaup.yaml")
    box.run("pin", "--for", ".")
    assert "cublas" in shared.read_text() and "# ours" in shared.read_text() and shared.stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize("commands", [["pin 13.0 --for .", "lock"], ["lock 13.0 --for ."]])
def test_an_optional_nccl_costs_a_lock_no_platform(bare, catalog, commands):
    bare.write("a.cu", "#include <cublas_v2.h>\n#include <nccl.h>")
    for command in commands:
        bare.run(*command.split(), "--mirror", catalog)
    toolkits = json.loads((bare.cwd / "cudaup.lock").read_text())["toolkits"]
    has_nccl = {one["platform"]: "nccl" in parts(one) for one in toolkits}
    assert has_nccl == {"linux-x86_64": True, "linux-sbsa": True, "windows-x86_64": False}


def test_lock_for_keeps_the_files_components_and_the_hint_adds_a_new_include(box):
    box.mirror.add("12.8.1", "libcufft", library("cufft", "1", PLATFORM))
    box.write("a.cu", "")
    box.write("cudaup.yaml", f"cuda: '12.8'\ncomponents: [compiler, nvrtc]\nplatforms: {PLATFORM}\n")
    box.run("lock", "--for", ".")
    box.write("a.cu", "#include <cufft.h>")
    assert "`cudaup lock --for .`" in box.refuse(2, "install", "--locked", "--for", ".")
    box.run("lock", "--for", ".")
    assert {"cuda_nvrtc", "libcufft"} <= set(parts(box.json("install", "--locked", "--for", ".")))


def test_a_variable_cannot_lock_another_version_than_the_files(box):
    box.write("cudaup.yaml", f"cuda: '12.8'\nplatforms: {PLATFORM}\n")
    assert "CUDAUP_CUDA" in box.refuse(2, "lock", env={"CUDAUP_CUDA": "13"})
    assert not (box.cwd / "cudaup.lock").exists()
