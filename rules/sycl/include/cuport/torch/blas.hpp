// A BLAS handle that follows PyTorch's current device and stream.
#pragma once

#include <cuport/blas/handle.hpp>
#include <cuport/torch/stream.hpp>

namespace cuport::torch {

inline void check_blas(blas::status result) {
  TORCH_CHECK(result == blas::status::success, "a BLAS call failed with status ", int(result));
}

inline blas::handle blas_handle() {
  static thread_local detail::per_device<blas::handle> all = {};
  blas::handle& handle = all[current_device()];
  if (!handle)
    torch::check_blas(blas::create(&handle));
  torch::check_blas(blas::set_stream(handle, current_stream()));
  return handle;
}

} // namespace cuport::torch
