"""Containers, object stores, the bill of materials and cudaup's own packages."""

import os
import re
import shutil
import subprocess
import tomllib
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rig import server as faults
from rig.box import BINARY, CACHE, ROOT, missing, tool
from rig.server import free_port, running, wait_for

DIST = ROOT / "dist"
needs_dist = pytest.mark.usefixtures("dist")


@pytest.fixture
def dist():
    if not DIST.is_dir():
        missing("scripts/package has not been run")


@pytest.fixture
def buildah(real):
    if os.geteuid() != 0:
        pytest.skip("buildah's chroot isolation needs root")
    command = f"{tool('buildah')} --root {real.folder}/images --runroot {real.folder}/run --storage-driver overlay"
    real.env |= {"TMPDIR": real.folder, "BUILDAH_ISOLATION": "chroot", "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    shutil.copy(BINARY, real.cwd)
    return lambda script, **options: real.in_namespace(f'buildah() {{ {command} "$@"; }}\n{script}', **options)


RUNTIME = "libc6 libgcc-s1 libstdc++6"
TOOLS = f"""{RUNTIME} gcc g++ gcc-12 g++-12 cpp-12 libgcc-12-dev libstdc++-12-dev libc6-dev linux-libc-dev binutils
    binutils-x86-64-linux-gnu libbinutils libctf0 libjansson4 zlib1g libzstd1 libisl23 libmpc3 libmpfr6 libgmp10"""


def base_image(name, packages):
    """An image of this machine's copies of some packages, and a shell."""
    return f"""mkdir -p {name}/tmp {name}/usr/{{bin,lib,lib64}}; for link in bin lib lib64; do ln -s usr/$link {name}; done
        dpkg -L {" ".join(packages.split())} | grep ^/ | grep -v /share/ | sed 's|^/\\(lib\\|lib64\\|bin\\)/|/usr&|' | sort -u |
          while read -r path; do test -d "$path" || echo "$path"; done | tar -c -T - 2>/dev/null | tar -x -C {name}
        cp /bin/busybox {name}/bin/sh
        container=$(buildah from scratch); buildah add -q $container {name} /
        buildah config --env PATH=/usr/local/bin:/usr/bin $container; buildah commit -q --rm $container {name}
    """


def released_image(box):
    """The release's own steps for its image, which here gets the name that the examples give it."""
    for name in ("cudaup-linux-x86_64", "cudaup-linux-aarch64", "LICENSE", "THIRD-PARTY.txt"):
        box.write(f"dist/{name}", BINARY.read_bytes() if name.endswith("x86_64") else name)
    box.write(".github/release.Containerfile", (ROOT / ".github/release.Containerfile").read_text())
    steps = re.search(
        r"(?s)Build the image\n *run: \|\n(.*?)- name", (ROOT / ".github/workflows/release.yml").read_text()
    )
    return f"{{ {steps[1]} }} >&2\n"


def with_local_images(containerfile):
    for name, local in (
        ("ghcr.io/[^:]*:1", "localhost/cudaup"),
        ("FROM gcc:12-bookworm", "FROM tools"),
        ("FROM debian:12-slim", "FROM slim"),
    ):
        containerfile = re.sub(name, local, containerfile)
    return containerfile


def test_one_line_in_a_bare_image_leaves_nothing_but_the_toolkit(real, buildah):
    lines = real.shell(
        "./cudaup install 13.0 --prefix lines -q; ./cudaup env --prefix lines --format dockerfile"
    ).stdout
    real.write(
        "Containerfile",
        f"FROM bare\nCOPY cudaup /bin/\nARG CUDAUP_MIRROR\nRUN cudaup install 13.0 -c compiler --prefix /usr/local/cuda\n"
        f"{lines.replace(str(real.cwd / 'lines'), '/usr/local/cuda')}RUN nvcc --version && echo \"$LD_LIBRARY_PATH|$NVIDIA_REQUIRE_CUDA\"\n",
    )
    out = buildah(
        base_image("bare", RUNTIME)
        + f"""buildah build --network host --pull-never --build-arg CUDAUP_MIRROR={real.server.url} -t image .
        cd $(buildah mount $(buildah from image)); echo added
        find . -type f -size +0 ! -exec cmp -s {{}} {real.cwd}/bare/{{}} ';' -print"""
    ).stdout
    assert "release 13.0" in out and "\n/usr/local/cuda/targets/x86_64-linux/lib:" in out and "|cuda>=13.0" in out
    added = {path for path in out.partition("added\n")[2].split() if not path.startswith("./usr/local/cuda/")}
    assert added - {"./etc/resolv.conf", "./etc/hosts", "./etc/hostname"} == {"./usr/bin/cudaup"}


def run_the_manuals_dockerfile(box, buildah):
    """With the release that the mirror has, and a small library in place of cuBLAS."""
    text = re.search(r"(?s)```dockerfile\n(.*?)```", (ROOT / "docs/containers.md").read_text())[1]
    text = with_local_images(text).replace("12.9", "12.8.1").replace("-lcublas", "-lnvjpeg")
    box.write("manual/Dockerfile", text.replace("AS build\n", "AS build\nARG CUDAUP_MIRROR\n"))
    call = 'int major = 0; nvjpegGetProperty(MAJOR_VERSION, &major); printf("nvJPEG %d", major);'
    box.write("manual/saxpy.cu", f"#include <nvjpeg.h>\n#include <cstdio>\nint main() {{ {call} }}")
    build = f"buildah build --network host --pull-never --build-arg CUDAUP_MIRROR={box.server.url} -t manual manual"
    return buildah(f"{build} >&2; buildah run --network host $(buildah from manual) saxpy").stdout


def test_the_containerfile_builds_and_rebuilds_without_the_network(real, buildah):
    real.write("Containerfile", with_local_images((ROOT / "examples/container/Containerfile").read_text()))
    build = f"""buildah build --network host --pull-never --build-arg BUILD_BASE=tools --build-arg RUNTIME_BASE=slim \
        --build-arg CUDA=12.8.1 --build-arg CUDAUP_MIRROR={real.server.url}"""
    size = "du -sm $(buildah mount $(buildah from {0})) | cut -f1"
    images = base_image("slim", RUNTIME) + base_image("tools", TOOLS) + released_image(real)
    out = buildah(f"{images}{build} -t app .; buildah run --network host $(buildah from app) saxpy").stdout
    assert "cuBLAS 12 is loaded" in out
    real.server.requests.clear()
    sizes = buildah(
        f"{build} --target build -t builder . >&2; {size.format('builder')}; {size.format('app')}"
    ).stdout.split()
    print(f"build image {sizes[0]} MiB, runtime image {sizes[1]} MiB")
    assert real.server.requests == [] and int(sizes[1]) < int(sizes[0])
    # Here, as the base images take long to make.
    assert run_the_manuals_dockerfile(real, buildah) == "nvJPEG 12"


def test_fifty_clients_install_from_an_s3_bucket(box):
    weed = tool("weed")
    box.run("mirror", "copy", "12.8", "13")
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    flags = [
        flag for name, port in ports.items() for flag in (f"-{name}.port={port}", f"-{name}.port.grpc={free_port()}")
    ]
    (box.folder / "s3").mkdir()
    access = box.write("access.json", '{"identities": [{"name": "anonymous", "actions": ["Admin", "Read", "Write"]}]}')
    command = [
        weed,
        "server",
        "-s3",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        f"-dir={box.folder}/s3",
        "-master.volumeSizeLimitMB=16",
        "-s3.port.iceberg=0",
        f"-s3.config={access}",
        *flags,
    ]
    bucket = f"http://127.0.0.1:{ports['s3']}/cuda"

    def put(url, data=b""):
        try:
            return urllib.request.urlopen(
                urllib.request.Request(url, data, {"Content-Type": "text/html"}, method="PUT"), timeout=30
            )
        except OSError:
            return None

    with running(command, ports["s3"], cwd=box.folder, stderr=subprocess.DEVNULL):
        wait_for(lambda: put(bucket), 60)
        for path in (box.cwd / "copy").rglob("*"):
            if path.is_file():
                wait_for(lambda: put(f"{bucket}/{path.relative_to(box.cwd / 'copy')}", path.read_bytes()), 60)
        with ThreadPoolExecutor(50) as pool:
            results = list(
                pool.map(lambda i: box.json("install", "12", "--mirror", bucket, "--prefix", f"client-{i}"), range(50))
            )
    assert {result["release"] for result in results} == {"12.8.1"}


def test_the_bill_of_materials_is_valid(box, node_modules):
    box.install("12.8", "-c", "compiler,cublas")
    text = box.run("list", "12.8", "--format", "cyclonedx").stdout
    script = """const {Validation} = require('@cyclonedx/cyclonedx-library');
        new Validation.JsonStrictValidator('1.5').validate(fs.readFileSync(0, 'utf8')).then(errors => console.log(JSON.stringify(errors)))"""

    def errors(document):
        return subprocess.check_output(
            [tool("node"), "-e", script], input=document, text=True, cwd=node_modules.parent
        ).strip()

    assert errors(text) == "null" and errors(text.replace("SHA-256", "SHA-257")) != "null"


@needs_dist
@pytest.mark.parametrize("name", ["cudaup-linux-x86_64", "cudaup-linux-aarch64"])
def test_the_linux_programs_need_only_glibc_2_17(name):
    text = subprocess.check_output(["readelf", "-dV", DIST / name], text=True)
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", text)) <= 17 and "PATH)" not in text
    assert all(re.match(r"lib(c|m|dl|rt|pthread)\.|ld-", one) for one in re.findall(r"Shared library: \[(.*)\]", text))


@needs_dist
def test_the_windows_program_needs_only_the_system():
    text = subprocess.check_output(
        [tool("x86_64-w64-mingw32-objdump"), "-p", DIST / "cudaup-windows-x86_64.exe"], text=True
    )
    system = {
        "advapi32",
        "bcrypt",
        "crypt32",
        "iphlpapi",
        "kernel32",
        "msvcrt",
        "secur32",
        "shell32",
        "user32",
        "ws2_32",
    }
    assert {"kernel32"} <= set(re.findall(r"dll name: (.*)\.dll", text.lower())) <= system


MAIN_JOB = "{0} run 12.8 -- nvcc -arch=sm_90 plain/kernel.cu; ./a.out"


@needs_dist
def test_the_deb_does_the_main_job(real):
    real.shell(f"dpkg-deb -x {DIST}/cudaup_*_amd64.deb root; " + MAIN_JOB.format("root/usr/bin/cudaup"))


@needs_dist
@pytest.mark.parametrize(
    "script, program", [("sh {}/install.sh", "cudaup"), ("{pwsh} -NoProfile {}/install.ps1", "cudaup.exe")]
)
def test_the_install_scripts_check_the_digest(box, script, program):
    release = Path(shutil.copytree(DIST, box.mirror.root / "release"))
    command = script.format(ROOT, pwsh=tool("pwsh")) + " 'my bin'"
    box.env |= {"CUDAUP_RELEASE_URL": f"{box.server.url}/release", "POWERSHELL_TELEMETRY_OPTOUT": 1}
    box.shell(command)
    installed = (box.cwd / "my bin" / program).read_bytes()
    assert installed in [path.read_bytes() for path in DIST.glob("cudaup-*x86_64*")]
    for path in release.glob("cudaup-*"):
        path.write_bytes(b"swapped")
    box.shell(command, code=5)
    box.shell(command, env={"CUDAUP_RELEASE_URL": f"{box.server.url}/none"}, code=4)
    assert [path.read_bytes() for path in (box.cwd / "my bin").iterdir()] == [installed]


@needs_dist
def test_the_published_scripts_know_the_repository_and_the_checkouts_own_contact_nobody(box):
    address = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["urls"]["Repository"]
    for name, shell in (("install.sh", "sh"), ("install.ps1", tool("pwsh"))):
        assert f"{address}/releases/latest/download" in (DIST / name).read_text()
        assert "not a release's" in box.shell(f"{shell} {ROOT / name} bin", code=2).stderr


def test_the_repository_is_set_in_one_step(box):
    box.shell(f"git clone -q file://{ROOT} clone; clone/scripts/set-repository some-one/cuda.up")
    shown = box.shell(
        "cd clone; grep -rhoE '[A-Za-z-]+/cuda\\.?up/(action|releases)' *.md docs examples"
    ).stdout.split()
    assert set(shown) == {"some-one/cuda.up/action", "some-one/cuda.up/releases"}
    box.shell("cd clone; scripts/set-repository Another/Name; grep ghcr.io/another/name:1 docs/containers.md")


def test_under_iex_the_windows_script_retries_and_leaves_the_session_as_it_was(box):
    (box.mirror.root / "cudaup-windows-x86_64.exe").write_text("released")
    box.shell(f"cd {box.mirror.root}; sha256sum cudaup-* >SHA256SUMS")
    box.server.fail("windows", faults.status(503))
    box.env |= {"CUDAUP_RELEASE_URL": box.server.url, "LOCALAPPDATA": box.folder, "POWERSHELL_TELEMETRY_OPTOUT": 1}
    install = f"Get-Content -Raw {ROOT}/install.ps1 | iex"
    script = f"""{install}; $env:CUDAUP_RELEASE_URL += '/none'; try {{ {install} }} catch {{ "$_" }}
        "still here, $ErrorActionPreference$url" """
    said = box.shell(script, ("pwsh", "-NoProfile", "-Command")).stdout
    assert "cannot fetch" in said and "still here, Continue\n" in said
    assert (box.folder / "cudaup/bin/cudaup.exe").read_text() == "released"


@needs_dist
def test_the_wheel_does_the_main_job(real):
    install = f"/usr/bin/python3 -m venv venv; venv/bin/pip install -q --no-index {DIST}/cudaup-*_x86_64.whl; "
    real.shell(install + MAIN_JOB.format("venv/bin/cudaup"))
    (for_windows,) = DIST.glob("*win_amd64*.whl")
    assert any(name.endswith(".data/scripts/cudaup.exe") for name in zipfile.ZipFile(for_windows).namelist())


def test_pip_builds_it_from_the_repository(real):
    script = f"/usr/bin/python3 -m venv venv; venv/bin/pip install -q git+file://{ROOT}"
    real.shell(script, env=dict(os.environ) | {"CUDAUP_DEV_CACHE": CACHE})
    real.shell(MAIN_JOB.format("venv/bin/cudaup"))
