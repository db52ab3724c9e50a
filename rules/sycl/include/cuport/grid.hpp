// The grid as a group. Its barrier needs a cooperative launch.
#pragma once

#include <cuport/backend/shared/grid.hpp>
#include <cuport/groups.hpp>

namespace cuport::groups {

struct grid_group {
  using arrival_token = unsigned;
  using rank = unsigned long long;

  static arrival_token barrier_arrive() {
    thread_block::sync();
    if (thread_block::thread_rank() != 0)
      return 0;
    return backend::arrive_in_grid(block_rank() == 0, num_blocks());
  }

  static void barrier_wait(arrival_token round) {
    if (thread_block::thread_rank() == 0)
      backend::wait_in_grid(round);
    thread_block::sync();
  }

  static void sync() { barrier_wait(barrier_arrive()); }
  static bool is_valid() { return true; }

  static dims block_index() { return thread_block::group_index(); }
  static dims dim_blocks() { return cuport::group_range(this_item()); }
  static dims group_dim() { return dim_blocks(); }
  static rank num_blocks() { return rank(dim_blocks().x) * dim_blocks().y * dim_blocks().z; }
  static rank num_threads() { return num_blocks() * thread_block::size(); }
  static rank size() { return num_threads(); }
  static rank thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }

  static rank block_rank() {
    dims block = block_index(), grid = dim_blocks();
    return (rank(block.z) * grid.y + block.y) * grid.x + block.x;
  }

  static dims thread_index() {
    dims block = block_index(), size = thread_block::dim_threads(),
         own = thread_block::thread_index();
    return {block.x * size.x + own.x, block.y * size.y + own.y, block.z * size.z + own.z};
  }

  static dims dim_threads() {
    dims grid = dim_blocks(), size = thread_block::dim_threads();
    return {grid.x * size.x, grid.y * size.y, grid.z * size.z};
  }
};

inline grid_group this_grid() { return {}; }

} // namespace cuport::groups
