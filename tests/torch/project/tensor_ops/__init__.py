import os

import torch

torch.ops.load_library(os.path.join(os.path.dirname(__file__), "_C.so"))
ops = torch.ops.tensor_ops


class RowSquares(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        assert x.is_cuda
        ctx.save_for_backward(x)
        return ops.row_squares(x)

    @staticmethod
    def backward(ctx, gradient):
        (x,) = ctx.saved_tensors
        return ops.scale_rows(x, 2 * gradient)
