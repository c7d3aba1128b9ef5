"""Host compilers: the machine's own, and those that fetch-compiler brings."""

import hashlib
import json
import os
import signal

import pytest
from rig.box import ROOT
from rig.server import wait_for

pytestmark = pytest.mark.native

# Answers as micromamba does. What it "installs" tells its version, and links a program that succeeds.
MICROMAMBA = r"""
PATH=/usr/bin:/bin
echo "$*" >>"$HOME/conda.log"
if [ "$1" = search ]; then
  case $3 in clangxx) versions="8.0.1 14.0.6 16.0.6 21.1.0" ;; *) versions="7.5.0 13.2.0 13.4.0 $NEWER 16.1.0" ;; esac
  echo "warning: before the answer"; echo '{"result": {"pkgs": ['
  for version in $versions; do echo "{\"name\": \"$3\", \"version\": \"$version\"},"; done
  printf '{}]}\n}\n'
  exit
fi
mkdir -p "$5/bin" "$5/lib"; touch "$5/lib/libstdc++.so.6" "$5/lib/libz.so.1"
[ -z "$HANG" ] || { touch "$HOME/hanging"; exec sleep 60; }
[ -z "$FAIL" ] || { echo "$FAIL"; exit 1; }
for name in x86_64-conda-linux-gnu-g++ x86_64-conda-linux-gnu-gcc clang++ clang; do
  cat >"$5/bin/$name" <<END
#!/bin/sh
echo "${6#*==} \$*"
while [ \$# -gt 1 ]; do [ "\$1" != -o ] || cp /bin/true "\$2"; shift; done
END
  chmod +x "$5/bin/$name"
done
"""


@pytest.fixture
def laptop(box):
    """Its only compiler is too new for every release."""
    box.compiler("g++", 17)
    box.program("micromamba", MICROMAMBA)
    box.env["PATH"] = str(box.bin)
    return box


def fetched(box):
    return [one["name"] for one in box.json("list")["compilers"]]


def conda_calls(box):
    log = box.folder / "conda.log"
    return [line.split()[0] for line in log.read_text().splitlines()] if log.exists() else []


def test_nothing_is_fetched_unless_asked_and_each_complaint_offers_it(laptop):
    assert "--fetch-compiler" in laptop.run("install", "12.8").stderr
    assert "--fetch-compiler" in laptop.refuse(3, "run", "12.8", "--host-compiler", "clang-16", "--", "nvcc")
    assert "--fetch-compiler" in laptop.run("resolve").stderr
    assert "--fetch-compiler" in laptop.run("doctor", "12.8", code=1).stdout
    assert conda_calls(laptop) == []


def test_the_newest_supported_gcc_is_fetched_once_and_serves_cuda_and_cxx(laptop):
    laptop.install("12.8", "--fetch-compiler")
    assert fetched(laptop) == ["gcc-13.4.0"]
    env = laptop.json("env", "12.8", "--fetch-compiler")
    assert env["NVCC_CCBIN"] == env["CUDAHOSTCXX"] == env["CXX"] and env["CC"].endswith("gcc-13.4.0/bin/gcc")
    linked, compiled = (laptop.shell(f"{env['CXX']} a.cpp {flag}").stdout for flag in ("-fopenmp", "-c"))
    assert "--sysroot=/ " in linked and "-rpath" not in compiled
    assert sorted(os.listdir(linked.strip().split("-rpath,")[1])) == ["libstdc++.so.6", "system"]
    laptop.run("run", "12.8", "--fetch-compiler", "--", "nvcc")
    assert conda_calls(laptop) == ["search", "create"]


def test_a_compiler_of_the_machine_that_fits_is_preferred(laptop):
    own = laptop.compiler("g++-12", 12)
    laptop.install("12.8", "--fetch-compiler")
    assert laptop.json("env", "12.8", "--fetch-compiler")["CUDAHOSTCXX"] == str(own) and conda_calls(laptop) == []


def test_a_named_compiler_is_fetched_for_a_toolkit_that_is_already_here(laptop):
    laptop.install("12.8")
    request = ["12.8", "--host-compiler", "clang-16", "--fetch-compiler"]
    assert "cudaup install" in laptop.refuse(3, "env", *request)
    assert laptop.run("run", *request, "--", "/bin/sh", "-c", "$CXX -c").stdout.startswith("16.0.6 ")
    assert "gxx_impl_linux-64=12" in (laptop.folder / "conda.log").read_text()


def test_one_that_cannot_be_had_names_those_that_can(laptop):
    message = laptop.refuse(3, "install", "12.8", "--host-compiler", "clang-15", "--fetch-compiler")
    assert "8, 14, 16\n" in message and "7, 13\n" in message and laptop.installed() == []


def test_a_failed_or_killed_fetch_leaves_no_compiler(laptop):
    request = ["install", "12.8", "--fetch-compiler"]
    message = laptop.refuse(4, *request, env={"FAIL": "no route to https://me:secret@channel.example/x"})
    assert "no route" in message and "secret" not in message and os.listdir(laptop.home / "compilers") == []
    with laptop.start(*request, env={"HANG": 1}, start_new_session=True) as process:
        wait_for((laptop.folder / "hanging").exists)
        os.killpg(process.pid, signal.SIGKILL)
    assert fetched(laptop) == []
    laptop.run("gc")
    assert os.listdir(laptop.home / "compilers") == []
    laptop.run(*request)
    assert fetched(laptop) == ["gcc-13.4.0"]


def test_processes_side_by_side_fetch_once(laptop):
    processes = [laptop.start("install", "12.8", "--fetch-compiler") for _ in range(4)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 4
    assert conda_calls(laptop).count("create") == 1


def test_a_lock_pins_the_exact_version(laptop):
    laptop.write("cudaup.yaml", "cuda: 12.8\nfetch-compiler: true\n")
    laptop.run("lock")
    assert json.loads((laptop.cwd / "cudaup.lock").read_text())["compilers"]["linux-x86_64"] == "gcc-13.4.0"
    laptop.env["NEWER"] = "14.3.0"
    laptop.run("install", "12.8", "--fetch-compiler", cwd=laptop.folder)
    laptop.run("lock")
    assert laptop.run("run", "--", "/bin/sh", "-c", "$CXX -c").stdout.startswith("13.4.0 ")
    laptop.run("lock", "--upgrade")
    assert laptop.run("run", "--", "/bin/sh", "-c", "$CXX -c").stdout.startswith("14.3.0 ")


def test_list_doctor_and_remove_know_it(laptop):
    laptop.run("use", "12.8", "--fetch-compiler")
    assert "gcc-13.4.0" in laptop.run("list").stdout and "(fetched)" in laptop.run("doctor", code=None).stdout
    laptop.run("gc")
    assert fetched(laptop) == ["gcc-13.4.0"]
    laptop.run("remove", "gcc-13.4.0")
    assert fetched(laptop) == [] and laptop.installed() == ["12.8.1"]


def test_it_is_not_removed_under_run_and_is_mended_when_damaged(laptop):
    request = ["12.8", "--fetch-compiler"]
    assert "in use" in laptop.run("run", *request, "--", "cudaup", "remove", "gcc", code=1).stderr
    program = next(laptop.home.glob("compilers/*/conda/bin/*-g++"))
    text = program.read_text()
    program.write_text(text + "# edited")
    assert program.name in laptop.run("verify", code=5).stdout
    laptop.run("verify", "--repair")
    assert program.read_text() == text
    program.unlink()
    laptop.run("install", *request)
    assert program.exists()


def test_micromamba_is_fetched_only_without_a_mirror_and_must_be_its_makers(laptop):
    (laptop.bin / "micromamba").unlink()
    request = ["install", "12.8", "--fetch-compiler"]
    assert "micromamba, mamba or conda" in laptop.refuse(3, *request)
    known = json.loads((ROOT / "manifests/conda.json").read_text())["micromamba"][0]
    forged = b'#!/bin/sh\ntouch "$HOME/ran"\n'.ljust(known["size"])
    assert hashlib.sha256(forged).hexdigest() != known["sha256"]
    (laptop.mirror.root / "micromamba").write_bytes(forged)
    laptop.refuse(5, *request, env={"CUDAUP_MICROMAMBA_URL": laptop.server.url + "/micromamba"})
    assert not (laptop.folder / "ran").exists()


@pytest.mark.parametrize("variable", ["CUDAHOSTCXX", "NVCC_CCBIN", "CXX"])
def test_the_compiler_that_the_user_has_set_comes_first(box, variable):
    box.install("12.8")
    box.compiler("g++", 13)
    box.compiler("g++-14", 14)
    theirs = box.compiler("their-g++", 11)
    assert box.json("env", "12.8", env={variable: theirs})["NVCC_CCBIN"] == str(theirs)
    assert box.json("env", "12.8", env={variable: box.compiler("too-new", 17)})["NVCC_CCBIN"] != str(
        box.bin / "too-new"
    )


def test_an_older_compiler_also_builds_the_cxx_unless_the_user_or_the_hook_has_that(laptop):
    older = laptop.compiler("g++-12", 12)
    laptop.program("gcc-12", "")
    laptop.run("use", "12.8")
    env = laptop.json("env")
    assert (env["CXX"], env["CC"]) == (str(older), str(laptop.bin / "gcc-12"))
    assert "CXX" not in laptop.json("env", env={"CXX": "g++"})
    hook = laptop.run("hook", "bash").stdout
    assert f"NVCC_CCBIN='{older}'" in hook and "export CXX=" not in hook


@pytest.mark.parametrize(
    "system, hint",
    [("ID=fedora", "dnf"), ('ID=pop\nID_LIKE="ubuntu debian"', "apt"), ("ID=arch", "gcc14"), ("ID=other", "g++ 14\n")],
)
def test_hints_fit_the_distribution(laptop, system, hint):
    laptop.write("os-release", system + "\n")
    script = f"mount --bind os-release /etc/os-release; PATH={laptop.bin} cudaup install 12.8"
    said = laptop.in_namespace(script, env={"PATH": "/usr/bin:/bin"}).stderr
    assert hint in said and ("apt" in said) == (hint == "apt")


@pytest.mark.parametrize("version, warns", [("3.31.6", True), ("3.31.8", False), ("4.0.1", True), ("4.1.0", False)])
def test_a_cmake_that_refuses_family_architectures_is_named(box, version, warns):
    box.program("cmake", f"echo cmake version {version}")
    assert ("refuses the" in box.run("run", "13", "--arch", "120f", "--", "true").stderr) == warns
    assert "refuses the" not in box.run("run", "13", "--arch", "120", "--", "true").stderr
