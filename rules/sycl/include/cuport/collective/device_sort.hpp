// Stable sorts of a whole array, or of each of its segments.
#pragma once

#include <cuport/collective/device.hpp>
#include <cuport/parallel/sort.hpp>

namespace cuport::collective {

namespace detail {

// A stream that was written as 0 or NULL, and then passed on, arrives as a number.
struct stream_argument {
  template <class T> stream_argument(T given) : value(cuport::detail::convert<stream>(given)) {}
  operator stream() const { return value; }
  stream value;
};

// The arrays of one sort. Without values, `Value` is null_type.
template <class Key, class Value = null_type> struct sort_arrays {
  const Key* keys;
  Key* keys_out;
  const Value* values = nullptr;
  Value* values_out = nullptr;
  static constexpr bool has_values = !std::is_same_v<Value, null_type>;

  // Sorts by `rank_of(i)`, and writes the places for which `wanted(i)` holds.
  template <class RankOf, class Wanted>
  void sort_by(device_policy where, index n, RankOf rank_of, Wanted wanted) const {
    auto ranks = parallel::detail::buffer<decltype(rank_of(0))>(where, n);
    auto sources = parallel::detail::buffer<index>(where, n);
    detail::for_n(where, n, [=, rank = ranks.get(), source = sources.get()](index i) {
      rank[i] = rank_of(i), source[i] = i;
    });
    parallel::sort_by_key(where, ranks.get(), ranks.get() + n, sources.get());
    detail::for_n(where, n, [=, *this, source = sources.get()](index i) {
      if (!wanted(i))
        return;
      keys_out[i] = keys[source[i]];
      if constexpr (has_values)
        values_out[i] = values[source[i]];
    });
  }
};

template <bool Descending, class Key, class Value>
status radix_sort(void* storage, size_t& bytes, sort_arrays<Key, Value> arrays, index n,
                  int begin = 0, int end = 8 * sizeof(Key), stream_argument s = nullptr) {
  using moved = std::conditional_t<arrays.has_values, Value, void>;
  return detail::with_storage_or_size(
      storage, bytes, s,
      [=](auto where) {
        parallel::detail::sort_numbers<Descending>(where, arrays.keys, arrays.keys_out,
                                                   (const moved*)arrays.values,
                                                   (moved*)arrays.values_out, n, begin, end);
      },
      parallel::detail::room_to_sort<Key, moved>(n));
}

template <class Bits> struct place_in_segments {
  index segment;
  Bits bits;
  bool operator<(const place_in_segments& b) const {
    return segment < b.segment || (segment == b.segment && bits < b.bits);
  }
};

// One sort does all segments: its keys start with where their segment does.
template <bool Descending, class Key, class Value, class Begins, class Ends>
status segmented_sort(void* storage, size_t& bytes, sort_arrays<Key, Value> arrays, index n,
                      index segments, Begins begins, Ends ends, int begin = 0,
                      int end = 8 * sizeof(Key), stream_argument s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    constexpr int lanes = 32;
    auto memory = parallel::detail::buffer<index>(where, n);
    index* start = memory.get();
    where.queue().fill(start, index(-1), n);
    detail::for_n(where, segments * lanes, [=](index k) {
      index first = detail::at(begins, k / lanes), last = detail::at(ends, k / lanes);
      for (index i = first + k % lanes; i < last; i += lanes)
        start[i] = first;
    });
    auto rank_of = [=](index i) {
      auto bits = detail::digits<Descending>(arrays.keys[i], begin, end);
      return place_in_segments<decltype(bits)>{start[i] < 0 ? i : start[i], bits};
    };
    arrays.sort_by(where, n, rank_of, [=](index i) { return start[i] >= 0; });
  });
}

template <bool Descending, class Key, class Value, class Begins, class Ends>
status whole_key_segmented_sort(void* storage, size_t& bytes, sort_arrays<Key, Value> arrays,
                                index n, index segments, Begins begins, Ends ends,
                                stream_argument s = nullptr) {
  return detail::segmented_sort<Descending>(storage, bytes, arrays, n, segments, begins, ends, 0,
                                            8 * sizeof(Key), s);
}

} // namespace detail

// Each takes its arrays as pointers or as double buffers, which it flips.
#define CUPORT_SORTS(space, sort)                                                                  \
  namespace space {                                                                                \
  template <bool Descending = false, class Key, class... Rest>                                     \
  status keys(void* storage, size_t& bytes, const Key* in, Key* out, Rest... rest) {               \
    return detail::sort<Descending>(storage, bytes, detail::sort_arrays<Key>{in, out}, rest...);   \
  }                                                                                                \
  template <bool Descending = false, class Key, class Value, class... Rest>                        \
  status pairs(void* storage, size_t& bytes, const Key* in, Key* out, const Value* values,         \
               Value* values_out, Rest... rest) {                                                  \
    return detail::sort<Descending>(                                                               \
        storage, bytes, detail::sort_arrays<Key, Value>{in, out, values, values_out}, rest...);    \
  }                                                                                                \
  template <bool Descending = false, class Key, class... Rest>                                     \
  status keys(void* storage, size_t& bytes, double_buffer<Key>& k, Rest... rest) {                 \
    status result = space::keys<Descending>(storage, bytes, k.Current(), k.Alternate(), rest...);  \
    k.selector ^= storage && !result;                                                              \
    return result;                                                                                 \
  }                                                                                                \
  template <bool Descending = false, class Key, class Value, class... Rest>                        \
  status pairs(void* storage, size_t& bytes, double_buffer<Key>& k, double_buffer<Value>& v,       \
               Rest... rest) {                                                                     \
    status result = space::pairs<Descending>(storage, bytes, k.Current(), k.Alternate(),           \
                                             v.Current(), v.Alternate(), rest...);                 \
    k.selector ^= storage && !result;                                                              \
    v.selector ^= storage && !result;                                                              \
    return result;                                                                                 \
  }                                                                                                \
  }
CUPORT_SORTS(radix_sort, radix_sort)
CUPORT_SORTS(segmented_radix_sort, segmented_sort)
CUPORT_SORTS(segmented_sort, whole_key_segmented_sort)
#undef CUPORT_SORTS

namespace merge_sort {

template <class Keys, class Less>
status keys(void* storage, size_t& bytes, Keys keys, detail::index n, Less less,
            stream s = nullptr) {
  return detail::with_storage_or_size(
      storage, bytes, s, [=](auto where) { parallel::sort(where, keys, keys + n, less); });
}

template <class Keys, class Values, class Less>
status pairs(void* storage, size_t& bytes, Keys keys, Values values, detail::index n, Less less,
             stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    parallel::sort_by_key(where, keys, keys + n, values, less);
  });
}

} // namespace merge_sort
} // namespace cuport::collective
