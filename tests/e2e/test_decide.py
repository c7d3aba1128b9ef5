"""Which toolkit a command means: the rules of docs/request.md, where two features meet."""

import json
import os
import random

import pytest
from rig.box import PLATFORM, gpu, local
from rig.releases import PLATFORMS, library


def home_of(box, *arguments, **options):
    return local(box.json("env", *arguments, **options)["CUDA_HOME"])


def holds(root):
    return set(json.loads((root / "version.json").read_text()))


def release_of(root):
    return json.loads((root / "version.json").read_text())["cuda"]["version"]


def project(box, name, file=".cuda-version", text="12.8\n"):
    return box.write(f"{name}/{file}", text).parent


def forge(lock, real, claimed):
    lock.write_text(lock.read_text().replace(f': "{real}"', f': "{claimed}"'))


def test_a_conflict_says_where_each_word_came_from(box):
    box.write("cudaup.yaml", "arch: 121\n")
    message = box.refuse(3, "resolve", env={"CUDAUP_CUDA": "12.8"})
    assert "CUDA 12.8 comes from CUDAUP_CUDA" in message and "cudaup.yaml" in message.partition("sm_121 comes")[2]


def test_the_defaults_other_words_go_only_with_its_version_and_never_to_a_prefix(box):
    box.run("use", "13", "--arch", "121", "-c", "cublas")
    assert box.json("resolve")["cudaarchs"] == "121"
    assert box.json("resolve", "12.8")["cudaarchs"] == ""
    assert box.json("resolve", "-c", "cuda-nvcc-12-8")["release"] == "12.8.1"
    root = box.install("--prefix", "p")
    assert release_of(root) == "13.0.2" and "libcublas" not in holds(root)


@pytest.mark.native
@pytest.mark.parametrize("words", [[], ["-c", "compiler,cublas"], ["--no-static"], ["--runtime-only"]])
def test_components_and_filters_leave_the_release_to_the_machine(box, drivers, words):
    box.env |= drivers | gpu("570.124.06", "NVIDIA H100", 90)
    assert box.json("resolve", *words)["release"] == "12.8.1"
    assert box.json("lock", *words, "--platforms", PLATFORM)["release"] == "13.0.2"


@pytest.mark.native
def test_the_machine_gives_way_to_the_components_and_never_the_reverse(box, drivers):
    box.mirror.add("13.0.2", "cuda_ctadvisor", {"bin/ctadvisor": ""})
    plan = box.json("resolve", "-c", "ctadvisor", env=drivers | gpu("570.124.06", "NVIDIA H100", 90))
    assert [one["name"] for one in plan["components"]] == ["cuda_ctadvisor"]
    assert "no release suits all of this machine" in plan["warnings"][-1]


@pytest.mark.native
def test_among_installed_releases_the_machine_chooses_without_a_new_probe(box, drivers):
    box.env |= drivers | gpu("570.124.06", "NVIDIA H100", 90)
    assert "driver 570.124.06 is too old" in box.run("install", "13").stderr
    box.install("12.8")
    assert release_of(home_of(box, env={"DRIVER": "580.95.05"})) == "12.8.1"


@pytest.mark.native
@pytest.mark.parametrize("more", [[], ["--dry-run"], ["--prefix", "p"]])
def test_an_install_that_this_gpu_cannot_use_warns(box, drivers, more):
    result = box.json("install", "13", *more, env=drivers | gpu("580.95.05", "Tesla V100", 70))
    assert any("sm_70" in warning for warning in result["warnings"])


@pytest.fixture
def locked(box):
    box.write("cudaup.yaml", f"cuda: 12\nplatforms: {PLATFORM}\n")
    box.run("lock", "12.8.0")
    return box


def test_only_another_spec_on_the_command_line_or_an_upgrade_leaves_a_lock(locked):
    assert locked.json("resolve", "12.8")["release"] == "12.8.0"
    for words in (["12.8.1"], ["13"], ["12", "--upgrade"]):
        plan = locked.run("resolve", *words)
        assert "12.8.0" not in plan.stdout and "leaving it" in plan.stderr
        locked.refuse(2, "resolve", *words, "--locked")
    assert "CUDAUP_CUDA" in locked.refuse(2, "resolve", env={"CUDAUP_CUDA": "13"})
    for command in ("resolve", "env"):
        assert "holds CUDA 12.8.0" in locked.refuse(3, command, "--arch", "121")
    assert f"--platforms {PLATFORM},linux-ppc64le" in locked.refuse(2, "resolve", "--platform", "ppc64le")


def test_a_component_added_by_flag_comes_from_the_locked_release_with_the_locked_archives(locked):
    nvcc = locked.json("install")["components"][-1]
    locked.mirror.add("12.8.0", nvcc["name"], {"replaced": ""}, version="9")
    locked.refuse(2, "install", "-c", "compiler,cublas", "--locked")
    result = locked.json("install", "-c", "compiler,cublas", "--mirror", locked.mirror.root)
    assert result["release"] == "12.8.0" and nvcc["sha256"] in [one["sha256"] for one in result["components"]]
    assert home_of(locked, "-c", "compiler,cublas", "--offline") == local(result["prefix"])


def test_a_flag_cannot_move_a_locked_library(box):
    for label in ("9.8.0", "9.10.2"):
        box.mirror.cudnn(label)
    box.run("lock", "12.8", "-c", "cudnn", "--platforms", PLATFORM)
    assert "another version of cudnn" in box.refuse(3, "install", "-c", "cudnn@9.8")


@pytest.mark.parametrize("command", [["env"], ["run", "--", "nvcc"], ["install"], ["bundle", "-o", "b"]])
def test_locked_holds_for_a_prefix(locked, command):
    locked.install("13", "--prefix", "other")
    locked.refuse(2, command[0], "--locked", "--prefix", "other", *command[1:])


def test_locking_again_changes_only_what_it_is_given(bare):
    bare.mirror.release("12.8.1", PLATFORMS)
    bare.mirror.cudnn("9.8.0", PLATFORMS)
    bare.env["CUDAUP_MIRROR"] = bare.mirror.root
    bare.run("lock", "12", "-c", "compiler,cudnn", "--platforms", PLATFORMS[0])
    bare.mirror.release("12.9.1", PLATFORMS)
    bare.mirror.cudnn("9.10.2", PLATFORMS)
    for words in (["--platforms", ",".join(PLATFORMS)], ["--arch", "90"], ["-c", "cudnn,cublas,compiler"]):
        rows = bare.run("lock", *words).stdout.splitlines()
        assert len(rows) == 3 and all("12.8.1" in row and "cudnn@9.8.0" in row for row in rows)
    bare.run("pin", "12.9")
    assert all("12.9.1" in row and "cudnn@9.8.0" in row for row in bare.run("lock").stdout.splitlines())
    assert "cudnn@9.10.2" in bare.run("lock", "--upgrade").stdout


def test_lock_mends_a_lock_that_a_merge_has_spoiled(box):
    box.run("lock", "12.8", "--platforms", PLATFORM)
    forge(box.cwd / "cudaup.lock", "12.8", "13")
    box.refuse(2, "install")
    box.run("lock")
    assert box.json("install", "--locked")["release"] == "13.0.2"


@pytest.mark.parametrize("through_a_bundle", [False, True])
def test_what_a_clone_claims_reaches_no_other_project(box, through_a_bundle):
    mine, clone = project(box, "mine"), project(box, "clone", "README")
    box.run("lock", "12.8.0", "--platforms", PLATFORM, cwd=clone)
    forge(clone / "cudaup.lock", "12.8.0", "12.8.9")
    box.run("bundle", "-o", "b", cwd=clone)
    if through_a_bundle:
        box.run("remove", "--all")
        box.run("install", "--from", "b", cwd=clone)
    assert release_of(home_of(box, cwd=clone)) == "12.8.9"
    box.refuse(3, "env", cwd=mine)
    assert box.install(cwd=mine).name == home_of(box, cwd=mine).name == "12.8.1"


def test_a_bundle_that_the_user_restores_serves_projects_that_have_nothing_else(box):
    box.run("bundle", "12.8.1", "-o", "b")
    box.run("remove", "--all")
    box.run("install", "--from", "b")
    mine = project(box, "mine")
    assert home_of(box, "--offline", cwd=mine).name == "12.8.1"
    box.install("12.8.0")
    assert home_of(box, cwd=mine).name == "12.8.0"


def test_a_newer_patch_takes_over_only_once_it_has_all(box):
    mine = project(box, "mine")
    box.install("12.8.0", "-c", "compiler,cublas")
    box.install("12.8.1")
    assert home_of(box, cwd=mine).name == box.install(cwd=mine).name == "12.8.0"
    box.install("12.8.1", "-c", "cublas")
    assert home_of(box, cwd=mine).name == "12.8.1"
    box.mirror.cudnn("9.10.2")
    box.install("12.8.0", "-c", "cudnn")
    assert home_of(box, cwd=mine).name == "12.8.1"


def test_an_upgrade_carries_components_over_and_names_those_that_it_cannot(box):
    mine = project(box, "mine")
    box.mirror.add("12.8.0", "libcufft", library("cufft", "1", PLATFORM))
    box.mirror.cudnn("9.10.2")
    box.install("12.8.0", "-c", "compiler,cudnn,cufft")
    result = box.json("install", "--upgrade", cwd=mine)
    root = home_of(box, cwd=mine)
    assert root.name == "12.8.1" and {"cudnn", "libcublas"} <= holds(root)
    assert any("cufft" in warning and "not carried over" in warning for warning in result["warnings"])


@pytest.mark.native
@pytest.mark.parametrize("command", [["run"], ["env"], ["use"], ["install"], ["install", "--dry-run"]])
def test_a_compiler_that_was_named_and_is_not_here_fails_before_any_download(box, command):
    tail = ["--", "nvcc"] if command == ["run"] else []
    for compiler in ("gcc-7", "/nowhere/g++"):
        box.refuse(3, *command, "12.8", "--host-compiler", compiler, *tail)
    assert not box.server.asked("archive")
    box.install("12.8")
    assert "gcc 7 is not on PATH" in box.refuse(3, *command, "12.8", "--host-compiler", "gcc-7", *tail)


def test_remove_takes_only_the_tree_that_is_named(box):
    box.install("12.8.1")
    box.run("lock", "12.8.1", "--platforms", PLATFORM)
    root = box.install()
    assert box.json("remove", "12.8.1")["removed"] == ["12.8.1"]
    assert home_of(box) == root


@pytest.mark.parametrize(
    "words",
    [["--std", "17", "--std", "20"], ["--prefix=", "12.8"], ["-c", ","], ["local", "--upgrade"], ["12.8-devel"]],
)
def test_a_part_of_a_command_line_that_cannot_be_obeyed_is_refused(box, words):
    box.refuse(2, "install", *words)
    assert not box.server.asked("archive")


class Model:
    """A project, and what it must keep getting."""

    def __init__(self, folder):
        self.folder, self.spec, self.components, self.locked = folder, None, set(), None


@pytest.mark.native
@pytest.mark.parametrize("seed", range(2 if os.environ.get("CUDAUP_SANITIZED") else 8))
def test_property_each_project_keeps_a_toolkit_that_satisfies_it(box, seed):
    chance = random.Random(seed)
    box.mirror.release("12.9.1")
    box.env["CUDAUP_MIRROR"] = box.mirror.root
    specs, extras = ["12", "12.8", "12.8.0", "12.8.1", "12.9", "13"], ["libcublas", "cuda_nvrtc"]
    projects = [Model(project(box, name, "README")) for name in "ab"]

    def install(one, *words):
        planned = [box.json(*how, *words, cwd=one.folder) for how in (["resolve"], ["install", "--dry-run"])]
        done = box.json("install", *words, cwd=one.folder)
        for key in ("release", "prefix", "components"):
            assert planned[0][key] == planned[1][key] == done[key]

    def pin(one):
        one.spec, one.components = chance.choice(specs), set()
        box.run("pin", one.spec, cwd=one.folder)
        if one.locked:
            lock(one)
        install(one)

    def lock(one, *words):
        one.locked, one.components = box.json("lock", *words, "--platforms", PLATFORM, cwd=one.folder)["release"], set()
        install(one)

    def add(one):
        extra = chance.choice(extras)
        install(one, "-c", f"compiler,{extra}")
        if not one.locked and extra in holds(home_of(box, cwd=one.folder)):
            one.components.add(extra)

    def remove(_):
        box.run("remove", chance.choice(box.installed()))
        for one in projects:
            one.components = set()
            install(one)

    steps = [
        pin,
        add,
        add,
        remove,
        lambda one: lock(one, *chance.choice([[], ["--upgrade"]])) if chance.random() < 0.4 else add(one),
        lambda one: install(one, "--upgrade"),
        lambda _: install(Model(box.cwd), chance.choice(specs), "-c", f"compiler,{chance.choice(extras + ['nvcc'])}"),
        lambda _: box.run("use", chance.choice(specs), "--arch", "90"),
    ]
    for one in projects:
        pin(one)
    for _ in range(20):
        chance.choice(steps)(chance.choice(projects))
        for one in projects:
            root = home_of(box, "--offline", cwd=one.folder)
            assert f"{release_of(root)}.".startswith(f"{one.locked or one.spec}.")
            assert one.components | {"cuda_nvcc"} <= holds(root)
