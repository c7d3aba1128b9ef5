"""Kills, races and full disks."""

import os
import random
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import server as faults
from rig.box import NVCC, snapshot, tool
from rig.releases import noise
from rig.server import wait_for

# Each: what is done first, and the command that is killed.
SCENES = {
    "install": ([], "install 12.8"),
    "add": (["install 12.8"], "install 12.8 -c compiler,cublas"),
    "prefix": ([], "install 12.8 --prefix cuda"),
    "add to a prefix": (["install 12.8 --prefix cuda"], "install 12.8 -c cublas --prefix cuda"),
    "remove": (["install 12.8"], "remove 12.8"),
    "gc": (["install 12.8", "remove 12.8"], "gc"),
    "bundle": (["install 12.8 -c compiler,cublas"], "bundle 12.8 -c compiler -o b.tar.zst"),
    "restore": (["bundle 12.8 -o ../b.tar.zst", "remove 12.8"], "install --from ../b.tar.zst"),
    "mirror": (["mirror copy 12.8.0"], "mirror copy 12.8.1"),
}
POINTS_EACH = int(os.environ.get("CUDAUP_KILL_POINTS", 34))


@pytest.fixture(scope="session")
def killer(build_library):
    return build_library("kill_at.c", "kill_at.so")


def state(box):
    """What a user has, without the caches and the store."""
    return snapshot(box.home / "toolkits"), snapshot(box.cwd)


@pytest.mark.native
@pytest.mark.parametrize("scene", SCENES)
def test_a_kill_at_any_point_loses_nothing(box, killer, scene):
    steps, command = SCENES[scene]
    for step in ["install 13", *steps]:
        box.run(*step.split())
    earlier = snapshot(box.home / "toolkits/13.0.2")
    subprocess.run(["cp", "-a", box.home, box.cwd, (saved := box.folder / "saved").mkdir() or saved], check=True)
    changes = int(box.run(*command.split(), env={"LD_PRELOAD": killer}).stderr.split()[-1])
    finished = state(box)

    chance = random.Random(scene)
    killed = 0
    for point in range(POINTS_EACH):
        for folder in (box.home, box.cwd):
            shutil.rmtree(folder)
        subprocess.run(["cp", "-a", *saved.iterdir(), box.folder], check=True)
        how = signal.SIGINT if point % 4 == 3 else signal.SIGKILL
        env = {"LD_PRELOAD": killer, "KILL_AT": chance.randint(1, changes), "KILL_SIGNAL": int(how)}
        killed += box.run(*command.split(), env=env, code=None).returncode < 0

        box.run("verify")
        if (box.cwd / "cuda").exists():
            box.run("verify", "--prefix", "cuda")
        if scene == "mirror":
            box.run("install", "12.8", "--mirror", "copy", "--prefix", box.folder / f"from-copy-{point}")
        assert snapshot(box.home / "toolkits/13.0.2") == earlier
        assert "add" != scene or "12.8.1" in box.installed()

        if point % 2:
            box.run("gc")
        assert box.run(*command.split(), code=None).returncode in ((0, 3) if scene == "remove" else (0,))
        box.run("gc")
        assert state(box) == finished, env
        assert not [*box.home.glob(".cudaup-work/*"), *box.home.glob("store/.work/*"), *box.home.glob("*.cudaup-tmp")]
    assert killed >= POINTS_EACH * 0.75


def test_sixteen_installs_fetch_each_archive_once_and_announce_their_wait(box):
    box.mirror.add("12.8.1", "cuda_nvrtc", {"data": noise(200_000)})
    box.server.fail("cuda_nvrtc", faults.throttle(100_000))
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(lambda i: box.run("install", "12.8", "-c", ["cublas", "nvrtc"][i % 2]), range(16)))
    paths = [request.path for request in box.server.asked("archive")]
    assert len(paths) == len(set(paths))
    assert any("waiting for another cudaup" in result.stderr for result in results)
    box.run("verify")


def test_sixteen_processes_install_remove_and_collect_in_one_home(box):
    commands = ["install 12.8.1", "install 12.8.1 -c cublas", "install 13", "remove 12.8.1", "remove 13", "gc", "list"]

    def user(seed):
        for command in random.Random(seed).choices(commands, k=5):
            result = box.run(*command.split(), code=None)
            assert result.returncode in ((0, 3) if "remove" in command else (0,)), result.stderr

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(user, range(16)))
    box.run("verify")
    assert (box.install("12.8.1") / NVCC).exists()


def test_installs_into_one_prefix_take_turns(box):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda i: box.run("install", "12.8", "-c", ["nvcc", "nvrtc"][i % 2], "--prefix", "p"), range(8)))
    box.run("verify", "--prefix", "p")
    assert (box.cwd / "p" / NVCC).exists() and (box.cwd / "p/include/nvrtc.h").exists()


@pytest.mark.native
def test_a_toolkit_in_use_is_neither_removed_nor_collected(box):
    with box.start("run", "12.8", "--", "sh", "-c", "touch started; read line; nvcc", stdin=subprocess.PIPE) as user:
        wait_for((box.cwd / "started").exists)
        assert "in use" in box.refuse(1, "remove", "12.8")
        assert box.json("gc")["components"] == []
        assert user.communicate("\n")[0] == "nvcc 12.8.1\n"
    box.run("remove", "12.8")


@pytest.mark.native
@pytest.mark.parametrize(
    "data, fetches", [(noise(3_000_000), False), (bytes(30_000_000), True)], ids=["foreseen", "sudden"]
)
def test_a_full_disk_says_how_much_is_needed_and_leaves_nothing(box, data, fetches):
    box.mirror.add("12.8.1", "cuda_nvrtc", {"lib/data": data})
    result = box.in_namespace(
        """mkdir ../home; mount -t tmpfs -o size=2m none ../home
        cudaup install 13 -q
        cudaup install 12.8 -c nvrtc && exit 9
        cudaup verify; cudaup list --json | grep -c 12.8.1 || true
        test "$(du -sk ../home | cut -f1)" -lt 500
        mount -o remount,size=100m ../home; cudaup install 12.8 -c nvrtc -q"""
    )
    assert result.stdout == "13.0.2: intact\n0\n"
    assert "needs" in result.stderr and " MB" in result.stderr and "hint: free some" in result.stderr
    assert len(box.server.asked("cuda_nvrtc")) == 1 + fetches


@pytest.mark.native
def test_a_read_only_home_serves_and_says_why_it_cannot_install(box):
    box.install("12.8")
    result = box.in_namespace(
        """mount --bind ../home ../home; mount -o remount,bind,ro ../home
        cudaup install 12.8 -q; cudaup env 12.8 >/dev/null; cudaup run 12.8 -- nvcc; cudaup verify
        cudaup install 12.8.1 --prefix standalone --offline -q
        cudaup install 13""",
        code=1,
    )
    assert "nvcc 12.8.1" in result.stdout and "Read-only" in result.stderr and "CUDAUP_HOME" in result.stderr


@pytest.mark.native
def test_the_store_and_a_prefix_may_be_on_different_filesystems(box):
    box.in_namespace(
        """mkdir cuda; mount -t tmpfs none cuda
        cudaup install 12.8 --prefix cuda --store; cudaup verify --prefix cuda
        cudaup remove --prefix cuda; test -z "$(ls -A cuda)"
        cudaup install 12.8 --prefix cuda --offline; cudaup run --prefix cuda -- nvcc"""
    )


def image(box, make):
    if os.geteuid() != 0 or not os.path.exists("/dev/loop-control"):
        pytest.skip("mounting an image needs root and loop devices")
    return f"truncate -s 320M disk.img; {tool(make)} -q disk.img; mkdir ../home; mount -o loop disk.img ../home"


@pytest.mark.native
def test_what_was_reported_as_installed_survives_a_power_loss(box):
    # A copy of a mounted image holds just what has reached the disk.
    box.mirror.add("12.8.1", "cuda_nvrtc", {"lib/large": noise(3_000_000), "lib/small": "small"})
    result = box.in_namespace(
        f"""{image(box, "mkfs.ext4")}
        cudaup install 13; cudaup install 12.8; cudaup install 12.8 -c nvrtc; echo never flushed >../home/control
        cp --sparse=always disk.img after.img; umount ../home; mount -o loop after.img ../home
        test ! -s ../home/control
        cudaup verify; test -s ../home/toolkits/12.8.1/lib/large
        cudaup remove --all; cudaup install 12.8.1 -c nvcc,nvrtc; cudaup verify"""
    )
    assert result.stdout == "12.8.1: intact\n13.0.2: intact\n12.8.1: intact\n"


@pytest.mark.native
def test_reflinks_are_used_where_the_filesystem_has_them(box):
    script = f"""{image(box, "mkfs.xfs")}
        cudaup install 12.8; stat -c %h ../home/toolkits/12.8.1/bin/nvcc; {tool("filefrag")} -v ../home/toolkits/*/bin/nvcc"""
    out = box.in_namespace(script).stdout
    assert out.startswith("1\n") and "shared" in out
