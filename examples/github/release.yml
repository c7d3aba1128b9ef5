# A release build for sm_121 on x86_64, Arm and Windows, with the oldest CUDA that can make it.
# Nothing is run here, so link-only spares the download of cuBLAS.
on:
  push:
    tags: ['v*']
jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-2022]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/cudaup/action@v1
        with: {arch: sm_121, pick: oldest, components: 'compiler,cublas', link-only: true}
      - shell: bash
        run: |
          cudaup env --arch sm_121 --format cmake >cuda.cmake
          cmake -B build --toolchain cuda.cmake -DCMAKE_BUILD_TYPE=Release
          cmake --build build --config Release
