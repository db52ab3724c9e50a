// Loads, stores and exchanges of each thread's items. In a blocked arrangement a thread has
// consecutive items; in a striped one, consecutive threads have them.
#pragma once

#include <cuport/collective/block.hpp>

namespace cuport::collective {

namespace detail {

// Each gives the position of a thread's item i.
template <int Items> auto blocked(int rank) {
  return [=](int i) { return rank * Items + i; };
}
template <int Threads> auto striped(int rank) {
  return [=](int i) { return rank + i * Threads; };
}
template <int Items, int Warp = 32> auto warp_striped(int rank) {
  return [=](int i) { return rank / Warp * Warp * Items + rank % Warp + i * Warp; };
}

// Items from `valid` on get `other`, if it is given.
template <class In, class T, int N, class Position, class... Other>
void load(Position position, In from, T (&items)[N], int valid = INT_MAX, Other... other) {
  for (int i = 0; i < N; ++i)
    if (valid == INT_MAX || position(i) < valid)
      items[i] = from[position(i)];
    else
      ((items[i] = other), ...);
}

template <class Out, class T, int N, class Position>
void store(Position position, Out to, const T (&items)[N], int valid = INT_MAX) {
  for (int i = 0; i < N; ++i)
    if (valid == INT_MAX || position(i) < valid)
      to[position(i)] = items[i];
}

// Reads and writes go straight to memory, so these need no storage.
template <int Threads, int Items, access Access> struct transfer {
  struct TempStorage {};
  transfer() = default;
  transfer(TempStorage&) {}

  template <class In, class T, class... Limit>
  void Load(In from, T (&items)[Items], Limit... limit) {
    detail::load(positions(), from, items, limit...);
  }
  template <class Out, class T, class... Limit>
  void Store(Out to, T (&items)[Items], Limit... limit) {
    detail::store(positions(), to, items, limit...);
  }

private:
  static auto positions() {
    if constexpr (Access == access::striped)
      return striped<Threads>(thread_rank() % Threads);
    else
      return blocked<Items>(thread_rank() % Threads);
  }
};

} // namespace detail

#define CUPORT_TRANSFER(block_name, warp_name)                                                     \
  template <class T, int X, int Items, access Access = access::direct, int Y = 1, int Z = 1,       \
            int = 0>                                                                               \
  struct block_name : detail::transfer<X * Y * Z, Items, Access> {                                 \
    using block_name::transfer::transfer;                                                          \
  };                                                                                               \
  template <class T, int Items, access Access = access::direct, int Width = 32, int = 0>           \
  struct warp_name : detail::transfer<Width, Items, Access> {                                      \
    using warp_name::transfer::transfer;                                                           \
  };
CUPORT_TRANSFER(block_load, warp_load)
CUPORT_TRANSFER(block_store, warp_store)
#undef CUPORT_TRANSFER

#define CUPORT_DIRECT(verb)                                                                        \
  template <class Iterator, class T, int N, class... Limit>                                        \
  void verb##_blocked(int rank, Iterator memory, T(&items)[N], Limit... limit) {                   \
    detail::verb(detail::blocked<N>(rank), memory, items, limit...);                               \
  }                                                                                                \
  template <int Threads, class Iterator, class T, int N, class... Limit>                           \
  void verb##_striped(int rank, Iterator memory, T(&items)[N], Limit... limit) {                   \
    detail::verb(detail::striped<Threads>(rank), memory, items, limit...);                         \
  }                                                                                                \
  template <class Iterator, class T, int N, class... Limit>                                        \
  void verb##_warp_striped(int rank, Iterator memory, T(&items)[N], Limit... limit) {              \
    detail::verb(detail::warp_striped<N>(rank), memory, items, limit...);                          \
  }
CUPORT_DIRECT(load)
CUPORT_DIRECT(store)
#undef CUPORT_DIRECT

template <class T, int X, int Items, bool = false, int Y = 1, int Z = 1, int = 0>
class block_exchange : public detail::with_storage<T, X * Y * Z * Items> {
  static constexpr int threads = X * Y * Z;

  static auto blocked() { return detail::blocked<Items>(detail::thread_rank()); }
  static auto striped() { return detail::striped<threads>(detail::thread_rank()); }
  static auto warp_striped() {
    return detail::warp_striped<Items, std::min(threads, 32)>(detail::thread_rank());
  }

  // An item with a negative position is dropped.
  template <class U, class From, class To>
  void exchange(const T (&in)[Items], U (&out)[Items], From from, To to) {
    for (int i = 0; i < Items; ++i)
      if (from(i) >= 0)
        this->slots[from(i)] = in[i];
    detail::barrier();
    detail::load(to, this->slots, out);
    detail::barrier();
  }

public:
  using block_exchange::with_storage::with_storage;

#define CUPORT_EXCHANGE(name, from, to)                                                            \
  template <class U> void name(const T(&in)[Items], U(&out)[Items]) {                              \
    exchange(in, out, from(), to());                                                               \
  }                                                                                                \
  void name(T(&items)[Items]) { name(items, items); }
  CUPORT_EXCHANGE(BlockedToStriped, blocked, striped)
  CUPORT_EXCHANGE(StripedToBlocked, striped, blocked)
  CUPORT_EXCHANGE(BlockedToWarpStriped, blocked, warp_striped)
  CUPORT_EXCHANGE(WarpStripedToBlocked, warp_striped, blocked)
#undef CUPORT_EXCHANGE

#define CUPORT_SCATTER(name, to)                                                                   \
  template <class U, class Rank>                                                                   \
  void name(const T(&in)[Items], U(&out)[Items], const Rank(&ranks)[Items]) {                      \
    exchange(                                                                                      \
        in, out, [&](int i) { return int(ranks[i]); }, to());                                      \
  }                                                                                                \
  template <class Rank> void name(T(&items)[Items], const Rank(&ranks)[Items]) {                   \
    name(items, items, ranks);                                                                     \
  }
  CUPORT_SCATTER(ScatterToBlocked, blocked)
  CUPORT_SCATTER(ScatterToStriped, striped)
  CUPORT_SCATTER(ScatterToStripedGuarded, striped)
#undef CUPORT_SCATTER

  template <class U, class Rank, class Flag>
  void ScatterToStripedFlagged(const T (&in)[Items], U (&out)[Items], const Rank (&ranks)[Items],
                               const Flag (&valid)[Items]) {
    exchange(
        in, out, [&](int i) { return valid[i] ? int(ranks[i]) : -1; }, striped());
  }
};

} // namespace cuport::collective
