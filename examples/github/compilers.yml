# Compiler by standard, from the oldest CUDA to the newest. Rows that cannot work are dropped before a runner starts.
on: [push]
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.rows.outputs.matrix }}
    steps:
      - uses: actions/checkout@v5
      - id: rows
        uses: OWNER/cudaup/action/matrix@v1
        with: {file: compilers.matrix.yaml, prune: true}
  build:
    needs: plan
    strategy:
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/cudaup/action@v1
        with:
          cuda: ${{ matrix.release }}
          host-compiler: ${{ matrix.host-compiler }}
          fetch-compiler: true
          arch: '80'
      - run: cmake -B build -DCMAKE_CUDA_STANDARD="$STANDARD" && cmake --build build
        env:
          STANDARD: ${{ matrix.std }}
