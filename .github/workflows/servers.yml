name: NVIDIA's servers
on:
  schedule:
    - cron: '17 5 * * 1'
  workflow_dispatch:
permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: scripts/build
      - run: scripts/check-servers

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v5
      - shell: bash
        run: |
          export VCPKG_ROOT=$VCPKG_INSTALLATION_ROOT
          cmake --preset msvc
          cmake --build --preset msvc --parallel --target cudaup
      - run: python scripts/check-servers --program build/msvc/Release/cudaup.exe
