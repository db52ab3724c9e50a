// Intel's OpenCL CPU runtime keeps one `-x` across a barrier for the whole work-group. It keeps a
// product for each work-item, so this multiplies by a -1 that the compiler cannot know.
#pragma once

#include <type_traits>
#include <utility>

#ifdef __SPIR__
#include <sycl/sycl.hpp>
#endif

namespace cuport::backend {

template <class T>
  requires(!std::is_arithmetic_v<std::remove_reference_t<T>>)
[[gnu::always_inline]] constexpr decltype(auto) negated(T&& value) {
  return -std::forward<T>(value);
}

template <class T>
  requires std::is_arithmetic_v<T>
[[gnu::always_inline]] constexpr auto negated(T value) {
#ifdef __SPIR__
  if constexpr (std::is_floating_point_v<T>)
    if (!std::is_constant_evaluated()) {
      // No grid is this deep.
      size_t depth = sycl::ext::oneapi::this_work_item::get_nd_item<3>().get_group_range(0);
      return value * T(depth == 1234567891 ? 2 : -1);
    }
#endif
  return -value;
}

} // namespace cuport::backend
