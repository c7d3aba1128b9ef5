"""Mirrors that hold a part of a release, that grow, and that sit behind real servers."""

import gzip
import time

import pytest
from rig.box import PLATFORM, tool
from rig.releases import PLATFORMS, noise
from rig.server import Server, nginx, status


@pytest.fixture
def part(box):
    """A served mirror with only the compiler of 12.8.1."""
    box.run("mirror", "part", "12.8.1", env={"CUDAUP_HOME": box.folder / "admin"})
    server = Server(box.cwd / "part")
    box.grow = lambda *words: box.run("mirror", "part", *words, "--mirror", box.mirror.root)
    yield server
    server.close()


def test_what_a_mirror_gains_is_found(box, part):
    other = next(name for name in PLATFORMS if name != PLATFORM)
    box.mirror.release("12.8.1", [other])
    box.mirror.add("12.8.1", "novelty", {"new": ""})
    for label in ("9.8.0", "9.10.2"):
        box.mirror.cudnn(label)
    box.env["CUDAUP_MIRROR"] = part.url
    box.install("12.8")
    for words in (
        ["-c", "cublas"],
        ["--platform", other],
        ["-c", "novelty"],
        ["-c", "cudnn@9.8"],
        ["-c", "cudnn@9.10"],
    ):
        assert box.run("install", "12.8", *words, code=None).returncode in (2, 3)
        box.grow("12.8.1", *words)
        box.install("12.8", *words)
    box.grow("13")
    assert box.json("resolve", "--arch", "88")["release"] == "13.0.2"


def test_a_second_mirror_fills_the_gaps_and_is_not_asked_otherwise(box, part):
    box.mirror.add("12.8.1", "cuda_profiler_api", {"include/cuda_profiler_api.h": ""})
    box.grow("12.8.1")
    box.server.requests.clear()
    box.env["CUDAUP_MIRROR"] = f"{part.url} {box.server.url}"
    box.install("12.8.1", "-c", "nvcc")
    assert not box.server.requests
    assert box.install("12.8", "-c", "cublas", "--prefix", "p") and not box.server.asked("12.8.0")


def test_a_gap_that_selects_an_older_release_is_named(box, part):
    box.grow("12.8.0", "-c", "cublas")
    plan = box.json("resolve", "12.8", "-c", "cublas", "--mirror", part.url)
    assert (
        plan["release"] == "12.8.0" and "12.8.1 is passed over, as the mirror lacks its cublas" in plan["warnings"][0]
    )


def test_a_group_says_what_it_left_out_and_is_completed_later(box, part):
    box.env["CUDAUP_MIRROR"] = part.url
    root = box.install("12.8.1")
    assert "cublas" in box.json("install", "12.8.1", "-c", "libraries")["warnings"][0]
    box.grow("12.8.1", "-c", "cublas")
    part.requests.clear()
    assert "cublas" in box.run("env", "12.8.1", "-c", "libraries").stderr and not part.requests
    assert "cublas" not in box.json("install", "12.8.1", "-c", "libraries")["warnings"][0]
    assert (root / "include/cublas.h").exists()
    part.close()
    box.install("12.8.1", "-c", "libraries", env={"CUDAUP_RETRIES": 0})


@pytest.mark.parametrize("claimed", ["12.8.1", "12.8.9"])
def test_a_lock_cannot_repoint_or_add_a_release_in_a_mirror(box, part, claimed):
    box.run("lock", "12.8.0", "--platforms", PLATFORM)
    lock = box.cwd / "cudaup.lock"
    lock.write_text(lock.read_text().replace(': "12.8.0"', f': "{claimed}"'))
    assert "locks only" in box.run("mirror", "part").stderr
    box.install("--mirror", part.url)
    lock.unlink()
    assert all("12.8.1" in one["url"] for one in box.json("resolve", "12.8", "--mirror", part.url)["components"])


def test_a_store_that_answers_403_for_what_it_lacks(box):
    def bucket(handler, body):
        handler.serve(body) if body and not handler.path.endswith("/") else handler.send(403, b"no")

    box.server.fail("/", *[bucket] * 100)
    assert box.install("12").name == "12.8.1"
    box.server.fail("/", *[status(403)] * 200)
    for spec in ("13", "13.0.2", "latest"):
        assert "credentials" in box.refuse(4, "install", spec, "--upgrade", env={"CUDAUP_HOME": box.folder / "other"})


def test_manifests_and_listings_may_come_compressed(box):
    def encoded(handler, body):
        handler.send(200, gzip.compress(body), Content_Encoding="gzip")

    box.server.faults = {".json": [encoded], "redist/": [encoded]}
    assert box.install("12.8").name == "12.8.1"
    assert not any("Accept-Encoding" in request.headers for request in box.server.asked("archive"))


def test_a_drip_is_a_stall(box):
    def drip(handler, body):
        for byte in handler.begin(body):
            handler.wfile.write(bytes([byte]))
            time.sleep(0.02)

    box.server.fail("cuda_nvcc", *[drip] * 50)
    assert "next to nothing" in box.refuse(4, "install", "12.8.1", env={"CUDAUP_TIMEOUT": 1, "CUDAUP_RETRIES": 1})
    assert len(box.server.asked("cuda_nvcc")) == 2


@pytest.mark.parametrize("code", [407, 403])
def test_a_proxy_that_refuses_to_connect_is_not_asked_again(box, code):
    asked = []

    def refuse(handler):
        asked.append(handler.path)
        handler.send(code)

    box.server.RequestHandlerClass = type("Proxy", (box.server.RequestHandlerClass,), {"do_CONNECT": refuse})
    mirror = box.server.url.replace("http", "https")
    message = box.refuse(4, "resolve", "12", "--mirror", mirror, env={"https_proxy": box.server.url})
    assert f"the proxy answers HTTP {code}" in message and "credentials" in message and len(asked) == 1


@pytest.mark.parametrize(
    "form",
    [
        "me:SEKRET@{}",
        "SEKRET@{}",
        "http:/me:SEKRET@{}",
        "{}/?sig=SEKRET",
        "http://me:12/SEKRET@{}",
        "http://SEKRET/x@{}",
        "http://me:SEKRET#x@{}",
        "http://me:SEKRET?x@{}",
        "htp://me:SEKRET@{}",
        "http://me:x y,SEKRET@{}",
    ],
)
def test_a_password_in_a_mistyped_address_reaches_no_message(box, form):
    address = form.format(box.server.url.removeprefix("http://"))
    runs = [
        box.run("install", "12.8.1", "-v", *words, code=2) for words in (["--mirror", address], ["--from", address])
    ]
    if ":" in form:
        runs.append(box.run("install", address, "--json", code=2))
    runs.append(
        box.run("install", "12.8.1", env={"http_proxy": "me:SEKRET@127.0.0.1:99999", "CUDAUP_RETRIES": 0}, code=4)
    )
    assert not any("sekret" in (run.stdout + run.stderr).lower() for run in runs)


@pytest.mark.native
@pytest.mark.parametrize("refusal", [503, 429, 444])
def test_under_a_limit_on_connections_it_goes_on_with_fewer(box, refusal):
    tool("nginx")
    names = [f"part{number}" for number in range(7)]
    for name in names:
        box.mirror.add("12.8.1", name, {name: noise(400_000)})
    limits = f"limit_conn z 1; limit_conn_status {refusal}; limit_rate 300k;"
    with nginx(box.mirror.root, box.cwd, extra=limits) as url:
        box.install("12.8.1", "-c", ",".join(names), "--mirror", url, env={"CUDAUP_RETRIES": 1})
    assert f" {refusal} " in (box.cwd / "access.log").read_text()


def test_a_conflict_in_mirror_suggests_a_mirror_command_that_works(bare):
    bare.mirror.release("12.8.1", PLATFORMS)
    bare.mirror.cudnn("9.10.2", ["linux-x86_64"])
    said = bare.refuse(3, "mirror", "copy", "12.8", "-c", "compiler,cudnn", "--platforms", "amd64,arm64")
    suggested = said.partition(": cudaup ")[2].split()
    assert suggested == ["mirror", "copy", "12.8", "-c", "compiler", "--platforms", "amd64,arm64"]
    bare.run(*suggested)
