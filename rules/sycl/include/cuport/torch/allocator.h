// The allocator of PyTorch's tensors.
#pragma once

#include <cuport/torch/device.h>

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>

namespace cuport::torch {

inline c10::Allocator* allocator() {
  static auto* one = at::empty({0}, at::TensorOptions(device_type())).storage().allocator();
  return one;
}

inline void* allocate(size_t bytes) { return allocator()->raw_allocate(bytes); }
inline void deallocate(void* memory) { memory ? allocator()->raw_deallocate(memory) : void(); }

} // namespace cuport::torch
