// Barriers that count.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

// The number of work-items for which the condition holds.
inline int barrier_count(bool condition) {
  return sycl::reduce_over_group(nd_item().get_group(), int(condition), sycl::plus<int>());
}

// Work-items run one after another, so one that spins would keep the others out.
inline constexpr bool can_spin_in_group = false;

} // namespace cuport::backend
