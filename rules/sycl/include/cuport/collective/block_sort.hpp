// Stable sorts of a block's items. SYCL 2020 has no group sort.
#pragma once

#include <cuport/collective/arrangement.hpp>

namespace cuport::collective {

namespace detail {

template <class Key, class Value> union key_or_value {
  uninitialized<Key> key;
  uninitialized<Value> value;
};

template <class Key, class Value, int Threads, int Items>
class sorter : public with_storage<key_or_value<Key, Value>, Threads * Items> {
  static constexpr int size = Threads * Items;

public:
  using sorter::with_storage::with_storage;

protected:
  // A merge sort in which keys stay with their threads, and each finds its place by a search of
  // the other run. Items from `valid` on stay where they are.
  template <bool Striped, class Less, class... Values>
  void sort(Less less, int valid, Key (&keys)[Items], Values (&... values)[Items]) {
    Key* shared = reinterpret_cast<Key*>(this->slots);
    int places[Items];
    for (int i = 0; i < Items; ++i)
      places[i] = thread_rank() * Items + i;
#pragma unroll 1
    for (int run = 1; run < size; run *= 2) {
      detail::store([&](int i) { return places[i]; }, shared, keys);
      barrier();
      for (int i = 0; i < Items; ++i) {
        int other = (places[i] ^ run) & -run, low = other, high = std::min(other + run, valid);
        while (low < high)
          if (int mid = (low + high) / 2;
              other < places[i] ? !less(keys[i], shared[mid]) : less(shared[mid], keys[i]))
            low = mid + 1;
          else
            high = mid;
        if (places[i] < valid)
          places[i] = (places[i] & ~run) + low - other;
      }
      barrier();
    }
    move<Striped>(keys, places);
    (move<Striped>(values, places), ...);
  }

private:
  template <bool Striped, class T> void move(T (&items)[Items], const int (&places)[Items]) {
    T* shared = reinterpret_cast<T*>(this->slots);
    detail::store([&](int i) { return places[i]; }, shared, items);
    barrier();
    if constexpr (Striped)
      detail::load(striped<Threads>(thread_rank()), shared, items);
    else
      detail::load(blocked<Items>(thread_rank()), shared, items);
    barrier();
  }
};

} // namespace detail

template <class Key, int X, int Items, class Value = null_type, int = 4, bool = true,
          method = method::by_warps, int = 0, int Y = 1, int Z = 1, int = 0>
struct block_radix_sort : detail::sorter<Key, Value, X * Y * Z, Items> {
  using block_radix_sort::sorter::sorter;

#define CUPORT_SORT(name, descending, striped)                                                     \
  void name(Key(&keys)[Items], int begin = 0, int end = 8 * sizeof(Key)) {                         \
    this->template sort<striped>(by_bits<descending>(begin, end), X * Y * Z * Items, keys);        \
  }                                                                                                \
  void name(Key(&keys)[Items], Value(&values)[Items], int begin = 0, int end = 8 * sizeof(Key)) {  \
    this->template sort<striped>(by_bits<descending>(begin, end), X * Y * Z * Items, keys,         \
                                 values);                                                          \
  }
  CUPORT_SORT(Sort, false, false)
  CUPORT_SORT(SortDescending, true, false)
  CUPORT_SORT(SortBlockedToStriped, false, true)
  CUPORT_SORT(SortDescendingBlockedToStriped, true, true)
#undef CUPORT_SORT

private:
  template <bool Descending> static auto by_bits(int begin, int end) {
    return [=](Key a, Key b) {
      return detail::digits<Descending>(a, begin, end) < detail::digits<Descending>(b, begin, end);
    };
  }
};

template <class Key, int X, int Items, class Value = null_type, int Y = 1, int Z = 1>
struct block_merge_sort : detail::sorter<Key, Value, X * Y * Z, Items> {
  using block_merge_sort::sorter::sorter;
  static constexpr int all = X * Y * Z * Items;

  template <class Less> void Sort(Key (&keys)[Items], Less less, int valid = all, Key = {}) {
    this->template sort<false>(less, std::min(valid, int(all)), keys);
  }
  template <class Less>
  void Sort(Key (&keys)[Items], Value (&values)[Items], Less less, int valid = all, Key = {}) {
    this->template sort<false>(less, std::min(valid, int(all)), keys, values);
  }
  void StableSort(auto&&... arguments) { Sort(arguments...); }
};

} // namespace cuport::collective
