#include <ATen/core/Tensor.h>
#include <torch/library.h>

__global__ void double_each(float* x) { x[blockIdx.x] *= 2; }

static void twice(const at::Tensor& x) {
  TORCH_CHECK(x.is_cuda());
  double_each<<<x.numel(), 1>>>(x.data_ptr<float>());
}

TORCH_LIBRARY(by_cmake, m) { m.def("twice", twice); }
