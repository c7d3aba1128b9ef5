# An extension's wheel for each PyTorch. The toolkit is the compiler, and the libraries that came with PyTorch.
on: [push]
jobs:
  build:
    strategy:
      matrix:
        torch: ['2.8.0', '2.11.0']
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: {python-version: '3.12'}
      - run: pip install "torch==$TORCH" numpy ninja setuptools wheel
        env:
          TORCH: ${{ matrix.torch }}
      - uses: OWNER/cudaup/action@v1
        with: {for: python, arch: '80,90'}
      - run: pip wheel --no-build-isolation --no-deps -w dist .
