"""The hook, adopted toolkits, the driver and doctor."""

import os
import time

import pytest
from rig import server as faults
from rig.box import BINARY, snapshot, tool, gpu
from rig.releases import noise
from rig.server import wait_for
from test_activation import AWKWARD, PWSH, QUIET_PWSH

pytestmark = pytest.mark.native

# How each shell starts the hook, what it does at a prompt, and how it prints CUDA_HOME.
HOOKS = {
    "bash": (("bash", "-uc"), 'eval "$(cudaup shell-init bash)"', 'eval "$PROMPT_COMMAND"', 'echo "${CUDA_HOME-}"'),
    "zsh": (("zsh", "-fuc"), 'eval "$(cudaup shell-init zsh)"', "$precmd_functions", 'echo "${CUDA_HOME-}"'),
    "fish": (("fish", "-Nc"), "cudaup shell-init fish | source", "emit fish_prompt", 'echo "$CUDA_HOME"'),
    "powershell": (PWSH, "cudaup shell-init powershell | Out-String | iex", "prompt | Out-Null", '"$env:CUDA_HOME"'),
}


@pytest.mark.parametrize("name", HOOKS)
def test_the_hook_follows_the_default_and_the_project(box, name):
    shell, init, prompt, show = HOOKS[name]
    box.env |= QUIET_PWSH | {"CUDAUP_HOME": box.folder / AWKWARD, "CUDA_HOME": "mine"}
    for release in ("12.8", "13"):
        box.install(release)
    box.write("old/.cuda-version", "12.8\r\n")
    box.write("old/sub/file", "")
    box.write("missing/cudaup.yaml", "cuda: 12.8.0\n")
    box.server.requests.clear()
    steps = [init, "cudaup use 13 -q", "cd old/sub", "cd ../../missing", "cd ..", "cudaup use --none -q"]
    result = box.shell("\n".join(f"{step}\n{prompt}\n{show}" for step in steps), shell)
    assert [os.path.basename(line) for line in result.stdout.splitlines()] == [
        "mine",
        "13.0.2",
        "12.8.1",
        "mine",
        "13.0.2",
        "mine",
    ]
    assert result.stderr.count("cudaup install") == 1 and not box.server.requests


@pytest.mark.unsanitized
@pytest.mark.parametrize("name", HOOKS)
def test_the_hook_starts_no_process_where_nothing_changed(box, name):
    shell, init, prompt, _ = HOOKS[name]
    box.run("use", "12.8")
    box.write(".cuda-version", "12.8")
    box.write("sub/file", "")
    traced = ("strace", "-f", "-o", "trace", "-e", "trace=process,file", tool(shell[0]), *shell[1:])
    marker = "[IO.Directory]::SetCurrentDirectory('sub')" if name == "powershell" else "cd sub"
    box.shell("\n".join([init, prompt, marker, prompt, prompt]), traced, env=QUIET_PWSH)
    before, found, after = (box.cwd / "trace").read_text().partition('sub"')
    starts = [line for line in after.splitlines() if "execve" in line or "fork(" in line or "SIGCHLD" in line]
    assert found and '"hook"' in before and starts == []


def test_the_hook_leaves_the_library_path_alone_and_exports_no_program_of_a_project(box):
    box.run("use", "12.8")
    script = box.run("hook", "bash").stdout
    assert "LD_LIBRARY_PATH" not in script and "-rpath" in script
    theirs = box.compiler("their-compiler", 12)
    box.write("cudaup.yaml", f"host-compiler: {theirs}\n")
    assert "their-compiler" not in box.run("hook", "bash").stdout and not (box.folder / "compiler.log").exists()


def test_completions(box):
    bash = 'eval "$(cudaup shell-init bash)"; COMP_WORDS=(cudaup install -c nvcc,cubl); COMP_CWORD=3; _cudaup_complete'
    assert box.shell(bash + '; echo "${COMPREPLY[@]}"').stdout == "nvcc,cublas nvcc,cublasmp\n"
    assert (
        box.shell("cudaup shell-init fish | source; complete -C 'cudaup env --form'", ("fish", "-Nc")).stdout
        == "--format\n"
    )
    pwsh = "cudaup shell-init pwsh | Out-String | iex; (TabExpansion2 'cudaup ins' 10).CompletionMatches.CompletionText"
    assert box.shell(pwsh, PWSH, env=QUIET_PWSH).stdout == "install\n"


def test_list_shows_sizes_components_and_why_one_is_active(box):
    box.run("use", "13")
    box.install("12.8", "-c", "cublas")
    assert "* " in (text := box.run("list").stdout) and "cudaup use" in text and "cublas" in text and "kB" in text
    box.run("pin", "12.8")
    assert [(one["name"], one["active_because"]) for one in box.json("list")["toolkits"]] == [
        ("13.0.2", None),
        ("12.8.1", str(box.cwd / ".cuda-version")),
    ]
    assert [one["release"] for one in box.json("list", "--available", "12.8")["releases"]] == ["12.8.1", "12.8.0"]


def foreign(box, folder="theirs", version="12.4.1"):
    box.write(f"{folder}/version.json", f'{{"cuda": {{"version": "{version}"}}}}')
    box.write(f"{folder}/include/cuda_runtime.h", "")
    box.write(f"{folder}/lib64/libcudart.so", "")
    box.write(f"{folder}/bin/nvcc", "#!/bin/sh\necho theirs\n").chmod(0o755)
    return box.cwd / folder


def test_an_adopted_toolkit_switches_like_ours_and_is_never_changed(box):
    before = snapshot(root := foreign(box), times=True)
    box.run("adopt", root)
    box.run("use", "12.4")
    assert box.run("run", "--", "nvcc").stdout == "theirs\n"
    assert box.json("env")["LD_LIBRARY_PATH"] == f"{root}/lib64"
    for command in (["verify", "--repair"], ["remove", "12.4"], ["gc"]):
        box.run(*command)
    assert snapshot(root, times=True) == before and box.installed() == [] and not box.server.requests
    box.refuse(2, "adopt", box.bin)


def test_adopt_and_local_look_in_the_usual_places(box):
    foreign(box, "usual/cuda-11.8", "11.8.20220929")
    foreign(box, "usual/cuda-12.4")
    (box.cwd / "usual/cuda").symlink_to("cuda-11.8")
    (box.cwd / "empty").mkdir()
    script = "mount --bind usual /usr/local; mount --bind empty /opt; cudaup adopt; cudaup env local | grep CUDA_HOME="
    assert box.in_namespace(script).stdout.split() == [
        "11.8-adopted",
        "/usr/local/cuda-11.8",
        "12.4.1-adopted",
        "/usr/local/cuda-12.4",
        "export",
        "CUDA_HOME='/usr/local/cuda-11.8';",
    ]


@pytest.mark.parametrize(
    "machine, compiler, release",
    [
        (gpu("580.95.05", "NVIDIA H100", 90), 12, "13.0.2"),
        (gpu("580.95.05", "Tesla V100", 70), 12, "12.8.1"),
        (gpu("570.86.10", "NVIDIA H100", 90), 12, "12.8.0"),
        (gpu("570.86.10", "NVIDIA H100", 90), 17, "12.8.0"),
        ({"NVML_STATUS": 9, "CUDA_CEILING": 12080, "GPU": "Orin", "CAPABILITY": 87}, 12, "12.8.1"),
        ({"NVML_STATUS": 9, "CUDA_STATUS": 100, "CUDA_CEILING": 12080}, 12, "13.0.2"),
    ],
    ids=["newest", "dropped GPU", "older driver", "no usable compiler", "only libcuda", "compat library alone"],
)
def test_install_with_no_arguments_suits_the_machine_and_becomes_the_default(box, drivers, machine, compiler, release):
    box.compiler("g++", compiler)
    assert box.json("install", env=drivers | machine | {"PATH": box.bin})["release"] == release
    box.install("13")
    assert box.run("run", "--", "nvcc").stdout == f"nvcc {release}\n"


def test_native_and_auto_ask_the_driver_and_other_requests_do_not(box, drivers):
    box.env |= drivers | gpu("570.86.10", "RTX 4090", 89)
    plan = box.json("resolve", "--arch", "native", "--driver", "auto")
    assert (plan["release"], plan["cudaarchs"]) == ("12.8.0", "89")
    assert box.json("resolve", "latest")["release"] == "13.0.2"
    assert "needs a GPU" in box.refuse(3, "resolve", "--arch", "native", env={"NVML_STATUS": 9, "CUDA_STATUS": 34})


@pytest.mark.parametrize(
    "machine, is_used",
    [
        (gpu("535.104.05", "A100", 80), True),
        (gpu("595.45.04", "A100", 80), False),
        (gpu("535.104.05", "GeForce RTX 3090", 86), False),
        (gpu("535.104.05", "V100", 70), False),
    ],
)
def test_compat_is_used_only_where_it_is_newer_and_supports_the_gpu(box, drivers, machine, is_used):
    box.mirror.release("13.1.1")
    box.mirror.add("13.1.1", "cuda_compat", {"compat/libcuda.so.1": ""}, variant="cuda13.1", version="590.48.01")
    root = box.install("13.1", "--compat")
    assert (
        f"{root}/compat" in box.json("env", "13.1", "--compat", env=drivers | machine)["LD_LIBRARY_PATH"]
    ) == is_used
    assert "compat" not in box.json("env", "13.1")["LD_LIBRARY_PATH"].replace(str(root), "")
    box.refuse(3, "install", "13.0", "--compat")


def findings(box, code, **env):
    report = box.json("doctor", code=code, env=env)
    assert all(finding["fix"] for finding in report["findings"])
    return " ".join(finding["message"] for finding in report["findings"])


def test_doctor_finds_what_is_wrong_with_the_environment(box, drivers):
    box.run("use", "12.8")
    box.env |= box.json("env")
    assert findings(box, 0) == ""
    theirs, root = foreign(box), box.env["CUDA_HOME"]
    assert "another nvcc" in findings(box, 1, PATH=f"{theirs}/bin:{box.env['PATH']}")
    assert "CUDA_PATH is" in findings(box, 1, CUDA_PATH=theirs)
    assert "pip wheel" in findings(box, 1, CUDA_HOME="/venv/site-packages/nvidia/cuda_runtime")
    assert "error 34" in findings(box, 1, LD_LIBRARY_PATH=f"{root}/lib64/stubs/")
    assert "shadows" in findings(box, 1, LD_LIBRARY_PATH=box.write("pip/libcudart.so.1", "").parent)
    assert "without a reboot" in findings(box, 1, **drivers, NVML_STATUS=18, CUDA_STATUS=803)


def test_doctor_finds_what_is_wrong_with_the_driver(box, drivers):
    box.run("use", "13")
    box.env |= drivers
    assert "sm_70 needs CUDA 12.9" in findings(box, 1, **gpu("580.95.05", "V100", 70))
    assert "too old" in findings(box, 1, DRIVER="535.104.05")
    assert "error 222" in findings(box, 0, DRIVER="580.65.06")


def test_a_terminal_shows_a_bar_for_each_archive_within_80_columns(box):
    box.mirror.add("12.8.1", "cuda_nvrtc", {"data": noise(3_000_000)})
    box.server.fail("cuda_nvrtc", faults.throttle(1_500_000))
    tmux = f"{tool('tmux')} -S {box.folder}/t"
    box.shell(
        f"{tmux} new -d -x 80 -y 24 'NO_COLOR=1 {BINARY} install 12.8 -c cublas; cudaup nope; sleep 20' >/dev/null 2>&1"
    )
    screens = []

    def shows(words):
        time.sleep(0.05)
        screens.append(box.shell(f"{tmux} capture-pane -p").stdout)
        return words in screens[-1]

    try:
        wait_for(lambda: shows(" left"))
        bars = [line for line in screens[-1].splitlines() if "[" in line]
        assert len(bars) == 6 and "B/s" in bars[-1] and max(map(len, bars)) < 80
        wait_for(lambda: shows("no command"))
        assert "installed CUDA" in screens[-1] and "[" not in screens[-1]
    finally:
        box.shell(f"{tmux} kill-server")
