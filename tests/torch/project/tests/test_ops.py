"""Compares the operators with PyTorch's own, on values that each type holds exactly."""

import pytest
import torch
from torch.utils.cpp_extension import load_inline

from tensor_ops import RowSquares, ops

SOURCE = """
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAContext.h>
#include <torch/library.h>

#define CLAMP(x) \\
  fminf(x, 20.0f)

__global__ void clamp(float* x) { x[threadIdx.x] = CLAMP(x[threadIdx.x]); }

at::Tensor clamped_square(const at::Tensor& x) {
  TORCH_CHECK(x.is_cuda(), "x is elsewhere\\n");
  at::Tensor out = x.new_empty(x.sizes());
  int n = x.size(0);
  float one = 1, zero = 0, *in = x.data_ptr<float>();
  TORCH_CUDABLAS_CHECK(cublasSgemm(at::cuda::getCurrentCUDABlasHandle(), CUBLAS_OP_N, CUBLAS_OP_N,
                                   n, n, n, &one, in, n, in, n, &zero, out.data_ptr<float>(), n));
  clamp<<<1, n * n, 0, at::cuda::getCurrentCUDAStream()>>>(out.data_ptr<float>());
  return out;
}

TORCH_LIBRARY(inline_ops, m) { m.def("clamped_square", clamped_square); }
"""


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16])
def test_row_squares_and_their_gradient(dtype):
    x = (torch.arange(300, device="cuda") % 3 - 1).reshape(100, 3).to(dtype).t().requires_grad_()
    weights = torch.tensor([1, 2, 3], dtype=dtype).cuda()
    y = RowSquares.apply(x)
    y.backward(weights)
    assert torch.allclose(y, (x * x).sum(1))
    assert torch.equal(x.grad, 2 * x * weights[:, None])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16, torch.int16])
def test_both_atomic_additions(dtype):
    keys = torch.arange(200).to("cuda:0") % 5
    once = torch.bincount(keys, keys % 3, 6)
    assert torch.equal(ops.sum_by_key((keys % 3).to(dtype), keys, 6), (2 * once).to(dtype))


def test_kernels_keep_their_order_with_pytorch_on_a_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        x = plain = torch.ones(4000, 512, device=torch.device("cuda"))
        for _ in range(5):
            x = ops.scale_rows(x + 1, torch.full_like(x[:, 0], 2))
            plain = (plain + 1) * 2
    torch.cuda.synchronize()
    assert torch.equal(x, plain)


def test_code_on_the_default_stream_gets_its_macros():
    once = 3 * torch.arange(100000, dtype=torch.int32)
    assert torch.equal(ops.ramp(torch.tensor(100000)).cpu(), 2 * once + 2 * once[-1])


def test_an_own_cpu_kernel_stays():
    assert ops.which(torch.zeros(1)).item() == 7


def test_a_failed_launch_raises():
    with pytest.raises(RuntimeError, match="invalid"):
        ops.fail(torch.zeros(1).cuda())


def test_an_inline_source_with_cublas():
    load_inline("inline_ops", "", SOURCE, extra_ldflags=["-lcublas"], is_python_module=False, no_implicit_headers=True)
    x = torch.tensor([[1.0, 2], [3, 4]]).cuda()
    assert torch.equal(torch.ops.inline_ops.clamped_square(x), (x @ x).clamp(max=20))
