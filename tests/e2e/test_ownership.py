"""cudaup touches only what is its own, one toolkit cannot change another, and what is installed is there."""

import os
import shutil
import signal

import pytest
from rig.box import NVCC, PLATFORM, snapshot

needs_root = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can do this")


@pytest.mark.native
@pytest.mark.parametrize(
    "command, link",
    [
        ("install 12.8.1 --prefix cuda", ".cuda.cudaup"),
        ("install 12.8.1 --prefix cuda", ".cuda.cudaup/store"),
        ("install 12.8.1 --prefix cuda", ".cuda.cudaup/store/.work"),
        ("install 12.8.1 --prefix cuda", "cuda/.cudaup"),
        ("install 12.8.1 --prefix cuda", "cuda/.cudaup/work"),
        ("remove --prefix cuda", "cuda/.cudaup"),
        ("bundle 12.8.1 -o b", ".b.cudaup"),
        ("mirror m 12.8.1", "m/.cudaup-work"),
        ("install 12.8.1", "../home/.cudaup-work"),
        ("install 12.8.1", "../home/.cudaup-work/12.8.1"),
        ("gc", "../home/.cudaup-work"),
        ("gc", "../home/store/.work"),
    ],
)
def test_no_scratch_or_records_path_is_followed_through_a_link(box, command, link):
    theirs = box.write("theirs/thesis.tex", "mine").parent
    box.write("theirs/receipt.json", "mine")
    before = snapshot(theirs)
    (box.cwd / link).parent.mkdir(parents=True, exist_ok=True)
    (box.cwd / link).symlink_to(theirs)
    assert box.run(*command.split(), code=None).returncode in (0, 2)
    assert snapshot(theirs) == before


@pytest.mark.native
@pytest.mark.parametrize(
    "name, command",
    [("b", "bundle 12.8.1 -o b"), (".cuda-version", "pin 12.8"), ("cudaup.lock", "lock 12.8"), ("cudaup.yaml", "env")],
)
def test_a_pipe_is_neither_replaced_nor_read(box, name, command):
    os.mkfifo(box.cwd / name)
    assert "not a regular file" in box.refuse(2, *command.split())
    assert (box.cwd / name).is_fifo()


@pytest.mark.native
def test_a_repair_that_cannot_finish_changes_nothing(box):
    shutil.copytree(box.install("12.8.1", "--prefix", "p"), box.cwd / "q")
    before = snapshot(box.cwd / "q")
    assert "in the way" in box.refuse(2, "verify", "--repair", "--prefix", "q")
    assert snapshot(box.cwd / "q") == before


@pytest.mark.native
def test_a_file_that_the_user_put_where_a_killed_add_was_going_stays(box, build_library):
    root = box.install("12.8.1")
    env = {"LD_PRELOAD": build_library("kill_at.c", "kill.so"), "KILL_SIGNAL": int(signal.SIGKILL)}
    for point in range(1, 400):
        box.run("install", "12.8.1", "-c", "nvrtc", env=env | {"KILL_AT": point}, code=-signal.SIGKILL)
        if len(list(root.glob(".cudaup/files-*"))) == 2:
            break
    (root / "include/nvrtc.h").unlink(missing_ok=True)
    (root / "include/nvrtc.h").write_text("mine")
    box.run("gc")
    assert (root / "include/nvrtc.h").read_text() == "mine" and len(list(root.glob(".cudaup/files-*"))) == 1


@needs_root
@pytest.mark.native
def test_as_root_no_two_toolkits_share_an_inode(box):
    first = box.install("12.8.1")
    box.run("lock", "12.8.1", "--platforms", PLATFORM)
    inodes = [{path.lstat().st_ino for path in root.rglob("*")} for root in (first, box.install("--offline"))]
    assert not inodes[0] & inodes[1]


@pytest.mark.native
@pytest.mark.parametrize("again", [[], ["--prefix", "p"]])
@pytest.mark.parametrize(
    "harm", ["chmod a-x $F", "chmod 777 $F", "chmod u+w $F; tr n x <$F >n; touch -r $F n; cp -p n $F"]
)
def test_what_comes_out_of_the_store_has_the_verified_bytes_and_modes(box, harm, again):
    root = box.install("12.8.1")
    text = (root / NVCC).read_text()
    box.shell(harm, env={"F": root / NVCC})
    box.run("remove", "--all")
    nvcc = box.install("12.8.1", *again) / NVCC
    assert nvcc.read_text() == text and nvcc.stat().st_mode & 0o777 == (0o755 if again else 0o555)


@pytest.mark.native
@pytest.mark.unsanitized
def test_an_untouched_store_is_not_read_again(box):
    box.install("12.8.1")
    box.install("12.8.1", "-c", "nvrtc")
    box.run("remove", "--all")
    box.shell("strace -f -e trace=read -y -o log cudaup install 12.8.1 -c nvcc,nvrtc")
    read = (box.cwd / "log").read_text()
    assert "files.txt" in read and "/files/bin/nvcc" not in read and "/files/include/nvrtc.h" not in read


@pytest.mark.native
def test_a_lock_that_lies_about_the_platform_cannot_spoil_the_store(box):
    box.run("lock", "12.8.1", "-c", "cublas", "--runtime-only", "--platform", PLATFORM)
    lock = box.cwd / "cudaup.lock"
    lock.write_text(lock.read_text().replace(f'"{PLATFORM}"', '"windows-x86_64"'))
    box.run("install", code=None)
    lock.unlink()
    assert (box.install("12.8.1", "-c", "cublas", "--runtime-only", "--prefix", "p") / "lib/libcublas.so.1").exists()


@pytest.mark.parametrize("how", [["12.8.1"], ["12.8.1", "--upgrade"], ["--from", "b"]])
def test_install_restores_an_emptied_prefix(box, how):
    box.run("bundle", "12.8.1", "-o", "b")
    root = box.install("12.8.1", "--prefix", "p")
    before = snapshot(root)
    box.shell("rm -rf p/*")
    assert "missing" in box.refuse(5, "env", "--prefix", "p")
    box.install(*how, "--prefix", "p")
    assert snapshot(root) == before


def test_install_notices_any_missing_file_and_run_a_missing_compiler(box):
    root = box.install("12.8.1")
    for name, command in (("include/cudart.h", ["install", "12"]), (NVCC, ["run", "12", "--", "no-such-program"])):
        (root / name).unlink()
        assert not box.json("install", "12", "--dry-run")["installed"]
        box.run(*command, code=None)
        assert (root / name).exists()


@pytest.mark.parametrize("mend", [["install", "12.8.1"], ["verify", "--repair"]])
def test_with_its_list_lost_a_toolkit_is_not_half_removed_and_can_be_mended(box, mend):
    root = box.install("12.8.1")
    before = snapshot(root)
    listing = next(root.glob(".cudaup/files-*"))
    listing.write_text("cut short")
    assert "verify --repair" in box.refuse(5, "remove", "12.8.1")
    box.run(*mend)
    assert snapshot(root) == before
    box.run("remove", "12.8.1")
    assert not root.exists()


@pytest.mark.native
def test_closed_streams_an_unreadable_cache_and_a_forged_note_do_no_harm(box):
    box.shell("cudaup install 12.8.1 2>&-")
    assert (box.home / "lock").read_text() == ""
    (box.home / "cache/compilers.json").unlink()
    (box.home / "cache/compilers.json").mkdir()
    box.run("run", "12.8.1", "--", "nvcc")
    box.run("env", "--deactivate", env={"CUDAUP_ACTIVE": '{"changes":{"PATH":{"flags":"","unset":false}}}'})
    assert box.run("resolve", "--nothing", "--json=true", code=2).stdout.startswith("{")


@pytest.mark.native
def test_an_install_probes_a_wrapper_again(box):
    box.compiler("real-g++", 12)
    box.program("g++", 'exec real-g++ "$@"')
    assert "does not work" not in box.run("install", "12.8", env={"PATH": box.bin}).stderr
    box.compiler("real-g++", 150)
    for command in ("install", "env"):
        assert "gcc 150" in box.run(command, "12.8", env={"PATH": box.bin}).stderr
    assert box.json("env", "12.8", f"--host-compiler=~/bin/{box.compiler('cc', 11).name}")["CUDAHOSTCXX"].endswith(
        "bin/cc"
    )
