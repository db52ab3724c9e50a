// Work-group barriers that also combine a condition over the work-items.
#pragma once

#include <cuport/kernel.hpp>
#include CUPORT_BACKEND(barrier.hpp)

namespace cuport {

inline void barrier() { sycl::group_barrier(this_item().get_group()); }

// Starts a function whose local memory other work-items may still be reading from its last call.
inline void wait_for_last_call() { cuport::barrier(); }

inline int barrier_count(int condition) { return backend::barrier_count(condition); }
inline int barrier_all(int condition) { return backend::barrier_count(!condition) == 0; }
inline int barrier_any(int condition) { return backend::barrier_count(condition) != 0; }

template <sycl::memory_scope Scope> void fence() {
  sycl::atomic_fence(sycl::memory_order::seq_cst, Scope);
}

} // namespace cuport
