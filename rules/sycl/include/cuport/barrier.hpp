// Work-group barriers that also combine a condition over the work-items.
#pragma once

#include <cuport/kernel.hpp>

namespace cuport {

inline void barrier() { sycl::group_barrier(this_item().get_group()); }

inline int barrier_count(int condition) {
  barrier();
  return sycl::reduce_over_group(this_item().get_group(), int(condition != 0), sycl::plus<int>());
}

inline int barrier_all(int condition) {
  barrier();
  return sycl::all_of_group(this_item().get_group(), condition != 0);
}

inline int barrier_any(int condition) {
  barrier();
  return sycl::any_of_group(this_item().get_group(), condition != 0);
}

template <sycl::memory_scope Scope> void fence() {
  sycl::atomic_fence(sycl::memory_order::seq_cst, Scope);
}

} // namespace cuport
