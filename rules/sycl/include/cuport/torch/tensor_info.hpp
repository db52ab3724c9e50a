// PyTorch's TensorInfo, which is plain C++ but for two of CUDA's keywords.
#pragma once

#include <ATen/core/TensorBase.h>

#pragma push_macro("__host__")
#pragma push_macro("__device__")
#undef __host__
#undef __device__
#define __host__
#define __device__
#include <ATen/cuda/detail/IndexUtils.cuh>
#pragma pop_macro("__host__")
#pragma pop_macro("__device__")
