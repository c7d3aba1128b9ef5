import pytest


@pytest.fixture
def expand(bare):
    for release in ("11.8.0", "12.2.2", "12.9.1", "13.0.2"):
        bare.mirror.release(release, ["linux-x86_64", "linux-sbsa", "windows-x86_64"])
    bare.mirror.cudnn("9.10.2", ["linux-x86_64"])

    def run(text, *arguments, code=0):
        result = bare.json("matrix", bare.write("m.yml", text), *arguments, code=code)
        return result["error" if code else "include"]

    return run


def test_githubs_axes_with_include_and_exclude(expand):
    rows = expand(
        """
jobs:
  build:
    strategy:
      matrix:
        cuda-version: [12.2, 13.0]
        arch: ['70', '90']
        exclude: [{cuda-version: 13.0, arch: '70'}]
        include:
          - {arch: '90', flavour: hopper}
          - {cuda-version: '11.8', lto: true}
"""
    )
    assert rows == [
        {"cuda-version": "12.2", "arch": "70", "release": "12.2.2"},
        {"cuda-version": "12.2", "arch": "90", "flavour": "hopper", "release": "12.2.2"},
        {"cuda-version": "13.0", "arch": "90", "flavour": "hopper", "release": "13.0.2"},
        {"cuda-version": "11.8", "lto": True, "release": "11.8.0"},
    ]


def test_buildkites_setup_with_adjustments(expand):
    text = """
steps:
  - wait
  - matrix:
      setup: {cuda: ['12.2', '13.0'], package: [cudnn, cublas]}
      adjustments:
        - {with: {cuda: '13.0', package: cudnn}, skip: true}
        - {with: {cuda: '11.8', package: cublas}, soft_fail: true}
"""
    rows = expand(text, "--at", "steps.1.matrix", "--map", "package=components")
    assert [(row["release"], row["package"]) for row in rows] == [
        ("12.2.2", "cudnn"),
        ("12.2.2", "cublas"),
        ("13.0.2", "cublas"),
        ("11.8.0", "cublas"),
    ]
    error = expand(text.replace("skip: true", "skip: false"), "--map", "package=components", code=3)
    assert "cudnn" in error["causes"][0]


def test_a_list_of_rows_with_anchors_and_a_job_for_each_standard(expand):
    rows = expand(
        """
llvm16: &llvm16 {name: llvm, version: '16'}
base: &base {cuda: '12.2', cpu: amd64, gpu_build_archs: '70'}
pull_request:
  - {<<: *base, compiler: *llvm16, std: [11, 14, 17]}
  - {<<: *base, cpu: amd64, compiler: {name: cl, version: '14.36'}, std: 20}
  - {<<: *base, cpu: arm64, compiler: {name: gcc, version: 12}}
""",
        "--at",
        "pull_request",
    )
    assert [row.get("std") for row in rows] == [11, 14, 17, 20, None]
    assert rows[0]["compiler"] == {"name": "llvm", "version": "16"} and {row["release"] for row in rows} == {"12.2.2"}


def test_impossible_rows_each_get_their_reason_or_are_pruned(expand, bare):
    text = "cuda: ['12.2', '13.0']\narch: ['70', '121']\n"
    causes = expand(text, code=3)["causes"]
    assert len(causes) == 2 and "sm_121 needs CUDA 12.9" in causes[0] and "sm_70 needs" in causes[1]
    assert [(row["cuda"], row["arch"]) for row in expand(text, "--prune")] == [("12.2", "70"), ("13.0", "121")]
    assert (
        bare.run("matrix", "m.yml", "--prune").stdout.split()
        == "release arch cuda 12.2.2 70 12.2 13.0.2 121 13.0".split()
    )


@pytest.mark.parametrize(
    "text, releases",
    [
        ("CUDA_Version: [cu122, '13.0']", ["12.2.2", "13.0.2"]),
        ("- {job: test, ctk: '12.2'}\n- {job: test, ctk: '11.8'}", ["12.2.2", "11.8.0"]),
        ("cfg:\n- {cuda: '12.2', cxx: g++-12}\n- {cuda: '12.9', cxx: clang17}", ["12.2.2", "12.9.1"]),
        ("cuda: [cpu, none, '', '12.2']", ["", "", "", "12.2.2"]),
        ("os: [ubuntu-24.04-arm, macos-15, windows-2022]\ncuda: ['12.2']", ["12.2.2", "", "12.2.2"]),
        ("- {cuda: '12.2', arch: amd64}\n- {cuda: '12.2', platform: linux/arm64}", ["12.2.2", "12.2.2"]),
        ("- {cuda: ['12.2', '12.9'], compiler: [gcc11, clang15]}", ["12.2.2", "12.2.2", "12.9.1", "12.9.1"]),
    ],
)
def test_columns_go_by_their_usual_names(expand, text, releases):
    assert [row["release"] for row in expand(text)] == releases


@pytest.mark.parametrize("which, years", [("all", [11, 14, 17, 20]), ("minmax", [11, 20])])
def test_std_stands_for_those_that_the_row_supports(expand, which, years):
    assert [row["std"] for row in expand(f"- {{cuda: '12.2', cxx: gcc12, std: {which}}}")] == years


@pytest.mark.parametrize(
    "text",
    [
        "- {cuda: '12.2', gcc: 14}",
        "cfg: [{cuda: '12.2', arch: '120'}]",
        "- {os: windows-2022, cuda: '12.2', components: nccl}",
    ],
)
def test_a_row_is_judged_by_all_its_columns(expand, text):
    assert "1 of 1 rows" in expand(text, code=3)["message"]


@pytest.mark.parametrize(
    "text, arguments, advice",
    [
        ("flavour: [a, b]", [], "--map"),
        ("cuda: ['12.2']", ["--map", "missing=cuda"], "the columns are cuda"),
        ("cuda_flavour: [old, new]\ncompiler: [gcc12]", ["--prune"], "--map"),
        ("pipelines:\n  push:\n  - {cuda: '12.2'}\nlevels: [1]", [], "pipelines.push"),
        ("- {ctk: curr}", ["--prune"], "--map"),
    ],
)
def test_what_went_unread_is_refused_and_never_pruned(expand, text, arguments, advice):
    assert advice in expand(text, *arguments, code=2)["hint"]


def test_it_says_how_it_read_each_column(expand, bare):
    expand("- {ctk: '12.2', job: test}")
    assert "read ctk as cuda; passed on job" in bare.run("matrix", "m.yml").stderr


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 40))


@pytest.mark.parametrize(
    "text, words",
    [
        ("".join(f"k{i}: [1, 2, 3, 4]\n" for i in range(40)), "10,000"),
        ("- {cuda: 12}\n" * 10_001, "10,000"),
        ("#" * (1 << 20) + "\n", "limit"),
        (BOMB, "aliases expand"),
        ("[" * 1000, "nested"),
        ("- {cuda: 12}\n- {cuda: twelve}\n", "line 2"),
        ("- {host-compiler: /bin/g++}\n", "by its path"),
        ("a: {matrix: {cuda: [12]}}\nb: {matrix: {cuda: [13]}}\n", "a.matrix, b.matrix"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_matrix_is_refused_before_any_request(expand, bare, text, words):
    assert words in str(expand(text, code=2)) and not bare.server.requests


def test_a_long_value_in_many_rows_is_refused(bare):
    bare.write("m.yml", f"cuda: ['12.8']\nnote: [{'x' * 500_000}]\nn: {list(range(9000))}\n")
    assert "limit of 32 MiB" in bare.refuse(2, "matrix", "m.yml")


def test_a_row_is_refused_where_its_pytorch_has_no_build_for_that_cuda(box):
    box.write("m.yaml", "torch-version: ['2.8.0', '2.9.1', nightly]\ncuda-version: ['12.8', '13.0']\n")
    assert "PyTorch 2.8.0 has builds only for CUDA 12" in box.refuse(3, "matrix", "m.yaml")
    rows = box.json("matrix", "m.yaml", "--prune")["include"]
    assert len(rows) == 5 and ("2.8.0", "13.0") not in [(row["torch-version"], row["cuda-version"]) for row in rows]
    assert len(box.json("matrix", "m.yaml", "--map", "torch-version=")["include"]) == 6
