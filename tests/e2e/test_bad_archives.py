"""Archives, manifests and locks whose digests are right and whose contents are not."""

import json
import lzma
import tarfile

import pytest
from rig.box import snapshot
from rig.releases import Link, make_tar, make_zip, noise, special

INSTALL = ["install", "12.8.1", "-c", "nvrtc"]
LIMITED = ["prlimit", f"--data={400 << 20}"]


def assert_refused(box, words, *arguments, **options):
    outside = snapshot(box.cwd)
    assert words in box.refuse(5, *(arguments or INSTALL), **options)
    assert box.installed() == [] and snapshot(box.cwd) == outside
    assert not list(box.folder.rglob("escaped"))


UNSAFE = {
    "parent": ({"../../../../../../escaped": "x"}, "leaves its folder"),
    "parent inside": ({"lib/../../escaped": "x"}, "leaves its folder"),
    "backslashes": ({"lib\\..\\..\\escaped": "x"}, "the path"),
    "drive": ({"C:/escaped": "x"}, "not every system"),
    "stream": ({"lib/a.so:hidden": "x"}, "not every system"),
    "control character": ({"lib/a\nb": "x"}, "not every system"),
    "reserved": ({"include/aux.h": "x"}, "Windows reserves"),
    "reserved port": ({"COM1/a": "x"}, "Windows reserves"),
    "final dot": ({"lib/a.": "x"}, "Windows reserves"),
    "case collision": ({"lib/a.so": "x", "lib/A.so": "y"}, "collides"),
    "file as folder": ({"lib/a": "x", "lib/a/b": "y"}, "passes through"),
    "very long": ({"a/" * 600 + "b": "x"}, "longer than"),
}
UNSAFE_IN_TAR = {
    "link out": ({"lib/a": Link("../../escaped")}, "links outside"),
    "absolute link": ({"lib/a": Link("/etc")}, "links outside"),
    "through a link": ({"a": Link("lib"), "a/escaped": "x"}, "passes through"),
    "link over a folder": ({"a/escaped": "x", "a": Link("lib")}, "collides"),
    "hard link out": ({"a": special("top/a", tarfile.LNKTYPE, linkname="../escaped")}, "leaves its folder"),
    "hard link to nothing": ({"a": special("top/a", tarfile.LNKTYPE, linkname="top/b")}, "hard link"),
    "device": ({"a": special("top/a", tarfile.CHRTYPE)}, "device"),
    "pipe": ({"a": special("top/a", tarfile.FIFOTYPE)}, "pipe"),
    "setuid": ({"a": special("top/a", mode=0o4755)}, "setuid"),
}


@pytest.mark.parametrize("suffix", [".tar.xz", ".zip"])
@pytest.mark.parametrize("name", UNSAFE)
def test_an_unsafe_name_is_refused(bare, name, suffix):
    bare.mirror.add("12.8.1", "cuda_nvrtc", UNSAFE[name][0], suffix=suffix)
    assert_refused(bare, UNSAFE[name][1])


@pytest.mark.parametrize("name", UNSAFE_IN_TAR)
def test_an_unsafe_member_is_refused(bare, name):
    bare.mirror.add("12.8.1", "cuda_nvrtc", UNSAFE_IN_TAR[name][0], suffix=".tar.xz")
    assert_refused(bare, UNSAFE_IN_TAR[name][1])


def test_an_absolute_path_is_refused(bare):
    bare.mirror.add("12.8.1", "cuda_nvrtc", {"a": special(f"/{bare.cwd.as_posix()}/escaped")}, suffix=".tar.xz")
    assert_refused(bare, "absolute")


def test_one_component_cannot_write_through_anothers_link(bare):
    bare.mirror.add("12.8.1", "cuda_nvrtc", {"doc/up": Link(".."), "doc/a": "a"}, suffix=".tar.xz")
    bare.mirror.add("12.8.1", "cuda_nvtx", {"doc/up/out": Link("../../escaped")}, suffix=".tar.xz")
    assert_refused(bare, "passes through", "install", "12.8.1", "-c", "nvrtc,nvtx")


@pytest.mark.native
def test_links_cannot_climb_out_through_each_other(bare):
    bare.mirror.add("12.8.1", "cuda_nvrtc", {"a/b/up": Link("../.."), "a/b/out": Link("up/../..")})
    root = bare.install(*INSTALL[1:])
    assert (root / "a/b/out").resolve().is_relative_to(root)


WHOLE = lzma.compress(make_tar({"lib/a": noise(5000)}))
BROKEN = {
    "not xz": (b"x" * 100, ".tar.xz"),
    "xz cut short": (WHOLE[:-30], ".tar.xz"),
    "xz with a flipped bit": (WHOLE[:3000] + bytes([WHOLE[3000] ^ 1]) + WHOLE[3001:], ".tar.xz"),
    "xz with a tail": (WHOLE + b"tail" * 4, ".tar.xz"),
    "not tar": (lzma.compress(noise(5000)), ".tar.xz"),
    "tar cut short": (lzma.compress(make_tar({"lib/a": noise(5000)})[:3000]), ".tar.xz"),
    "empty tar": (lzma.compress(make_tar({})), ".tar.xz"),
    "zip cut short": (make_zip({"lib/a": noise(5000)})[:-30], ".zip"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_archive_is_refused(bare, name):
    bare.mirror.add("12.8.1", "cuda_nvrtc", BROKEN[name][0], suffix=BROKEN[name][1])
    assert_refused(bare, "cannot install cuda_nvrtc")


@pytest.mark.native
@pytest.mark.unsanitized
@pytest.mark.parametrize("declared", [1 << 32, 0])
def test_a_bomb_is_refused_under_a_memory_cap(bare, declared):
    header = lzma.compress(special("top/zeros", size=declared).tobuf(tarfile.GNU_FORMAT))
    bare.mirror.add("12.8.1", "cuda_nvrtc", header + lzma.compress(bytes(16 << 20), preset=0) * 256)
    assert_refused(bare, "the limit", before=LIMITED)


@pytest.mark.native
@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "text, words", [("[" * 2_000_000, "nested"), ('{"a": "' + "x" * 20_000_000, "8 MiB")], ids=str.__len__
)
def test_a_huge_or_deep_manifest_is_refused_under_a_memory_cap(box, text, words):
    box.mirror.manifest_path("12.8.1").write_text(text)
    assert_refused(box, words, before=LIMITED)


@pytest.mark.parametrize(
    "key, value",
    [("relative_path", "../../escaped"), ("relative_path", "/escaped"), ("sha256", "../escaped"), ("size", "-1")],
)
def test_an_unsafe_manifest_entry_spoils_only_its_component(box, key, value):
    box.mirror.edit("12.8.1", lambda manifest: manifest["cuda_nvrtc"][box.mirror.platform].update({key: value}))
    assert_refused(box, "cannot be used")
    box.install("12.8.1")


@pytest.mark.parametrize("key", ["name", "version", "path", "product"])
def test_an_unsafe_name_in_a_lock_is_refused(box, key):
    box.run("lock", *INSTALL[1:], "--platforms", box.mirror.platform)
    lock = json.loads((box.cwd / "cudaup.lock").read_text())
    lock["toolkits"][0]["components"][0][key] = "../escaped"
    box.write("cudaup.lock", json.dumps(lock))
    assert_refused(box, "cudaup.lock", "install")
