# CUDA 11.0 to 12.2 with NVIDIA's libraries, on agents that have cudaup. Each gets the newest library that fits it.
steps:
  - label: check the matrix
    command: cudaup matrix .buildkite/pipeline.yml --map package=components --arch 70
  - wait
  - label: CUDA {{matrix.cuda}} with {{matrix.package}}
    matrix:
      setup:
        cuda: ['11.0', '11.4', '11.8', '12.2']
        package: [cudnn, cutensor, cuquantum]
      adjustments:
        - with: {cuda: '11.0', package: cuquantum}
          soft_fail: true
    command: >-
      cudaup run {{matrix.cuda}} -c compiler,compute-sanitizer,{{matrix.package}} --arch 70 --
      sh -c 'cmake -B build && cmake --build build && compute-sanitizer build/tests'
