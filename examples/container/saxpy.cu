#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <thrust/device_vector.h>

#include <cstdio>

__global__ void fill(float* values) {
  values[threadIdx.x] = __half2float(__float2half(1.5F));
}

int main() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    int major = 0;
    cublasGetProperty(MAJOR_VERSION, &major);
    std::printf("cuBLAS %d is loaded, and there is no GPU\n", major);
    return 0;
  }
  constexpr int count = 32;
  thrust::device_vector<float> x(count);
  thrust::device_vector<float> y(count, 1);
  fill<<<1, count>>>(x.data().get());
  const float a = 2;
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  cublasSaxpy(handle, count, &a, x.data().get(), 1, y.data().get(), 1);
  std::printf("cuBLAS says %g\n", static_cast<float>(y[0]));
  return y[0] == 4 ? 0 : 1;
}
