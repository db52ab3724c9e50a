// Sends the failures of `assert` in device code to `cuport::detail::assertion_failed`.
#pragma once

#include <cuport/base.hpp>

// A macro of this name outlasts each new #include of <assert.h>.
#ifdef __SYCL_DEVICE_ONLY__
#define __assert_fail(expression, file, line, function)                                            \
  ::cuport::detail::assertion_failed(expression, line)
#endif

namespace cuport::backend {

// Only NVIDIA can end one work-item from inside a call.
inline void end_item_if_possible() {
#ifdef __NVPTX__
  asm volatile("exit;");
#endif
}

} // namespace cuport::backend
