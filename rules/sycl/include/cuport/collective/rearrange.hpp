// Moves items between the threads of a block or a warp, and loads and stores single values.
#pragma once

#include <cuport/collective/arrangement.hpp>
#include <cuport/collective/warp.hpp>

namespace cuport::collective {

template <class T, int X, int Y = 1, int Z = 1, int = 0>
class block_shuffle : public detail::with_storage<T, X * Y * Z> {
  static constexpr int threads = X * Y * Z;

  // Leaves `out` alone if there is no thread `from`.
  void pass(T value, T& out, int from) {
    this->slots[detail::thread_rank()] = value;
    detail::barrier();
    if (from >= 0 && from < threads)
      out = this->slots[from];
  }

public:
  using block_shuffle::with_storage::with_storage;

  void Offset(T value, T& out, int distance = 1) {
    pass(value, out, detail::thread_rank() + distance);
  }
  void Rotate(T value, T& out, unsigned distance = 1) {
    pass(value, out, (detail::thread_rank() + distance) % threads);
  }

  // The last argument, if any, receives the item that leaves the block.
  template <int N, class... Left> void Up(T (&in)[N], T (&out)[N], Left&... left) {
    T last = in[N - 1];
    for (int i = N - 1; i > 0; --i)
      out[i] = in[i - 1];
    Offset(last, out[0], -1);
    ((left = this->slots[threads - 1]), ...);
  }
  template <int N, class... Left> void Down(T (&in)[N], T (&out)[N], Left&... left) {
    T first = in[0];
    for (int i = 0; i < N - 1; ++i)
      out[i] = in[i + 1];
    Offset(first, out[N - 1], 1);
    ((left = this->slots[0]), ...);
  }
};

namespace detail {

// Storage that the lanes of a logical warp share.
template <class Slots, int Width> struct warp_storage : logical_warp<Width> {
  using TempStorage = uninitialized<Slots>;
  warp_storage(TempStorage& storage) : slots(storage.Alias()) {}

protected:
  static void meet() { cuport::sync_warp(warp_storage::mask()); }
  Slots& slots;
};

} // namespace detail

template <class T, int Items, int Width = 32, int = 0>
class warp_exchange : public detail::warp_storage<T[Width * Items], Width> {
  template <class U, class From, class To>
  void exchange(const T (&in)[Items], U (&out)[Items], From from, To to) {
    detail::store(from, this->slots, in);
    this->meet();
    detail::load(to, this->slots, out);
    this->meet();
  }
  auto blocked() { return detail::blocked<Items>(this->lane()); }
  auto striped() { return detail::striped<Width>(this->lane()); }

public:
  using warp_exchange::warp_storage::warp_storage;

  template <class U> void BlockedToStriped(const T (&in)[Items], U (&out)[Items]) {
    exchange(in, out, blocked(), striped());
  }
  template <class U> void StripedToBlocked(const T (&in)[Items], U (&out)[Items]) {
    exchange(in, out, striped(), blocked());
  }
  template <class U, class Rank>
  void ScatterToStriped(const T (&in)[Items], U (&out)[Items], const Rank (&ranks)[Items]) {
    exchange(in, out, [&](int i) { return int(ranks[i]); }, striped());
  }
  template <class Rank> void ScatterToStriped(T (&items)[Items], const Rank (&ranks)[Items]) {
    ScatterToStriped(items, items, ranks);
  }
};

// From `global_level` on, a load sees what other blocks have stored since the last one.
CUPORT_ENUM(caching, standard, all_levels, streaming, read_only, write_back, global_level,
            write_through, uncached, always_memory);

template <caching How, class T> std::remove_cv_t<T> load_value(T* from) {
  if constexpr (How >= caching::global_level && std::is_scalar_v<T>)
    return *const_cast<volatile T*>(from);
  else
    return *from;
}

template <caching How, class T> void store_value(T* to, std::type_identity_t<T> value) {
  if constexpr (How >= caching::global_level && std::is_scalar_v<T>)
    *const_cast<volatile T*>(to) = value;
  else
    *to = value;
}

} // namespace cuport::collective
