// What the kernels for whole arrays share. In each, a work-group takes a tile of the array.
#pragma once

#include <cuport/backend/nvidia/select.hpp>
#include <cuport/backend/shared/attributes.hpp>
#include <cuport/local.hpp>
#include <cuport/parallel/loop.hpp>
#include <cuport/warp.hpp>

namespace cuport::parallel::detail {

using cuport::detail::shuffle_mode;
inline constexpr unsigned all_lanes = ~0u;

constexpr index parts(index n, index size) { return (n + size - 1) / size; }

template <unsigned Threads, class Body> void for_groups(sycl::queue& queue, index n, Body body) {
  using entry = backend::entry_point<shipped<Body>, false, backend::needs<Threads, 32>>;
  if (shipped<Body> call = detail::ship(body); n > 0)
    entry::submit(queue, unsigned(n), Threads, 0, &call);
}

inline unsigned thread() { return backend::nd_item().get_local_id(2); }
inline void barrier() { sycl::group_barrier(work_item::get_group()); }

// Calls `step(k)` for each k below a constant, unrolled so that arrays can stay in registers.
template <int Count> [[gnu::always_inline]] void unrolled(auto step) {
  CUPORT_UNROLL
  for (int k = 0; k < Count; ++k)
    step(k);
}

// A value of any type as words, which need no constructor and can pass between lanes.
template <class T> struct cell {
  static constexpr int size = (sizeof(T) + 3) / 4;
  alignas(T) alignas(4) unsigned words[size];

  static cell of(const T& value) {
    cell made = {};
    __builtin_memcpy(made.words, (const void*)std::addressof(value), sizeof(T));
    return made;
  }
  T get() const {
    alignas(T) unsigned char bytes[sizeof(T)];
    __builtin_memcpy(bytes, words, sizeof(T));
    return *reinterpret_cast<T*>(bytes);
  }
  template <shuffle_mode Mode> cell shuffled(int operand) const {
    return cuport::detail::shuffle<Mode>(all_lanes, *this, operand, warp_size);
  }
};

template <class T, class Op> auto on_cells(Op& op) {
  return [&](const cell<T>& a, const cell<T>& b) { return cell<T>::of(op(a.get(), b.get())); };
}

// Gives each lane the sum up to its own value.
template <class T> cell<T> scan_warp(cell<T> sum, auto add) {
  detail::unrolled<5>([&](int k) {
    if (auto earlier = sum.template shuffled<shuffle_mode::up>(1 << k); lane_id() >> k)
      sum = add(earlier, sum);
  });
  return sum;
}

// Gives lane 0 the sum of the first `count` lanes. Later lanes are the left operands.
template <class T> cell<T> reduce_warp(cell<T> sum, int count, auto add) {
  detail::unrolled<5>([&](int k) {
    auto other = sum.template shuffled<shuffle_mode::down>(1 << k);
    if (int(lane_id()) + (1 << k) < count)
      sum = add(other, sum);
  });
  return sum;
}

// Tiles publish their sums in such words, each with its own tag, so that no fence is needed.
using posted_word = unsigned long long;

template <class T> auto in_global(T& word) {
  return sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device,
                          sycl::access::address_space::global_space>(word);
}

// A tile waits only for earlier ones, so those must have started. NVIDIA's GPUs start groups in
// order; elsewhere each draws a number from a counter that was zero.
inline unsigned next_tile(posted_word* counter) {
  CUPORT_ON_NVIDIA(return work_item::get_group(2));
  unsigned drawn = detail::thread() == 0 ? detail::in_global(*counter).fetch_add(1) : 0;
  return sycl::group_broadcast(work_item::get_group(), drawn);
}

// Inside `dispatch`, for code that only a device's policy can take.
template <class Policy> device_policy on_device(Policy where, sycl::queue&) { return where; }

// Memory for one algorithm: the storage that its caller has given, or else new.
class workspace {
public:
  static constexpr size_t alignment = 256;
  static constexpr size_t room(size_t bytes) { return detail::parts(bytes, alignment) * alignment; }

  workspace(device_policy where, size_t bytes) {
    void* start = where.storage;
    if (!start || !std::align(alignment, bytes, start, where.storage_size))
      start = own.emplace(where.queue(), bytes / sizeof(block) + 1).get();
    next = static_cast<char*>(start);
  }

  template <class T> T* take(index count) {
    return reinterpret_cast<T*>(std::exchange(next, next + room(count * sizeof(T))));
  }

private:
  struct alignas(alignment) block {
    char bytes[alignment];
  };
  std::optional<cuport::detail::scratch<block>> own;
  char* next;
};

} // namespace cuport::parallel::detail
