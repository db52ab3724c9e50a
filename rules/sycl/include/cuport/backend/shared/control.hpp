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

// AMD's instruction ends the whole wavefront, and SPIR-V has none.
inline void end_item_if_possible() {
#if defined(__NVPTX__)
  asm volatile("exit;");
#elif defined(__AMDGCN__)
  __builtin_amdgcn_endpgm();
#endif
}

} // namespace cuport::backend
