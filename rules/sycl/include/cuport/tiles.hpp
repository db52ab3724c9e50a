// Groups of a fixed size that a block is cut into.
#pragma once

#include <cuport/groups.hpp>
#include <cuport/local.hpp>
#include <cuport/warp.hpp>
#include CUPORT_BACKEND(tile_barrier.hpp)

#include <bit>

namespace cuport::groups {

// A group's place among those that its parent was cut into.
struct partition_place {
  unsigned index = 0, count = 1;

  unsigned meta_group_rank() const { return index; }
  unsigned meta_group_size() const { return count; }
};

// A tile within a warp.
template <unsigned Size> struct tile_of : partition_place {
  static_assert(std::has_single_bit(Size));

  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return lane_id() % Size; }
  static unsigned first_lane() { return Size == warp_size ? 0 : lane_id() & -Size; }
  static unsigned lanes() { return ~0u >> (warp_size - Size) << first_lane(); }
  static void sync() { sync_warp(lanes()); }

  template <class T> static T shfl(CUPORT_MAY_BE_UNSET T value, int rank) {
    return move<mode::index>(value, rank);
  }
  template <class T> static T shfl_up(CUPORT_MAY_BE_UNSET T value, int by) {
    return move<mode::up>(value, by);
  }
  template <class T> static T shfl_down(CUPORT_MAY_BE_UNSET T value, int by) {
    return move<mode::down>(value, by);
  }
  template <class T> static T shfl_xor(CUPORT_MAY_BE_UNSET T value, int by) {
    return move<mode::butterfly>(value, by);
  }

  static int any(int vote) { return ballot(vote) != 0; }
  static int all(int vote) { return ballot(!vote) == 0; }
  static unsigned ballot(int vote) {
    return (cuport::ballot(lanes(), vote) & lanes()) >> first_lane();
  }

  template <class T> static unsigned match_any(T value) {
    return cuport::match_any(lanes(), value) >> first_lane();
  }

  template <class T> static unsigned match_all(T value, int& same) {
    return cuport::match_all(lanes(), value, &same) >> first_lane();
  }

private:
  using mode = detail::shuffle_mode;
  template <mode Mode, class T> static T move(T value, int operand) {
    return detail::shuffle<Mode>(lanes(), value, operand, Size);
  }
};

// A tile of several warps, which talk through local memory.
template <unsigned Size>
  requires(Size > warp_size)
struct tile_of<Size> : partition_place {
  static_assert(std::has_single_bit(Size));
  static constexpr unsigned warps = Size / warp_size;

  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return thread_block::thread_rank() % Size; }

  static void sync() {
    backend::partial_barrier(thread_block::thread_rank() / Size, thread_block::size() / Size, Size);
  }

  // Calls `use` with an array of the value that each warp's `speaker` lane gives.
  template <class T, class Use> static auto exchange(const T& value, unsigned speaker, Use use) {
    T* values = cuport::local_variable<T[32], thread_block>::get() +
                thread_block::thread_rank() / Size * warps;
    if (lane_id() == speaker)
      values[thread_rank() / warp_size] = value;
    sync();
    auto result = use(values);
    sync();
    return result;
  }

  template <class T> static T shfl(CUPORT_MAY_BE_UNSET T value, unsigned rank) {
    return exchange(value, rank % warp_size, [=](T* all) { return all[rank / warp_size % warps]; });
  }

  static int any(int vote) {
    return exchange(vote_any(~0u, vote), 0,
                    [](int* votes) { return vote_any(~0u, votes[lane_id() % warps]); });
  }

  static int all(int vote) { return !any(!vote); }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : tile_of<Size> {
  explicit thread_block_tile(partition_place place) : tile_of<Size>{place} {}
  template <class Other>
  thread_block_tile(const thread_block_tile<Size, Other>& other) : tile_of<Size>(other) {}
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  unsigned rank = parent.thread_rank(), threads = parent.size();
  return thread_block_tile<Size, Parent>({rank / Size, (threads + Size - 1) / Size});
}

inline thread_block_tile<1> this_thread() { return thread_block_tile<1>(partition_place()); }

} // namespace cuport::groups
