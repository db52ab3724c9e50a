// What PyTorch's accessors offer to nvcc alone.
#pragma once

namespace cuport::torch {

template <class T> struct restrict_traits {
  using PtrType = T* __restrict__;
};

} // namespace cuport::torch
