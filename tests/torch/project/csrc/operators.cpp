#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>
#include <torch/library.h>

#include <ramp.h>

#define CHECK_CUDA(x) TORCH_CHECK(x.device().is_cuda(), #x " must be on the GPU")
#define CHECK_CPU(x) TORCH_CHECK(!x.is_cuda(), #x " must be on the CPU")

static at::Tensor ramp(const at::Tensor& length) {
  CHECK_CPU(length);
  int n = length.item<int>();
  at::Tensor out = at::ones({n}, at::TensorOptions().dtype(at::kInt).device(at::kCUDA));
  CHECK_CUDA(out);
  int last = fill_ramp(out.data_ptr<int>(), n);
  return out.add_(last * FROM_CXX);
}

static at::Tensor which_on_cpu(const at::Tensor& x) { return x.new_full({1}, 7); }

TORCH_LIBRARY(tensor_ops, m) {
  m.def("ramp", ramp);
  m.def("row_squares(Tensor x) -> Tensor");
  m.def("scale_rows(Tensor x, Tensor factors) -> Tensor");
  m.def("sum_by_key(Tensor x, Tensor keys, int bins) -> Tensor");
  m.def("which(Tensor x) -> Tensor");
  m.def("fail(Tensor x) -> Tensor");
}

TORCH_LIBRARY_IMPL(tensor_ops, CPU, m) { m.impl("which", which_on_cpu); }
