# A crate with a `cuda` feature, tested on a runner with no GPU, beside a macOS job that goes without it.
on: [push]
jobs:
  test:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - id: cuda
        uses: OWNER/cudaup/action@v1
        with: {cuda: '12', if-unsupported: skip}
      - if: steps.cuda.outputs.skipped == 'false'
        run: cudaup run 12 --stub-driver -- cargo test --features cuda
      - if: steps.cuda.outputs.skipped == 'true'
        run: cargo test
