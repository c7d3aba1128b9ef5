#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

__global__ void add_one(float* values) {
  values[threadIdx.x] += 1;
}

// Gives 2 * (x + 1), by a kernel of its own and by PyTorch's cuBLAS.
torch::Tensor twice(torch::Tensor x) {
  auto result = x.clone();
  const float two = 2;
  add_one<<<1, result.numel(), 0, at::cuda::getCurrentCUDAStream()>>>(result.data_ptr<float>());
  cublasSscal(at::cuda::getCurrentCUDABlasHandle(), result.numel(), &two, result.data_ptr<float>(), 1);
  return result;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("twice", &twice);
}
