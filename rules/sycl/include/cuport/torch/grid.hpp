// PyTorch's loop over a grid, and the blocks to launch it with.
#pragma once

#include <cuport/kernel.hpp>

#include <c10/util/Exception.h>

namespace cuport::torch {

inline constexpr int threads = 1024;

inline int blocks_for(int64_t count, int64_t block = threads) {
  TORCH_CHECK(count > 0 && (count - 1) / block < INT_MAX, "no grid fits ", count, " elements");
  return (count - 1) / block + 1;
}

inline int64_t first_index() {
  auto item = cuport::this_item();
  return int64_t(item.get_group(2)) * item.get_local_range(2) + item.get_local_id(2);
}

} // namespace cuport::torch

// It counts in 64 bits, since the step past the last element may not fit the index's type.
#define CUPORT_GRID_LOOP_AS(index, count, Index)                                                   \
  int64_t cuport_next = cuport::torch::first_index();                                              \
  for (Index index = cuport_next; cuport_next < (count);                                           \
       index = cuport_next += cuport::this_item().get_global_range(2))
#define CUPORT_GRID_LOOP(index, count) CUPORT_GRID_LOOP_AS(index, count, int)
