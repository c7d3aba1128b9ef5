"""Bad networks and bad servers."""

import base64
import signal
import time

import pytest
from rig import server as faults
from rig.box import LIB, WINDOWS, tool
from rig.releases import noise
from rig.server import Server, free_port, nginx, wait_for

DATA = noise(600_000)
ARCHIVE = "cuda_nvrtc-"
COMMAND = ["install", "12.8.1", "-c", "nvrtc"]
SECRET = "s3cr3t-marker"
tls = pytest.mark.skipif(WINDOWS, reason="Wine does not verify certificates")


@pytest.fixture
def box(bare):
    bare.mirror.add("12.8.1", "cuda_nvrtc", {f"{LIB}/data": DATA})
    bare.env["CUDAUP_TIMEOUT"] = "2"
    return bare


@pytest.fixture
def other(box):
    server = Server(box.mirror.root)
    yield server
    server.close()


def assert_installs(box, *arguments, **options):
    assert (box.install(*COMMAND[1:], *arguments, **options) / LIB / "data").read_bytes() == DATA


def assert_fails(box, code, *arguments, **options):
    message = box.refuse(code, *COMMAND, *arguments, **options)
    assert "hint: " in message and box.installed() == [] and not list(box.home.glob("store/*/files"))
    return message


PASSING = {
    "dropped": [faults.drop],
    "408": [faults.status(408)],
    "429": [faults.status(429)],
    "500 then 503": [faults.status(500), faults.status(503)],
    "cut": [faults.cut(200_000)],
    "cut again and again": [faults.cut(50_000)] * 10,
    "stalled": [faults.stall(200_000)],
    "trickling": [faults.throttle(100)],
    "short with no length": [faults.without_length(200_000)],
    "long with no length": [faults.without_length(10**9)],
    "wrong length": [faults.instead(b"tiny")],
    "range ignored": [faults.cut(200_000), faults.ignore_range],
    "range starts early": [faults.cut(200_000), faults.shift_range(-1000)],
    "range starts late": [faults.cut(200_000), faults.shift_range(1000)],
    "range refused": [faults.cut(200_000), faults.status(416)],
    "damaged once": [faults.flip_byte],
}


@pytest.mark.parametrize("name", PASSING)
def test_a_passing_fault_is_survived(box, name):
    box.server.fail(ARCHIVE, *PASSING[name])
    assert_installs(box)
    assert len(box.server.asked(ARCHIVE)) >= max(len(PASSING[name]), 2)


LASTING = {
    "503": (faults.status(503), 4, "HTTP 503"),
    "404": (faults.status(404), 4, "no such file"),
    "403": (faults.status(403), 4, "credentials"),
    "dropped": (faults.drop, 4, "cannot fetch"),
    "stalled": (faults.stall(0), 4, "nothing came"),
    "a far Retry-After": (faults.status(429, Retry_After=86400), 4, "HTTP 429"),
    "a redirect loop": (faults.status(302, Location="/cuda_nvrtc-loop"), 4, "redirects"),
    "a redirect to a file": (faults.status(302, Location="file:///dev/null"), 4, "not an HTTP"),
    "damaged": (faults.flip_byte, 5, "SHA-256"),
    "a page": (faults.instead(b"<html>sign in</html>"), 5, "bytes instead of"),
}


@pytest.mark.parametrize("name", LASTING)
def test_a_lasting_fault_is_named_and_a_second_run_finishes(box, name):
    fault, code, words = LASTING[name]
    box.server.fail(ARCHIVE, *[fault] * 50)
    assert words in assert_fails(box, code, env={"CUDAUP_RETRIES": 1})
    assert len(box.server.asked(ARCHIVE)) <= (11 if "loop" in name else 4)
    box.server.fail(ARCHIVE)
    assert_installs(box)


def test_retry_after_is_obeyed(box):
    box.server.fail(ARCHIVE, faults.status(429, Retry_After=1))
    assert_installs(box)
    first, second = box.server.asked(ARCHIVE)
    assert second.time - first.time >= 0.9


@pytest.mark.parametrize("prefix", [[], ["--prefix", "cuda"]])
def test_a_later_run_resumes(box, prefix):
    box.server.fail(ARCHIVE, faults.cut(200_000), faults.status(503))
    assert_fails(box, 4, *prefix, env={"CUDAUP_RETRIES": 0})
    assert not (box.cwd / "cuda").exists()
    assert_installs(box, *prefix)
    assert box.server.asked(ARCHIVE)[-1].headers["Range"] == "bytes=200000-"
    assert [path.name for path in box.cwd.iterdir()] == prefix[1:]


@pytest.mark.parametrize("fault", [faults.status(503), faults.status(404), faults.cut(1000), faults.flip_byte])
def test_the_next_mirror_takes_over(box, other, fault):
    box.server.fail(ARCHIVE, *[fault] * 50)
    assert_installs(box, "--mirror", box.server.url, "--mirror", other.url)
    assert len(box.server.asked(ARCHIVE)) == len(other.asked(ARCHIVE)) == 1


def test_a_dead_mirror_is_passed_over_and_alone_is_exit_4(box):
    dead = f"http://127.0.0.1:{free_port()}"
    assert dead in assert_fails(box, 4, "--mirror", dead, env={"CUDAUP_RETRIES": 1})
    assert box.json("resolve", "12", "-c", "nvrtc", "--mirror", dead, "--mirror", box.server.url)["release"] == "12.8.1"


def test_a_slow_connection_is_joined_by_others(box):
    data = noise(12_000_000)
    box.mirror.add("12.8.1", "cuda_nvrtc", {f"{LIB}/data": data})
    box.server.fail(ARCHIVE, *[faults.throttle(2_000_000)] * 100)
    assert (box.install(*COMMAND[1:]) / LIB / "data").read_bytes() == data
    assert any(not request.headers.get("Range", "-").endswith("-") for request in box.server.asked(ARCHIVE))


def test_a_page_in_place_of_a_manifest_is_fetched_again_once(box):
    page = faults.instead(b"<!doctype html><p>Accept our terms")
    box.server.fail("redistrib", page, page, page)
    assert "HTML page" in assert_fails(box, 4)
    assert_installs(box)
    assert len(box.server.asked("redistrib")) == 4


def test_a_manifest_replaced_in_place_is_read_again(box):
    box.mirror.add("12.8.1", "cuda_nvrtc", {f"{LIB}/data": "the first issue"})
    box.run("resolve", *COMMAND[1:])
    box.mirror.add("12.8.1", "cuda_nvrtc", {f"{LIB}/data": DATA})
    assert_installs(box)


def test_a_locks_digest_is_never_overridden(box):
    box.run("lock", *COMMAND[1:], "--platforms", box.mirror.platform)
    box.mirror.add("12.8.1", "cuda_nvrtc", {f"{LIB}/data": "replaced"})
    assert_fails(box, 5)


def test_listings_are_cached_and_manifests_are_kept_per_origin(box, other):
    for _ in range(2):
        box.run("resolve", "12", "-c", "nvrtc", "--static")
    box.run("resolve", "12", "-c", "nvrtc", "--static", "--mirror", other.url)
    assert len(box.server.requests) == len(other.requests) == 2


def basic(request):
    return base64.b64decode(request.headers.get("Authorization", "Basic ").split(" ")[1]).decode()


def test_credentials_stay_with_their_origin_and_out_of_everything_else(box, other):
    mirror = box.server.url.replace("//", f"//user:{SECRET}@") + f"/?token={SECRET}"
    path = next(box.mirror.root.rglob("*-archive*")).relative_to(box.mirror.root).as_posix()
    box.server.fail(ARCHIVE, faults.status(503), faults.status(302, Location=f"{other.url}/{path}"))
    commands = [COMMAND, ["lock", *COMMAND[1:]], ["list", "--format", "cyclonedx"], ["resolve", "9"], ["list", mirror]]
    results = [box.run(*command, "--mirror", mirror, "-v", "--json", code=None) for command in commands]
    results.append(box.run("resolve", "--mirror", mirror.replace("http", "ftp"), code=2))
    assert results[0].returncode == results[1].returncode == 0
    assert {basic(request) for request in box.server.requests} == {f"user:{SECRET}"}
    assert [basic(request) for request in other.requests] == [""]
    assert not [result for result in results if SECRET in result.stdout + result.stderr]
    assert not [path for path in box.folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_netrc_is_used(box):
    netrc = box.write("netrc", f"machine 127.0.0.1 login me password {SECRET}\n")
    assert_installs(box, env={"NETRC": netrc})
    assert basic(box.server.requests[0]) == f"me:{SECRET}"


def test_a_proxy_is_used_unless_excluded(box, other):
    box.run("resolve", *COMMAND[1:], env={"http_proxy": other.url})
    assert other.requests and not box.server.requests
    assert_installs(box, env={"http_proxy": other.url, "no_proxy": "127.0.0.1"})
    assert not other.asked(ARCHIVE)


@tls
def test_tls_is_verified_and_http2_is_spoken(box):
    tool("nginx")
    with nginx(box.mirror.root, box.folder, tls=True) as url:
        assert "SSL_CERT_FILE" in assert_fails(box, 4, "--mirror", url)
        trusting = {"SSL_CERT_FILE": box.folder / "cert.pem"}
        assert_fails(box, 4, "--mirror", url.replace("127.0.0.1", "localhost"), env=trusting)
        assert_installs(box, "--mirror", url, env=trusting)
    assert "HTTP/2" in (box.folder / "access.log").read_text()


@tls
def test_https_never_gives_way_to_http(box):
    tool("nginx")
    with nginx(box.mirror.root, box.folder, tls=True, extra=f"return 301 {box.server.url}$request_uri;") as url:
        box.env["SSL_CERT_FILE"] = box.folder / "cert.pem"
        box.server.fail("redistrib", faults.status(302, Location=f"{url}/cuda/redist/redistrib_12.8.1.json"))
        assert "HTTPS down to" in assert_fails(box, 4)
    assert len(box.server.requests) == 1


@pytest.mark.native
def test_the_systems_roots_are_found_at_run_time_and_built_in_ones_serve_without_them(box):
    tool("nginx")
    with nginx(box.mirror.root, box.folder, tls=True) as url:
        resolve = f"cudaup resolve 12.8.1 -c nvrtc -v --mirror {url}"
        refused = box.in_namespace(f"mount -t tmpfs none /etc/ssl; {resolve}", code=4).stderr
        assert "the built-in roots" in refused and "self-signed" in refused.replace("self s", "self-s")
        box.in_namespace(f"mount -t tmpfs none /etc/ssl; cp ../cert.pem /etc/ssl/cert.pem; {resolve}")


@pytest.mark.native
def test_ctrl_c_ends_a_stalled_download_and_the_next_run_resumes(box):
    box.server.fail(ARCHIVE, faults.stall(200_000))
    with box.start(*COMMAND, env={"CUDAUP_TIMEOUT": 60}) as process:
        wait_for(lambda: any(part.stat().st_size > 200_000 for part in box.home.glob("store/.work/*.part")))
        sent = time.monotonic()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT
        assert time.monotonic() - sent < 1
    assert_installs(box)
    assert "Range" in box.server.asked(ARCHIVE)[-1].headers
