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
