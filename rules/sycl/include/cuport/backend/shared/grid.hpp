// A barrier among work-groups that all run at once.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(counters.hpp)

namespace cuport::backend {

// The low half counts the work-groups that have arrived, and the high half the barriers passed.
inline auto grid_counter() {
  return sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device,
                          sycl::access::address_space::global_space>(grid_arrivals.get());
}

// One work-item of each work-group calls these two. The additions of a round sum to 1 << 16.
inline unsigned arrive_in_grid(bool first_group, unsigned groups) {
  sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
  return grid_counter().fetch_add(first_group ? (1 << 16) - (groups - 1) : 1) >> 16;
}

inline void wait_in_grid(unsigned round) {
  while (grid_counter().load() >> 16 == round) {
  }
  sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
}

} // namespace cuport::backend
