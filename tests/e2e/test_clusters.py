"""Shared and unusual filesystems, and machines with many cores or little to spare."""

import lzma
import os
import signal
import tarfile

import pytest
from rig.box import BINARY
from rig.releases import noise
from rig.server import stall, wait_for

pytestmark = pytest.mark.native


@pytest.fixture(scope="session")
def quirks(build_library):
    return {"LD_PRELOAD": build_library("quirks.c", "quirks.so")}


@pytest.mark.unsanitized
@pytest.mark.parametrize("quirk", ["nfs", "no-flock"])
def test_installs_race_run_and_are_removed_under_other_rules_for_locks(box, quirks, quirk):
    box.env |= quirks | {"QUIRK": quirk}
    racers = [box.start("install", "12.8.1", "-c", name) for name in ["nvcc", "nvrtc", "cublas"] * 3]
    assert [racer.communicate() and racer.returncode for racer in racers] == [0] * 9
    assert len(box.server.asked("cuda_nvcc")) == 1
    assert box.run("run", "12.8.1", "--", "nvcc").stdout == "nvcc 12.8.1\n"
    for command in (["verify"], ["install", "12.8.1", "--prefix", "p"], ["remove", "12.8.1"], ["gc"]):
        box.run(*command)
    assert not list(box.folder.rglob("*~*"))


@pytest.mark.unsanitized
def test_without_flock_a_killed_holder_is_not_waited_for(box, quirks):
    box.env |= quirks | {"QUIRK": "no-flock"}
    box.server.fail("cuda_nvcc", stall(10))
    with box.start("install", "12.8.1") as victim:
        wait_for(lambda: box.server.asked("cuda_nvcc"))
        victim.send_signal(signal.SIGKILL)
    box.install("12.8.1")


@pytest.mark.unsanitized
def test_a_filesystem_without_links_is_named_as_the_cause(box, quirks):
    assert "symbolic links" in box.refuse(1, "install", "12.8.1", env=quirks | {"QUIRK": "no-symlinks"})
    assert not box.installed()


def test_a_store_in_a_lower_layer_is_repaired(box):
    box.install("12.8.1")
    box.in_namespace(
        """chmod u+w ../home/toolkits/12.8.1/bin/nvcc; echo x >>../home/toolkits/12.8.1/bin/nvcc
        mkdir top merged; mount -t tmpfs x top; mkdir top/upper top/work
        mount -t overlay x -o lowerdir=../home,upperdir=top/upper,workdir=top/work merged
        export CUDAUP_HOME=$PWD/merged
        cudaup verify --repair; cudaup install 12.8.1 -c cublas; cudaup verify; cudaup remove --all; cudaup gc"""
    )


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")
@pytest.mark.unsanitized
def test_a_group_shares_a_home(box):
    done = box.in_namespace(
        f"""exec 3<{BINARY}; mount -t tmpfs x /mnt; cd /mnt; cat <&3 >cudaup; chmod 755 cudaup
        mkdir -m 2775 home; chgrp 54320 home; export CUDAUP_HOME=/mnt/home HOME=/mnt PATH=/usr/bin:/bin
        as() {{ setpriv --reuid $1 --regid 54320 --clear-groups ./cudaup "${{@:2}}"; }}
        as 54321 install 12.8.1; test $(stat -c %h home/toolkits/12.8.1/bin/nvcc) = 2
        as 54322 install 12.8.1 -c cublas; as 54322 use 13; as 54321 use 12.8
        as 54321 remove 13; as 54322 remove 12.8.1; as 54322 install 12.8.1 --offline; as 54321 gc; as 54321 verify"""
    )
    assert done.stdout.endswith("12.8.1: intact\n")


@pytest.fixture
def large(bare):
    """Four archives of twelve blocks, as NVIDIA's are from CUDA 13 on."""
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 8 << 20}]
    block = lzma.compress((noise(400_000) * 64)[: 24 << 20], filters=filters)
    names = ["libcufft", "libcurand", "libnpp", "libnvjpeg"]
    for name in names:
        header = tarfile.TarInfo(f"top/lib/{name}_static.a")
        header.size = 12 * (24 << 20)
        bare.mirror.add("12.8.1", name, lzma.compress(header.tobuf()) + block * 12 + lzma.compress(bytes(1024)))
    return f"cudaup install -q 12.8.1 -c {','.join(names)} --no-static --mirror {bare.mirror.root}"


@pytest.mark.unsanitized
@pytest.mark.parametrize("limit, most", [("max", 700e6), (1 << 30, 1 << 28), (256 << 20, 64 << 20)])
def test_memory_is_bounded_on_many_cores_and_by_a_cgroup(bare, quirks, large, limit, most):
    done = bare.in_namespace(
        f"""mount -t tmpfs x /sys/fs/cgroup; echo {limit} >/sys/fs/cgroup/memory.max
        LD_PRELOAD={quirks["LD_PRELOAD"]} QUIRK=many-cores /usr/bin/time -f %M {large}"""
    )
    assert int(done.stderr.split()[-1]) * 1024 < most


@pytest.mark.unsanitized
@pytest.mark.parametrize("threads", [6, 12])
def test_where_threads_are_refused_it_goes_on_with_fewer(box, quirks, threads):
    box.env |= quirks | {"QUIRK": "many-cores", "THREADS": threads}
    box.run("bundle", "12.8.1", "-c", "compiler,cublas", "-o", "b", "-q")
    box.run("install", "--from", "b", "--prefix", "p", "-q")
    box.run("verify", "--prefix", "p")


@pytest.mark.unsanitized
def test_where_memory_is_refused_it_goes_on_with_less(bare, quirks, large):
    bare.shell(f"ulimit -v 200000; LD_PRELOAD={quirks['LD_PRELOAD']} QUIRK=many-cores {large}")
