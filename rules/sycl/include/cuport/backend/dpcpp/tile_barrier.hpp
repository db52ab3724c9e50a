// Barriers for the parts of a work-group that have more than one warp.
#pragma once

#include <cuport/backend/dpcpp/needs.hpp>

namespace cuport::backend {

// Waits for part `index` of `count`, each of `threads`. A CPU cannot spin, and has no counters:
// there a part of more than 64 waits for the whole.
inline void partial_barrier(unsigned index, [[maybe_unused]] unsigned count, unsigned threads) {
#ifdef __NVPTX__
  if (count < 16)
    return __nvvm_barrier_sync_cnt(index + 1, threads);
#endif
  if (threads <= sub_group().get_max_local_range()[0])
    return sycl::group_barrier(sub_group());
  if (local_tile_counters().state != tile_counters::cleared)
    return sycl::group_barrier(nd_item().get_group());
  sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::work_group> arrivals(
      local_tile_counters().arrivals[index]);
  sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::work_group);
  for (unsigned round = arrivals++ / threads; arrivals.load() / threads == round;) {
  }
  sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::work_group);
}

} // namespace cuport::backend
