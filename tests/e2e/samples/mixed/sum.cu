#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>

#include <string>

int sum_on_the_gpu(const thrust::host_vector<int>& values) {
  const thrust::device_vector<int> copy = values;
  return thrust::reduce(copy.begin(), copy.end());
}

std::string sum() {
  const thrust::host_vector<int> values(3, 14);
  int gpus = 0;
  cudaGetDeviceCount(&gpus);
  const int total = gpus > 0 ? sum_on_the_gpu(values) : thrust::reduce(values.begin(), values.end());
  return "sum " + std::to_string(total) + ", CUDA by " __VERSION__;
}
