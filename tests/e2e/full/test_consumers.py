"""Real build tools, with the real nvcc."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from rig.box import BINARY, CACHE, ROOT, conda_tools, tool

RELEASES = ["12.8", "13.0"]
HOOK = 'eval "$(cudaup shell-init bash)"'


@pytest.mark.parametrize("release", RELEASES)
def test_the_main_job_as_an_ordinary_user(real, release):
    with tempfile.TemporaryDirectory() as name:
        home = Path(shutil.copytree(real.cwd, Path(name) / "user"))
        shutil.copy(BINARY, home)
        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else ["env"]
        if os.geteuid() == 0:
            subprocess.run(["chown", "-R", "65534:65534", name], check=True)
        script = f"""cd; cudaup install {release} -c compiler,cublas
            cudaup run {release} -- nvcc -arch=sm_90 saxpy.cu -lcublas; cudaup run {release} -- ./a.out
            eval "$(cudaup env {release})"; cd cmake; cmake -B b; cmake --build b -t saxpy; b/saxpy"""
        env = {"HOME": home, "CUDAUP_HOME": None, "PATH": f"{home}:/usr/bin:/bin"}
        out = real.shell(script, (*nobody, "bash", "-euc"), env=env).stdout
        assert f"toolkit {release}." in out and len(re.findall(rf"cuBLAS ({release[:2]} is loaded|says 4)", out)) == 2
        assert (home / ".local/share/cudaup/toolkits").is_dir()


@pytest.mark.parametrize("cmake", ["3.27", "4"])
def test_programs_start_under_the_hook_without_a_library_path(real, cmake):
    real.install("12.8", "-c", "compiler,cublas")
    real.write("cudaup.yaml", "cuda: 12.8\narch: 90-real\n")
    (real.bin / "cmake").symlink_to(conda_tools(f"cmake-{cmake}", f"cmake={cmake}") / "bin/cmake")
    script = f"""{HOOK}; test -z "${{LD_LIBRARY_PATH-}}"; nvcc -arch=sm_90 saxpy.cu -lcublas
        cmake -S cmake -B b -G Ninja; cmake --build b
        for program in ./a.out b/saxpy b/both b/host_only; do env -i $program; env -i ldd $program | grep 'libcu\\|nvrtc'; done"""
    out = real.shell(script).stdout
    assert "for 90-real" in out and "NVRTC_SUCCESS" in out
    assert all("real-home" in line and "stubs" not in line for line in out.splitlines() if "=>" in line)


def test_nvcc_gives_a_run_path_that_has_a_space(real):
    root = real.install("12.8", "-c", "compiler", "--prefix", "my cuda")
    script = """eval "$(cudaup env --prefix 'my cuda' --library-path=false)"
        nvcc -cudart shared runtime.cpp; env -i ldd a.out"""
    assert f"libcudart.so.12 => {root}/" in real.shell(script).stdout


def test_cmake_and_pkg_config_with_no_nvcc(real):
    root = real.install("13.0", "-c", "cudart", "--prefix", "runtime")
    real.write("thrust.cpp", "#include <thrust/version.h>\n#include <cuda_fp16.h>\n")
    newest = conda_tools("cmake-4", "cmake=4") / "bin/cmake"
    script = f"""eval "$(cudaup env --prefix runtime)"; {newest} -S no-nvcc -B new; {newest} --build new; new/runtime
        cmake -S no-nvcc -B old -DCUDAToolkit_ROOT="$CUDA_HOME"; cmake --build old; old/runtime
        g++ runtime.cpp thrust.cpp $(pkg-config --cflags --libs cudart cuda); ./a.out"""
    assert real.shell(script).stdout.count("cudart 13000 cudaSuccess") == 3 and not (root / "bin/nvcc").exists()


def test_meson(real):
    tool("meson")
    script = "meson setup b meson && meson compile -C b && b/saxpy"
    assert "cuBLAS" in real.run("run", "12.8", "-c", "compiler,cublas", "--", "sh", "-c", script).stdout


def test_clang_as_the_cuda_compiler(real):
    real.write("k.cu", "__global__ void kernel(float* x) { *x = sinpif(*x); }\n")
    command = [tool("clang++-19"), "-v", "--cuda-gpu-arch=sm_80", "-c", "k.cu"]
    result = real.run("run", "12.8", "-c", "compiler,curand", "--", *command)
    assert "real-home/toolkits/12.8.1" in result.stderr and (real.cwd / "k.o").exists()


def test_a_program_that_uses_only_nvrtc(real):
    script = 'g++ nvrtc.cpp -I"$CUDA_HOME/include" -lnvrtc && ./a.out'
    assert (
        real.run("run", "13.0", "-c", "nvrtc", "--prefix", "rtc", "--", "sh", "-c", script).stdout == "NVRTC_SUCCESS\n"
    )


@pytest.mark.skipif(os.path.exists("/dev/nvidiactl"), reason="there is a real driver")
def test_cargo_links_the_driver_api_and_the_stub_starts_only_when_asked(real):
    cargo = [tool("cargo"), "test", "--offline", "--features", "cuda", "--manifest-path", "cargo/Cargo.toml"]
    env = {
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", Path.home() / ".rustup"),
        "PATH": f"{real.env['PATH']}:{Path(cargo[0]).parent}",
    }
    assert "1 passed" in real.run("run", "12.8", "--stub-driver", "--", *cargo, env=env).stdout
    assert "libcuda.so.1" in real.run("run", "12.8", "--", *cargo, env=env, code=127).stderr


def test_bazel_through_a_bazelrc(real):
    real.install("12.8")
    shutil.copy(real.cwd / "plain/kernel.cu", real.cwd / "bazel")
    bazel = Path(tool("bazel"))
    # The helper that conda-forge's Bazel wraps each action in finds its own libraries only this way.
    own = {"LD_LIBRARY_PATH": bazel.parent.parent / "lib"}
    real.write("bazel/.bazelrc", real.run("env", "12.8", "--format", "bazelrc", env=own).stdout)
    offline = "--noenable_bzlmod --repository_disable_download --host_platform=//:here --platforms=//:here"
    script = (
        f"cd bazel; {bazel} --batch --output_user_root=$HOME/bazel build {offline} :kernel; test -s bazel-bin/kernel.o"
    )
    real.shell(script, env={"CONDA_PREFIX": bazel.parent.parent, "JAVA_HOME": bazel.parent.parent / "lib/jvm"})


def test_what_jax_pytorch_and_julia_probe(real):
    request = ["12.8", "-c", "compiler,cublas,cupti", "--arch", "80,90a-real"]
    root = real.install(*request)
    rc, env = real.run("env", *request, "--format", "bazelrc").stdout, real.json("env", *request)
    assert f'"--repo_env=LOCAL_CUDA_PATH={root}"' in rc and "HERMETIC_CUDA_COMPUTE_CAPABILITIES=compute_80,sm_90a" in rc
    assert env["CUDA_HOME"] == env["CUDA_PATH"] == env["CUDA_ROOT"] and env["TORCH_CUDA_ARCH_LIST"] == "8.0+PTX;9.0a"
    probed = [
        "bin/nvcc",
        "bin/ptxas",
        "bin/crt/link.stub",
        "include/cublas_v2.h",
        "lib/libcudart.so.12",
        "lib64/libcudart.so",
    ]
    probed += [
        "lib64/stubs/libcuda.so",
        "nvvm/libdevice/libdevice.10.bc",
        "lib64/libcudadevrt.a",
        "extras/CUPTI/lib64/libcupti.so",
    ]
    assert [path for path in probed if not (root / path).exists()] == []


def test_the_debuggers_and_cupti_work(real):
    real.write("cupti.cpp", "#include <cupti.h>\nint main() { uint32_t v = 0; cuptiGetVersion(&v); return v == 0; }\n")
    script = """compute-sanitizer --version; nvcc -arch=sm_90 -cubin plain/kernel.cu; cuobjdump -sass kernel.cubin
        g++ cupti.cpp -I$CUDA_HOME/extras/CUPTI/include -lcupti; ./a.out"""
    out = real.run("run", "12.8", "-c", "compiler,sanitizer,cuobjdump,cupti", "--", "sh", "-ec", script).stdout
    assert "Compute Sanitizer" in out and "sm_90" in out
    assert (
        "NVIDIA"
        in real.run(
            "run",
            "12.9",
            "-c",
            "gdb",
            "--prefix",
            "gdb",
            "--mirror",
            CACHE / "test-mirror-gdb",
            "--",
            "cuda-gdb",
            "--version",
        ).stdout
    )


@pytest.mark.parametrize("release", RELEASES)
def test_nvcc_and_cmake_use_a_supported_compiler_where_the_default_is_too_new(real, release):
    for name in ("g++", "gcc", "c++"):
        real.program(name, f'exec /usr/bin/{name} -U__GNUC__ -D__GNUC__=99 "$@"')
    real.program("g++-12", 'exec /usr/bin/g++ "$@"')
    root = real.install(release)
    assert "unsupported GNU version" in real.shell(f"{root}/bin/nvcc plain/kernel.cu", code=1).stderr
    real.run("run", release, "--", "sh", "-ec", "nvcc plain/kernel.cu; cmake -S plain -B b; cmake --build b")


def glibc_headers(suite):
    """The include folder of that Debian suite's glibc."""
    folder = CACHE / f"glibc-{suite}"
    script = f"""source {ROOT}/scripts/common.sh; mkdir -p {folder}; cd {folder}; exec 9>lock; flock 9
        [[ ! -e done && $(apt_mirror Debian) ]] || exit 0
        private_apt $PWD/apt "deb $(apt_mirror Debian) {suite} main"
        apt-get -c apt/apt.conf download libc6-dev; dpkg-deb -x libc6-dev*.deb .; rm -r apt; touch done"""
    subprocess.run(["bash", "-c", script], check=True)
    return folder / "usr/include" if (folder / "done").exists() else pytest.skip("this needs a Debian mirror")


@pytest.mark.parametrize(
    "suite, least, release", [("trixie", 41, "12.8"), ("forky", 43, "12.8"), ("forky", 43, "13.0")]
)
def test_kernels_compile_with_a_new_glibc(real, suite, least, release):
    include = glibc_headers(suite)
    assert int(re.search(r"define\s+__GLIBC_MINOR__\s+(\d+)", (include / "features.h").read_text())[1]) >= least
    # Ahead of the system's headers, but behind libstdc++'s, which reach them by #include_next.
    folders = " ".join(
        f"-idirafter {path}"
        for path in (include, include / "x86_64-linux-gnu", "/usr/include", "/usr/include/x86_64-linux-gnu")
    )
    search = real.shell("g++ -xc++ -E -v - 2>&1 | grep -E '^ /usr/[^ ]*(c\\+\\+|gcc)[^ ]*$'").stdout.split()
    flags = "-nostdinc " + " ".join(f"-idirafter {path}" for path in search)
    compiler = real.program("new-g++", f'exec /usr/bin/g++ {flags} {folders} "$@"')
    root = real.install(release, "--prefix", "cuda", "--store")
    compile_ = f"cuda/bin/nvcc -ccbin {compiler} -arch=sm_90 -c plain/kernel.cu"
    real.shell(f"{compile_}; cuda/bin/nvcc -arch=sm_90 plain/kernel.cu; ./a.out")
    real.run("verify", "--prefix", "cuda")

    for header in json.loads((root / ".cudaup/receipt.json").read_text())["repaired"]:
        (root / header).write_text(re.sub(r" __CUDAUP_\w+([;)])", r"\1", (root / header).read_text()))
    assert "exception specification" in real.shell(compile_, code=2).stderr


def test_nvidias_stubs_are_not_taken_for_a_driver(real):
    stubs = real.install("12.8", "-c", "cudart,nvml_dev") / "extras/stub-driver"
    shutil.copytree(stubs, real.cwd / "shadow")
    env = {"LD_LIBRARY_PATH": real.cwd / "shadow"}
    assert (
        real.json("resolve", "--driver", "auto", env=env)["release"]
        == real.json("resolve", "--driver", "auto")["release"]
    )


def test_doctor_compiles_and_links_a_kernel(real):
    real.install("13.0")
    report = json.loads(real.shell('eval "$(cudaup env 13.0)"; cudaup doctor --json').stdout)
    assert report["kernel"].startswith("compiles") and report["findings"] == []


def test_the_real_nvcc_picks_the_cross_target(real):
    tool("aarch64-linux-gnu-g++")
    # Arm's archives are not to be had here. x86_64's stand in: the headers are the same, and the libraries
    # are emptied, since CMake links a program to identify the compiler.
    manifest = json.loads((real.server.root / "cuda/redist/redistrib_13.0.2.json").read_text())
    for entry in manifest.values():
        if isinstance(entry, dict):
            entry["linux-sbsa"] = entry["linux-x86_64"]
    real.mirror.edit("13.0.2", lambda empty: empty.update(manifest))
    request = f"13.0.2 --target linux-sbsa --prefix cross --mirror {real.mirror.root} --mirror {real.server.url}"
    real.write(
        "objects/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.25)\nproject(o CUDA)\nadd_library(k ../plain/kernel.cu)\n",
    )
    script = f"""cudaup run {request} -- nvcc -v -c plain/kernel.cu 2>&1; readelf -h kernel.o
        cudaup env {request} --format cmake >cross.cmake
        for library in cross/targets/sbsa-linux/lib/*.a; do echo '!<arch>' >$library; done
        export {{CUDA,LD}}FLAGS="-Xlinker --unresolved-symbols=ignore-all"
        cmake -S objects -B b --toolchain $PWD/cross.cmake
        cmake --build b; readelf -h b/libk.a"""
    out = real.shell(script).stdout
    assert (
        "targets/sbsa-linux/include" in out
        and "targets/x86_64-linux" not in out.split("#$ INCLUDES")[1]
        and out.count("AArch64") == 2
    )
