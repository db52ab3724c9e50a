// Barriers for the parts of a work-group that have more than one warp.
#pragma once

#include <cuport/backend/dpcpp/needs.hpp>

namespace cuport::backend {

// Waits for part `index` of `count`, each of `threads`.
inline void partial_barrier([[maybe_unused]] unsigned index, [[maybe_unused]] unsigned count,
                            unsigned threads) {
#ifdef __NVPTX__
  if (count < 16)
    return __nvvm_barrier_sync_cnt(index + 1, threads);
#endif
  if (threads <= sub_group().get_max_local_range()[0])
    sycl::group_barrier(sub_group());
  else
    sycl::group_barrier(nd_item().get_group());
}

} // namespace cuport::backend
