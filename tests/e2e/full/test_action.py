"""The actions under act, their scripts, and the examples."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from rig.box import BINARY, CACHE, REDIST, ROOT, needs_redist, tool
from rig.server import free_port

CACHE_STEP = """import * as cache from '@actions/cache'; import * as core from '@actions/core';
const [paths, key] = [[core.getInput('path')], core.getInput('key')];"""
CACHE_CALLS = {
    "restore": "core.setOutput('cache-hit', !!await cache.restoreCache(paths, key));",
    "save": "await cache.saveCache(paths, key);",
}


@pytest.fixture
def act(real, node_modules):
    """Runs a workflow on this machine, with GitHub's own cache client against act's cache server."""
    program = Path(tool("act"))
    stand_in = real.folder / "cache-action"
    for name, call in CACHE_CALLS.items():
        (stand_in / name).mkdir(parents=True)
        (stand_in / name / "action.yml").write_text(
            "name: cache\ninputs: {path: {}, key: {}}\nruns: {using: node24, main: main.mjs}\n"
        )
        (stand_in / name / "main.mjs").write_text(CACHE_STEP + call)
    (real.folder / "node_modules").symlink_to(node_modules)
    source = real.folder / "source"
    shutil.copytree(ROOT / "action", source / "action")
    for name in ("CMakeLists.txt", "install.sh"):
        shutil.copy(ROOT / name, source)
    real.server.root = real.mirror.root
    (real.mirror.root / "cuda").symlink_to(CACHE / "test-mirror/cuda")
    (release := real.mirror.root / "release").mkdir()
    shutil.copy(BINARY, release / "cudaup-linux-x86_64")
    real.shell(f"cd {release}; sha256sum cudaup-* >SHA256SUMS; cd {real.cwd}; git init -q")
    port, homes = free_port(), iter(range(100))

    def run(workflow, *flags, code=0):
        real.write(".github/workflows/test.yml", workflow)
        labels = "".join(f" -P {label}=-self-hosted" for label in ("ubuntu-latest", "ubuntu-24.04"))
        command = f"""{program} push{labels} --action-offline-mode --container-daemon-socket - --concurrent-jobs 1 \
            --cache-server-addr 127.0.0.1 --cache-server-port {port} --cache-server-path ../cache-server \
            --artifact-server-addr 127.0.0.1 --local-repository actions/cache@v5={stand_in} \
            --local-repository OWNER/cudaup@v1={source} {" ".join(flags)} 2>&1"""
        env = {
            "PATH": f"{real.folder}/tools:/usr/bin:/bin",
            "ACT_DISABLE_VERSION_CHECK": 1,
            "CUDAUP_HOME": real.folder / f"runner-{next(homes)}",
            "CUDAUP_RELEASE_URL": f"{real.server.url}/release",
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", Path.home() / ".rustup"),
        }
        return real.shell(command, env=env, code=code).stdout

    (real.folder / "tools").mkdir()
    (real.folder / "tools/node").symlink_to(program.parent / "node")
    return run


def workflow(uses, inputs, script):
    steps = [
        {"uses": "actions/checkout@v5"},
        {"id": "cuda", "uses": f"OWNER/cudaup/{uses}@v1", "with": inputs},
        {"run": script},
    ]
    return json.dumps({"on": "push", "jobs": {"job": {"runs-on": "ubuntu-latest", "steps": steps}}})


def test_cold_then_from_the_cache_then_with_a_damaged_entry(real, act):
    outputs = "|".join(
        f"${{{{ steps.cuda.outputs.{name} }}}}" for name in ("release", "architectures", "cache-hit", "skipped")
    )
    script = f"""nvcc -arch=sm_$CUDAARCHS plain/kernel.cu; cudaup verify; test ! -e .cudaup-*
        test "$CUDA_PATH" = '${{{{ steps.cuda.outputs.path }}}}'; echo "got {outputs}" """
    text = workflow("action", {"cuda": "13.0", "arch": "121"}, script)
    assert "got 13.0.2|121|false|false" in act(text)
    real.server.requests.clear()
    assert "got 13.0.2|121|true|false" in act(text) and not real.server.asked("archive")
    entry = max((real.folder / "cache-server").rglob("*"), key=lambda path: path.stat().st_size)
    entry.write_bytes(entry.read_bytes()[:5_000_000].ljust(entry.stat().st_size))
    assert "got 13.0.2|121|false|false" in act(text)


def test_with_no_inputs_it_follows_the_project(real, act):
    real.write("cudaup.yaml", "cuda: 12\ncomponents: nvml_dev\nplatforms: amd64\n")
    real.run("lock")
    act(workflow("action", {"locked": "true", "cudaup-path": str(BINARY)}, 'test -e "$CUDA_HOME/include/nvml.h"'))


def test_a_conflict_is_an_annotation_with_its_fix_and_inputs_stay_text(real, act):
    out = act(workflow("action", {"cuda": "12.8", "arch": "121", "if-unsupported": "skip"}, "true"), code=1)
    assert re.search(r"::error title=cudaup::.*sm_121", out) and "Fix: the nearest request" in out
    hostile = f"$(touch {real.folder}/ran)'\"; touch {real.folder}/ran\n::set-output name=x::y"
    assert "::set-output:: x=y" not in act(workflow("action", {"arch": hostile}, "true"), code=1)
    assert not (real.folder / "ran").exists()


def test_a_workflow_for_jimver_works_unchanged(act):
    inputs = {
        "cuda": "13.0.2",
        "method": "network",
        "sub-packages": '["nvcc", "cudart-dev", "thrust", "visual_studio_integration"]',
    }
    inputs |= {"non-cuda-sub-packages": '["cuda-nvrtc-dev"]', "use-github-cache": "false", "use-local-cache": "false"}
    script = """nvcc plain/kernel.cu -lnvrtc; test "$CUDA_PATH_VX_Y|$CUDA_PATH_V13_0" = "CUDA_PATH_V13_0|$CUDA_PATH"
        test '${{ steps.cuda.outputs.cuda }}|${{ steps.cuda.outputs.CUDA_PATH }}' = "13.0.2|$CUDA_PATH" """
    act(workflow("action/jimver", inputs, script))


def example(name):
    return (ROOT / "examples" / name).read_text()


def test_the_compilers_example_feeds_its_matrix(real, act):
    real.write("compilers.matrix.yaml", "host-compiler: [gcc-12, gcc-99]\nstd: [20]\npick: [oldest]\n")
    shutil.copytree(real.cwd / "plain", real.cwd, dirs_exist_ok=True)
    out = act(example("github/compilers.yml"))
    assert "dropped row 2" in out and "installed CUDA 12.8.1" in out and "Built target kernel" in out


def test_the_release_example(real, act):
    shutil.copytree(real.cwd / "plain", real.cwd, dirs_exist_ok=True)
    text = example("github/release.yml").replace("compiler,cublas", "compiler")
    assert "Built target kernel" in act(text, "--matrix os:ubuntu-latest")


def test_the_cargo_example(real, act):
    for name in ("cargo", "rustc", "rustdoc"):
        (real.folder / "tools" / name).symlink_to(tool(name))
    shutil.copytree(real.cwd / "cargo", real.cwd, dirs_exist_ok=True)
    assert "1 passed" in act(example("github/cargo.yml"), "--matrix os:ubuntu-latest")


def test_the_gitlab_example(real):
    shutil.copy(real.cwd / "plain/kernel.cu", real.cwd)
    script = "\n".join(re.findall(r"- (cudaup .*)", example("gitlab/gitlab-ci.yml")))
    logs = [real.shell(script, env={"CUDAUP_CUDA": "13.0", "CUDAUP_HOME": real.folder / job}).stderr for job in "ab"]
    assert "packed CUDA" in logs[0] and "restored CUDA" in logs[1] and "fetching" not in logs[1]


@needs_redist
@pytest.mark.parametrize(
    "name, flags, rows",
    [
        ("github/bazel.yml", [], 3),
        ("github/compilers.matrix.yaml", [], 20),
        ("buildkite/pipeline.yml", ["--map", "package=components", "--arch", "70"], 12),
    ],
)
def test_every_row_of_the_examples_resolves(bare, name, flags, rows):
    assert len(bare.json("matrix", ROOT / "examples" / name, *flags, "--mirror", REDIST)["include"]) == rows


@pytest.fixture
def runner(box):
    """The variables of a runner, and a function that gives what a step wrote to one of its files."""
    names = ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_ENV", "GITHUB_STEP_SUMMARY")
    box.env |= {name: box.write(name, "") for name in names} | {"RUNNER_TEMP": box.folder, "RUNNER_OS": "Linux"}
    return lambda name: (box.cwd / name).read_text()


def test_macos_is_skipped_before_anything_is_fetched_and_only_when_asked(box, runner):
    box.env |= {"RUNNER_OS": "macOS", "ACTION_REF": "v1", "CUDAUP_RELEASE_URL": box.server.url}
    assert "if-unsupported: skip" in box.shell(f"sh {ROOT}/action/setup.sh find", code=3).stdout
    box.shell(f"sh {ROOT}/action/setup.sh find", env={"IF_UNSUPPORTED": "skip"})
    assert runner("GITHUB_OUTPUT") == "skipped=true\n" and not box.server.requests


@pytest.mark.parametrize("ref", ["main", "v1"])
def test_a_ref_with_no_release_is_built_from_source(box, runner, ref):
    box.shell(
        f"git clone -q file://{ROOT} clone; sh clone/action/setup.sh find",
        env={"ACTION_REF": ref, "CUDAUP_RELEASE_URL": box.server.url},
    )
    assert "source-key=cudaup-program-" in runner("GITHUB_OUTPUT") and bool(box.server.requests) == (ref == "v1")
    if ref == "main":
        env = {"PATH": f"/usr/bin:/bin:{Path(tool('micromamba')).parent}", "CUDAUP_DEV_CACHE": CACHE}
        box.shell(f"sh clone/action/setup.sh build; {runner('GITHUB_PATH').strip()}/cudaup install 13", env=env)


def test_the_windows_script_under_powershell(box, runner):
    find = [f"& '{ROOT}/action/setup.ps1' find; exit $LASTEXITCODE", ("pwsh", "-NoProfile", "-Command")]
    (box.mirror.root / "cudaup-windows-x86_64.exe").write_text("released")
    box.shell(f"cd {box.mirror.root}; sha256sum cudaup-* >SHA256SUMS")
    box.env |= {"CUDAUP_RELEASE_URL": box.server.url, "POWERSHELL_TELEMETRY_OPTOUT": 1}
    for env, text in (({"ACTION_REF": "v1"}, "released"), ({"CUDAUP_PATH": box.write("a $b.exe", "local")}, "local")):
        box.shell(*find, env=env)
        assert (Path(runner("GITHUB_PATH").splitlines()[0]) / "cudaup.exe").read_text() == text
    assert "source-key" not in runner("GITHUB_OUTPUT")
    box.shell(*find, env={"ACTION_REF": "main"})
    assert "source-key=cudaup-program-windows-" in runner("GITHUB_OUTPUT")
    (box.mirror.root / "cudaup-windows-x86_64.exe").write_text("swapped")
    box.shell(*find, env={"ACTION_REF": "v1"}, code=5)


def test_the_key_depends_only_on_the_plan_and_the_prefix(box, runner):
    for inputs in (
        {"cuda": "12.8"},
        {"cuda": "12.8.1", "arch": "90"},
        {"cuda": "12.8", "no-static": "true"},
        {"cuda": "12.8", "prefix": "p"},
    ):
        box.run("action", "plan", env={"CUDAUP_INPUTS": json.dumps(inputs)})
    first, same, *others = re.findall(r"(?m)^key=(.+)", runner("GITHUB_OUTPUT"))
    assert first == same and len({first, *others}) == 3


def test_a_bare_major_gets_a_notice_a_damaged_bundle_a_warning_and_the_job_a_summary(box, runner):
    box.env["CUDAUP_INPUTS"] = '{"cuda": "12"}'
    assert "'12.0' in quotes" in box.run("action", "plan").stdout
    box.write(re.search(r"bundle=(.+)", runner("GITHUB_OUTPUT"))[1], "damaged")
    assert "::warning title=cudaup::the cached toolkit" in box.run("action", "install").stdout
    assert "CUDA 12.8.1" in runner("GITHUB_STEP_SUMMARY") and "nvcc" in runner("GITHUB_STEP_SUMMARY")


def test_an_empty_list_of_sub_packages_is_the_whole_toolkit(box, runner):
    box.run(
        "action",
        "install",
        env={"CUDAUP_INPUTS": '{"cuda": "12.8.1", "sub-packages": "[]"}', "CUDAUP_FLAVOUR": "jimver"},
    )
    assert "libcublas" in runner("GITHUB_STEP_SUMMARY") and "nvcc" in runner("GITHUB_STEP_SUMMARY")


def test_the_matcher_reads_the_real_nvccs_errors(real):
    real.write("bad.cu", "__global__ void kernel() {\n  nonsense();\n}\n")
    source, tools = (
        one["pattern"][0]["regexp"]
        for one in json.loads((ROOT / "action/nvcc-matcher.json").read_text())["problemMatcher"]
    )
    found = re.search(f"(?m){source}", real.run("run", "13.0", "--", "nvcc", "bad.cu", code=None).stderr)
    assert found.groups()[:3] == ("bad.cu", "2", "error")
    assert re.search(f"(?m){tools}", real.run("run", "13.0", "--", "nvcc", "-arch=sm_70", "bad.cu", code=1).stderr)


def test_the_actions_pass_actionlint_with_the_examples_inputs(bare):
    shutil.copytree(ROOT / "action", bare.cwd / "action")
    for path in (ROOT / "examples/github").glob("*.yml"):
        bare.write(f".github/workflows/{path.name}", re.sub(r"OWNER/cudaup/(\S+)@v1", r"./\1", path.read_text()))
    bare.write(
        ".github/workflows/jimver.yml",
        workflow("action/jimver", {}, "echo")
        .replace("OWNER/cudaup/action/jimver@v1", "./action/jimver")
        .replace(', "with": {}', ""),
    )
    subprocess.run(["git", "init", "-q"], cwd=bare.cwd, check=True)
    bare.shell(tool("actionlint"))
