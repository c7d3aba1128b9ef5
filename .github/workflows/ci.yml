name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged # for the tests that mount small disks
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates bzip2
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: bash .ci/run

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v5
      - name: Build with MSVC, and run the unit tests
        shell: bash
        run: |
          export VCPKG_ROOT=$VCPKG_INSTALLATION_ROOT
          cmake --preset msvc
          cmake --build --preset msvc --parallel
          ctest --preset msvc
      - name: End-to-end tests
        shell: bash
        run: |
          python -m pip install pytest
          python -m pytest --ignore tests/e2e/full
        env:
          CUDAUP_BINARY: build/msvc/Release/cudaup.exe
      - uses: ./action
        with:
          cuda: latest
          cudaup-path: build/msvc/Release/cudaup.exe
      - name: Compile with NVIDIA's own nvcc.exe
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          cmake -S tests/e2e/samples/plain -B sample
          cmake --build sample
          cmake -S tests/e2e/samples/plain -B sample-ninja -G Ninja
          cmake --build sample-ninja
