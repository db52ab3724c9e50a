// Groups whose members are known only at run time.
#pragma once

#include <cuport/tiles.hpp>

namespace cuport::groups {

// Any set of a warp's lanes, ranked in their order.
class coalesced_group : public partition_place {
  unsigned members;

  unsigned lane_of(unsigned rank) const {
    unsigned lane = 0;
    for (unsigned step = 16; step != 0; step /= 2)
      if (sycl::popcount(members & ((1u << (lane + step)) - 1)) <= rank)
        lane += step;
    return lane;
  }

  // From a mask of lanes to a mask of ranks.
  unsigned by_rank(unsigned mask) const {
    if (members == ~0u)
      return mask;
    unsigned ranks = 0;
    for (unsigned left = mask & members; left != 0; left &= left - 1)
      ranks |= 1u << sycl::popcount(members & ((left & -left) - 1));
    return ranks;
  }

public:
  explicit coalesced_group(unsigned members, partition_place place = {})
      : partition_place(place), members(members) {}

  unsigned lanes() const { return members; }
  unsigned size() const { return sycl::popcount(members); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return sycl::popcount(members & ((1u << lane_id()) - 1)); }
  void sync() const { sync_warp(members); }

  template <class T> T shfl(CUPORT_MAY_BE_UNSET T value, CUPORT_AFTER_UNSET unsigned rank) const {
    unsigned lane = members == ~0u ? rank : lane_of(rank);
    return detail::shuffle<detail::shuffle_mode::index>(members, value, lane, warp_size);
  }

  template <class T> T shfl_up(CUPORT_MAY_BE_UNSET T value, CUPORT_AFTER_UNSET unsigned by) const {
    return shfl(value, thread_rank() - (by <= thread_rank() ? by : 0));
  }

  template <class T> T shfl_down(CUPORT_MAY_BE_UNSET T value, CUPORT_AFTER_UNSET unsigned by) const {
    return shfl(value, thread_rank() + (by < size() - thread_rank() ? by : 0));
  }

  int any(int vote) const { return vote_any(members, vote); }
  int all(int vote) const { return vote_all(members, vote); }
  unsigned ballot(int vote) const { return by_rank(cuport::ballot(members, vote)); }

  template <class T> unsigned match_any(T value) const {
    return by_rank(cuport::match_any(members, value));
  }

  template <class T> unsigned match_all(T value, int& same) const {
    return by_rank(cuport::match_all(members, value, &same));
  }
};

// A block, a tile or a set of lanes.
class thread_group {
  unsigned members = 0; // none for a group of several warps
  unsigned threads, rank;

public:
  template <class Group>
    requires requires(Group group) { group.thread_rank(); }
  thread_group(const Group& group) : threads(group.size()), rank(group.thread_rank()) {
    if constexpr (requires { group.lanes(); })
      members = group.lanes();
    static_assert(!requires { group.num_blocks(); }, "Take the grid as a grid_group.");
  }

  unsigned long long size() const { return threads; }
  unsigned long long num_threads() const { return threads; }
  unsigned long long thread_rank() const { return rank; }
  unsigned lanes() const { return members ? members : active_mask(); }

  void sync() const {
    if (members)
      sync_warp(members);
    else if (threads == thread_block::size())
      thread_block::sync();
    else
      backend::partial_barrier(thread_block::thread_rank() / threads,
                               thread_block::size() / threads, threads);
  }
};

inline coalesced_group coalesced_threads() { return coalesced_group(active_mask()); }

// The members of `parent` that give the same label.
template <class Parent, class Label>
coalesced_group labeled_partition(const Parent& parent, Label label) {
  unsigned same = cuport::match_any(parent.lanes(), label), first = same & -same;
  unsigned leaders = cuport::ballot(parent.lanes(), first == 1u << lane_id()) & parent.lanes();
  return coalesced_group(same, {sycl::popcount(leaders & (first - 1)), sycl::popcount(leaders)});
}

template <class Parent> coalesced_group binary_partition(const Parent& parent, bool side) {
  unsigned yes = cuport::ballot(parent.lanes(), side) & parent.lanes(), no = parent.lanes() & ~yes;
  return coalesced_group(side ? yes : no, {side && no, yes && no ? 2u : 1u});
}

inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  return groups::labeled_partition(parent, parent.thread_rank() / size);
}

// `size` is a power of two, and at most a warp.
inline thread_group tiled_partition(const thread_block& block, unsigned size) {
  unsigned first = block.thread_rank() & -size, present = std::min(size, block.size() - first);
  return coalesced_group(~0u >> (warp_size - present) << first % warp_size);
}

inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
  if (parent.size() > warp_size)
    return groups::tiled_partition(thread_block(), size);
  return groups::tiled_partition(coalesced_group(parent.lanes()), size);
}

} // namespace cuport::groups
