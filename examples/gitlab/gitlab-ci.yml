build:
  image: gcc:13
  parallel:
    matrix:
      - CUDA: ['12.8', '13.0']
  variables:
    CUDAUP_CUDA: $CUDA
    CUDAUP_HOME: /tmp/cudaup
  cache:
    key: cuda-$CUDA
    paths: [cuda.tar.zst]
  before_script:
    - curl -fsSL https://github.com/OWNER/cudaup/releases/latest/download/install.sh | sh -s /usr/local/bin
  script:
    - cudaup install --from cuda.tar.zst || cudaup bundle -c compiler -o cuda.tar.zst
    - cudaup run -- nvcc -arch=sm_90 kernel.cu
