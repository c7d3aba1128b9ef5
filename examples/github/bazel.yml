# Bazel over CUDA 12 and 13. `cudaup matrix` on this file checks that the exclusions are enough.
on: [push]
jobs:
  build:
    strategy:
      matrix:
        cuda: ['12.8', '13.0']
        arch: ['70', '90']
        exclude:
          - {cuda: '13.0', arch: '70'}
    runs-on: ubuntu-latest
    env:
      CUDAUP_CUDA: ${{ matrix.cuda }}
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/cudaup/action@v1
        with:
          arch: ${{ matrix.arch }}
      - run: |
          cudaup env --arch "$CUDAARCHS" --format bazelrc >cuda.bazelrc
          bazel --bazelrc=cuda.bazelrc build //...
