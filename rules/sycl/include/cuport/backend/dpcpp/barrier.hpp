// Barriers that NVIDIA has instructions for.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

// The number of work-items for which the condition holds.
inline int barrier_count(bool condition) {
#ifdef __NVPTX__
  return __nvvm_bar0_popc(condition);
#else
  sycl::group_barrier(nd_item().get_group());
  return sycl::reduce_over_group(nd_item().get_group(), int(condition), sycl::plus<int>());
#endif
}

// A CPU runs a work-group's sub-groups in turn, so one that spins would keep the others out.
#ifdef __SPIR__
inline constexpr bool can_spin_in_group = false;
#else
inline constexpr bool can_spin_in_group = true;
#endif

} // namespace cuport::backend
