#include <cstdio>

__global__ void answer(int* result) {
  *result = 42;
}

int main() {
  int* on_device = nullptr;
  int result = 0;
  cudaError_t status = cudaMalloc(&on_device, sizeof result);
  if (status == cudaSuccess) {
    answer<<<1, 1>>>(on_device);
    status = cudaGetLastError();
  }
  if (status == cudaSuccess) {
    status = cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
  }
  if (status != cudaSuccess) {
    std::printf("error %d: %s\n", static_cast<int>(status), cudaGetErrorString(status));
  }
  return result == 42 ? 0 : 1;
}
