"""cudaup.yaml, .cuda-version and the lock."""

import json

import pytest
from rig.box import local
from rig.releases import PLATFORMS


def release(box, *arguments, **options):
    return box.json("resolve", *arguments, **options)["release"]


def test_precedence_is_word_by_word(box):
    box.run("use", "13", "--arch", "90")
    assert release(box) == "13.0.2"
    box.run("pin", "12.8.0")
    assert release(box) == "12.8.0"
    box.write("cudaup.yaml", "components: [nvrtc]\n")
    (box.cwd / "deep/down").mkdir(parents=True)
    plan = box.json("resolve", cwd=box.cwd / "deep/down")
    assert (plan["release"], plan["cudaarchs"], len(plan["components"])) == ("12.8.0", "", 1)
    box.write("cudaup.yaml", "cuda: 12.8\n")
    assert release(box) == "12.8.1"
    assert release(box, env={"CUDAUP_CUDA": "13"}) == "13.0.2"
    assert release(box, "12.8.0", env={"CUDAUP_CUDA": "13"}) == "12.8.0"
    assert "overrides .cuda-version" in box.refuse(2, "pin", "13")


def test_versions_are_text(box):
    for label in ("12.1.0", "12.10.0"):
        box.mirror.release(label)
    box.write("cudaup.yaml", "cuda: 12.10\n")
    assert release(box) == "12.10.0"


@pytest.mark.parametrize(
    "name, text",
    [
        ("cudaup.yaml", "\ufeffcuda: 12.8.0\r\ncomponents: nvcc\r\n"),
        ("cudaup.yaml", "CUDA :  '12.8.0'  \nComponents:\n  - NVCC\nNo_Static: Yes\narch:\n"),
        ("cudaup.yaml", "cuda: 12.8.0\r\n".encode("utf-16")),
        ("cudaup.yml", "---\ncuda: 12.8.0\n---\n"),
        (".cuda-version", "\ufeff 12.8.0 \r\n\r\n"),
        (".cuda-version", "# for the cluster\nv12.8.0  # until May"),
        (".cuda-version", '">=12.8, <12.8.1"\n'),
    ],
)
def test_files_as_people_save_them(box, name, text):
    box.write(name, text)
    assert release(box) == "12.8.0"


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("cudaup.yaml", "cuda: 12\ncomponets: nvcc\n", ["line 2", "did you mean components"]),
        ("cudaup.yaml", "cuda: 12\n\narch: sm_99\n", ["line 3", "sm_99"]),
        ("cudaup.yaml", "cuda: 12\ncuda: 13\n", ["line 2", "twice"]),
        ("cudaup.yaml", "cuda: >=12\n", ["line 1", "quotes"]),
        ("cudaup.yaml", "cuda:\ncomponents: nvcc\n", ["line 1", "cuda is empty"]),
        ("cudaup.yaml", "cuda: 12\nhost-compiler: ''\n", ["line 2", "host-compiler is empty"]),
        ("cudaup.yaml", "arch: 80\n---\ncuda: 12.4\n", ["line 3", "second YAML document"]),
        ("cudaup.yml", "cuda: twelve\n", ["line 1", "twelve"]),
        ("cudaup.yaml", "cuda:12\n", ["space after the colon"]),
        ("cudaup.yaml", "host-compiler: ./g++\n", ["line 1", "by its path"]),
        ("cudaup.yaml", "#" * 2_000_000, ["limit"]),
        (".cuda-version", "12,8\n", ["12,8"]),
        (".cuda-version", "", ["empty"]),
        (".cuda-version", "12.8".encode("utf-16"), ["UTF-8"]),
        ("cudaup.lock", "<<<<<<< ours\n", ["cudaup lock"]),
        ("cudaup.lock", '{"format": 4}', ["upgrade cudaup"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_named_with_its_cause(box, name, text, words):
    box.write(name, text)
    message = box.refuse(2, "resolve")
    assert all(word in message for word in [name, *words]), message


@pytest.fixture
def locked(bare):
    bare.mirror.release("12.8.1", PLATFORMS)
    bare.mirror.cudnn("9.10.2", PLATFORMS)
    bare.write("cudaup.yaml", "cuda: 12\ncomponents: [compiler, cudnn]\narch: 90\n")
    bare.run("lock")
    bare.mirror.release("12.9.1", PLATFORMS)
    return bare


def test_a_lock_is_stable_covers_three_platforms_and_names_no_mirror(locked):
    text = (locked.cwd / "cudaup.lock").read_text()
    toolkits = json.loads(text)["toolkits"]
    assert [toolkit["platform"] for toolkit in toolkits] == PLATFORMS
    assert all(c["size"] and c["sha256"] and "redist/" in c["path"] for one in toolkits for c in one["components"])
    assert "127.0.0.1" not in text
    assert not locked.json("lock", "--mirror", locked.mirror.root)["changed"]
    assert locked.json("lock", "--upgrade")["release"] == "12.9.1"


def test_install_follows_the_lock_without_a_manifest_into_a_tree_of_its_own(locked):
    locked.install("12.9.1")
    locked.server.requests.clear()
    result = locked.json("install", "--locked", env={"CUDAUP_HOME": locked.folder / "other"})
    assert (result["release"], result["cudaarchs"]) == ("12.8.1", "90")
    assert all("archive" in request.path for request in locked.server.requests)
    root = locked.install()
    assert root.name.startswith("12.8.1-") and local(locked.json("env")["CUDA_HOME"]) == root


def test_flags_may_take_a_part_of_the_lock(locked):
    result = locked.json("install", "--locked", "-c", "cudnn", "--runtime-only", "--prefix", "slim")
    assert result["release"] == "12.8.1" and not locked.server.asked("cuda_nvcc")


@pytest.mark.parametrize("text", ["cuda: 12.9\ncomponents: compiler,cudnn\n", "cuda: 12\ncomponents: compiler\n"])
def test_a_stale_lock_is_refused_until_it_is_written_again(locked, text):
    locked.write("cudaup.yaml", text)
    assert "stale" in locked.refuse(2, "install", "--locked")
    for command in (["install"], ["resolve"], ["env"], ["run", "--", "nvcc"], ["mirror", "m"], ["bundle", "-o", "b"]):
        assert "stale" in locked.refuse(2, *command)
    locked.run("lock", "--mirror", locked.mirror.root)
    locked.run("install", "--locked")


def test_locking_a_changed_project_keeps_the_release(locked):
    locked.write("cudaup.yaml", "cuda: 12\ncomponents: nvrtc\n")
    assert locked.json("lock", "--mirror", locked.mirror.root)["release"] == "12.8.1"


def test_a_lock_saved_on_windows_still_counts(locked):
    locked.write("cudaup.lock", "\ufeff" + (locked.cwd / "cudaup.lock").read_text().replace("\n", "\r\n"))
    assert release(locked, "--locked") == "12.8.1"


def test_locked_needs_a_lock(box):
    assert "cudaup lock" in box.refuse(2, "install", "12.8", "--locked")


@pytest.mark.parametrize(
    "arguments", [["local"], ["--arch", "native"], ["--driver", "auto"], ["--host-compiler", "auto"]]
)
def test_a_lock_refuses_what_depends_on_the_machine(box, arguments):
    assert "depends on the machine" in box.refuse(2, "lock", *arguments)


def test_all_platforms_of_a_lock_get_one_release(bare):
    bare.mirror.release("12.8.1", PLATFORMS)
    bare.mirror.release("12.9.1", PLATFORMS[:1])
    assert bare.json("lock", "12")["release"] == "12.8.1"
    assert "cannot cover" in bare.refuse(3, "lock", "12.9", "--platforms", "amd64,windows")
