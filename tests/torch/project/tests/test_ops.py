"""Compares what the operators give with expected.txt, which `python test_ops.py` printed on a GPU."""

from pathlib import Path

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


def results():
    for dtype in [torch.float64, torch.float32, torch.float16, torch.bfloat16]:
        x = (torch.arange(300, device="cuda") % 3 - 1).reshape(100, 3).to(dtype).t().requires_grad_()
        y = RowSquares.apply(x)
        y.backward(torch.tensor([1, 2, 3], dtype=dtype).cuda())
        yield f"{dtype} {[round(it) for it in y.tolist()]} {x.grad.sum(1).tolist()}"
    for dtype in [torch.float32, torch.float16, torch.bfloat16, torch.int16]:
        keys = torch.arange(200).to("cuda:0") % 5
        yield f"{dtype} {ops.sum_by_key((keys % 3).to(dtype), keys, 6).tolist()}"
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.ones(4000, 512, device=torch.device("cuda"))
        for _ in range(5):
            x = ops.scale_rows(x + 1, torch.full_like(x[:, 0], 2))
        total = x.double().sum()
    torch.cuda.synchronize()
    yield f"in order {total.item()}"
    yield f"ramp {ops.ramp(torch.tensor(100000)).sum().item()}"
    yield f"own CPU kernel {ops.which(torch.zeros(1)).item()}"
    try:
        ops.fail(torch.zeros(1).cuda())
    except RuntimeError as error:
        yield f"launch fails {'invalid' in str(error)}"
    load_inline("inline_ops", "", SOURCE, extra_ldflags=["-lcublas"], is_python_module=False, no_implicit_headers=True)
    yield f"inline {torch.ops.inline_ops.clamped_square(torch.tensor([[1.0, 2], [3, 4]]).cuda()).tolist()}"


def test_the_operators_give_what_they_gave_under_cuda():
    assert list(results()) == Path(__file__).with_name("expected.txt").read_text().splitlines()


if __name__ == "__main__":
    for line in results():
        print(line, flush=True)
