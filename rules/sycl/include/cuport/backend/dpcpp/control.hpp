// Pausing and stopping a work-item.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

inline void pause([[maybe_unused]] unsigned nanoseconds) {
#if defined(__NVPTX__) && __SYCL_CUDA_ARCH__ >= 700
  asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds));
#elif defined(__AMDGCN__)
  __builtin_amdgcn_s_sleep(1);
#endif
}

inline void trap() {
#ifdef __SPIR__
  __assert_fail("trap", __FILE__, __LINE__, __func__);
#else
  __builtin_trap();
#endif
}

} // namespace cuport::backend
