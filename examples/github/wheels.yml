# Wheels of examples/wheel for two CUDA versions, on x86_64, Arm and Windows.
on:
  push:
    tags: ['v*']
jobs:
  wheels:
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-2022]
        cuda: ['12.8', '13.0']
    runs-on: ${{ matrix.os }}
    env:
      CUDA: ${{ matrix.cuda }}
    steps:
      - uses: actions/checkout@v5
      - name: Give the wheel this CUDA's name and requirement
        shell: bash
        run: sed -i "s/-cu12/-cu${CUDA%.*}/; s/~=12.8/~=$CUDA/" pyproject.toml
      - if: runner.os == 'Windows'
        uses: OWNER/cudaup/action@v1
        with: {cuda: '${{ matrix.cuda }}', components: 'compiler,nvjpeg', link-only: true}
      - run: pipx run cibuildwheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}-${{ matrix.cuda }}
          path: wheelhouse
