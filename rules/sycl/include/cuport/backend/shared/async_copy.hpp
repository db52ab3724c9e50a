// Copies from global to local memory that run in the background on NVIDIA, and at once elsewhere.
#pragma once

#include <cuport/base.hpp>

#if defined(__NVPTX__) && __SYCL_CUDA_ARCH__ >= 800
#define CUPORT_ASYNC_COPIES 1
#else
#define CUPORT_ASYNC_COPIES 0
#endif

namespace cuport::backend {

// Both addresses are aligned to `Size`.
template <size_t Size> void copy_unit(void* to, const void* from) {
  __builtin_memcpy(__builtin_assume_aligned(to, Size), __builtin_assume_aligned(from, Size), Size);
}

template <size_t Size> void start_copy(void* to, const void* from) {
#if CUPORT_ASYNC_COPIES
  if (Size >= 4 && __nvvm_isspacep_shared(to) && __nvvm_isspacep_global(from)) {
    unsigned local = size_t((__attribute__((address_space(3))) void*)to);
    if constexpr (Size == 16)
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(local), "l"(from) : "memory");
    else if constexpr (Size >= 4)
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(local), "l"(from), "n"(Size)
                   : "memory");
    return;
  }
#endif
  backend::copy_unit<Size>(to, from);
}

// Makes one batch of the copies that this work-item has started.
inline void commit_copies() {
#if CUPORT_ASYNC_COPIES
  __nvvm_cp_async_commit_group();
#endif
}

// Waits for all but the latest batches. The instruction takes a constant.
template <int Most = 7> void wait_for_copies([[maybe_unused]] size_t latest) {
#if CUPORT_ASYNC_COPIES
  if constexpr (Most > 0)
    if (latest < Most)
      return backend::wait_for_copies<Most - 1>(latest);
  __nvvm_cp_async_wait_group(Most);
#endif
}

} // namespace cuport::backend

#undef CUPORT_ASYNC_COPIES
