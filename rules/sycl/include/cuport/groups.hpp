// The block as a group of threads, and what all groups have in common.
#pragma once

#include <cuport/ids.hpp>

namespace cuport::groups {

// Blocks need no scratch memory to be cut into tiles. This stands in where a program gives some.
template <unsigned MaxThreads = 1024, unsigned = 0> struct block_tile_memory {};

struct thread_block {
  struct arrival_token {};

  static void sync() { sycl::group_barrier(this_item().get_group()); }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token) { sync(); }

  static unsigned thread_rank() { return this_item().get_local_linear_id(); }
  static unsigned num_threads() { return this_item().get_local_linear_range(); }
  static unsigned size() { return num_threads(); }
  static dims group_index() { return cuport::group_id(this_item()); }
  static dims thread_index() { return cuport::local_id(this_item()); }
  static dims dim_threads() { return cuport::local_range(this_item()); }
  static dims group_dim() { return dim_threads(); }
};

inline thread_block this_thread_block() { return {}; }
template <unsigned A, unsigned B> thread_block this_thread_block(block_tile_memory<A, B>&) {
  return {};
}

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group& group) { return group.num_threads(); }

template <class Group, class Function, class... T>
void invoke_one(const Group& group, Function&& function, T&&... arguments) {
  if (group.thread_rank() == 0)
    function(std::forward<T>(arguments)...);
}

} // namespace cuport::groups
