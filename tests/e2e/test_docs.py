import re
import sys

import pytest
from rig.box import BINARY, ROOT
from rig.python import Environment
from rig.releases import PLATFORMS, library
from rig.wheels import shared_library

pytestmark = pytest.mark.native
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(page):
    blocks = "".join(re.findall(r"(?s)```sh\n(.*?)```", page.read_text())).replace("\\\n", "")
    return [line for line in blocks.splitlines() if line.startswith(("cudaup ", 'eval "$(cudaup'))]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_that_a_page_shows(bare, page):
    for release in ("12.8.1", "12.9.1", "13.0.2"):
        bare.mirror.release(release, PLATFORMS)
    for name in ("libcusparse", "libcusolver", "cuda_cupti", "cuda_nvdisasm"):
        bare.mirror.add("12.9.1", name, library(name, "1", "linux"))
    bare.mirror.add("12.8.1", "libcurand", library("curand", "1", "linux"))
    cublas = str(bare.write("../libcublas.so.12", shared_library("libcublas.so.12")))
    real_cublas = {"lib/libcublas.so.12": shared_library("libcublas.so.12")}
    bare.mirror.add("12.9.1", "libcublas", library("cublas", "12.9.1", "linux") | real_cublas)
    bare.mirror.cudnn("9.10.2", PLATFORMS)
    for platform in PLATFORMS:
        bare.mirror.add("9.13.0", "cudnn", library("cudnn", "9.13.0", platform), "cudnn", platform, "cuda13")
    for name in ("python", "pip", "julia", "cmake", "ctest"):
        bare.program(name, "echo 12.9")
    bare.write("main.cu", "#include <cublas_v2.h>\n")
    bare.write("build/app", shared_library("app", flags=("-Wl,--no-as-needed", cublas)))
    bare.env["VIRTUAL_ENV"] = bare.folder / "venv"
    Environment(bare.folder / "venv").torch("12.9")
    for command in commands(page):
        # A failure inside eval "$(...)" would go unseen.
        command = re.sub(r'eval "(\$\(.*\))"', r'script=\1; eval "$script"', command)
        bare.shell(command, code=int((re.findall(r"# exits (\d)", command) or [0])[0]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#:]+)(?:#([^)]+))?\)", page.read_text()):
        assert (page.parent / path).exists()
        assert not heading or f"# {heading.replace('-', ' ')}\n" in (page.parent / path).read_text().lower()


def test_the_generated_pages_are_current(bare):
    bare.shell(f"{sys.executable} {ROOT}/scripts/update-docs --check", env={"CUDAUP_BINARY": BINARY})


def test_help_fits_80_columns(bare):
    for name in ["", *re.findall(r"(?m)^## (\S+)", (ROOT / "docs/cli.md").read_text())]:
        assert max(map(len, bare.run(*name.split(), "--help").stdout.splitlines())) <= 80, name
