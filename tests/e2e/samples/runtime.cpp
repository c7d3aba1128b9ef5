#include <cuda_runtime.h>

#include <cstdio>

int main() {
  std::printf("cudart %d %s\n", CUDART_VERSION, cudaGetErrorName(cudaSuccess));
}
