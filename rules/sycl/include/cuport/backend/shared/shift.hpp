// Intel's OpenCL CPU runtime takes `x << id` to grow in even steps from each work-item to the
// next, and computes wrong values. A mask that changes no valid count hides the id from it.
#pragma once

#include <type_traits>

namespace cuport::backend {

template <class T> constexpr T shift_count(T count) {
#ifdef __SPIR__
  if constexpr (std::is_integral_v<T>)
    return count & 127;
#endif
  return count;
}

} // namespace cuport::backend
