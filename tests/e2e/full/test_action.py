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

(CACHE_COMMIT,) = {
    ref for path in (ROOT / "action").rglob("*.yml") for ref in re.findall(r"uses: \S+@(\S+)", path.read_text())
}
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
    for name in ("action", "cmake", "manifests", "platforms", "src", "scripts"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("CMakeLists.txt", "CMakePresets.json", "pyproject.toml", "install.sh"):
        shutil.copy(ROOT / name, source)
    real.server.root = real.mirror.root
    for name in ("cuda", "wheels"):
        (real.mirror.root / name).symlink_to(CACHE / "test-mirror" / name)
    (release := real.mirror.root / "release").mkdir()
    shutil.copy(BINARY, release / "cudaup-linux-x86_64")
    real.shell(f"cd {release}; sha256sum cudaup-* >SHA256SUMS; cd {real.cwd}; git init -q")
    port, homes = free_port(), iter(range(100))

    def run(workflow, *flags, code=0):
        real.write(".github/workflows/test.yml", workflow)
        labels = "".join(f" -P {label}=-self-hosted" for label in ("ubuntu-latest", "ubuntu-24.04"))
        command = f"""{program} push{labels} --action-offline-mode --container-daemon-socket - --concurrent-jobs 1 \
            --cache-server-addr 127.0.0.1 --cache-server-port {port} --cache-server-path ../cache-server \
            --artifact-server-addr 127.0.0.1 --local-repository actions/cache@{CACHE_COMMIT}={stand_in} \
            --local-repository OWNER/cudaup@v1={source} {" ".join(flags)} 2>&1"""
        env = {
            "PATH": f"{real.folder}/tools:/usr/bin:/bin",
            "ACT_DISABLE_VERSION_CHECK": 1,
            "CUDAUP_LINK_FOLDER": real.folder,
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
    text = workflow("action", {"cuda": "13.0", "arch": "121", "cache": "true"}, script)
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
    script = """$CUDAUP_LINK_FOLDER/cuda-13.0/bin/nvcc plain/kernel.cu -lnvrtc
        test "$CUDA_PATH_VX_Y|$CUDA_PATH_V13_0" = "CUDA_PATH_V13_0|$CUDA_PATH"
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
    text = example("github/release.yml")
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
        ("github/compilers.matrix.yaml", ["--prune"], 18),
        ("buildkite/pipeline.yml", ["--map", "package=components", "--arch", "70"], 12),
    ],
)
def test_every_row_of_the_examples_resolves(bare, name, flags, rows):
    assert len(bare.json("matrix", ROOT / "examples" / name, *flags, "--mirror", REDIST)["include"]) == rows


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
