// Brings keys and values of all types to the few for which the radix sort has kernels.
#pragma once

#include <cuport/parallel/kernels/radix_sort.hpp>

namespace cuport::parallel::detail {

template <size_t Size, size_t Alignment> struct alignas(Alignment) bytes {
  unsigned char all[Size];
};

// Values only move with their keys, so all types of one size can share a sort's kernels.
template <class T> auto as_bytes(T* values) { return (bytes<sizeof(T), alignof(T)>*)values; }

template <size_t Size>
using unsigned_of = std::tuple_element_t<std::bit_width(std::min<size_t>(Size, 8)) - 1,
                                         std::tuple<uint8_t, uint16_t, uint32_t, uint64_t>>;

// A value that is no word stays where it is, while its position is sorted.
template <class Value> struct moved : std::type_identity<unsigned_of<sizeof(Value)>> {
  static constexpr bool itself = sizeof(Value) == alignof(Value) && sizeof(Value) <= 8;
};
template <> struct moved<void> : std::type_identity<void> {
  static constexpr bool itself = true;
};

template <class Key, class Value>
using kernels_for =
    digit_sort<std::conditional_t<std::is_integral_v<Key>, unsigned_of<sizeof(Key)>, Key>,
               typename moved<Value>::type>;

// The storage with which the sort needs no more, or 0.
template <class Key, class Value> size_t room_to_sort(index n) {
  return moved<Value>::itself ? kernels_for<Key, Value>::bytes(n) : 0;
}

// Without values, `Value` is void. The outputs may be the inputs.
template <bool Descending, class Key, class Value>
void sort_numbers(device_policy where, const Key* keys, Key* keys_out, const Value* values,
                  Value* values_out, index n, int begin = 0, int end = 8 * sizeof(Key)) {
  if constexpr (moved<Value>::itself) {
    using kernels = kernels_for<Key, Value>;
    using key = kernels::key;
    using value = kernels::value;
    auto flip = detail::digits<Descending>(
        std::conditional_t<std::is_integral_v<Key>, Key, typename kernels::bits>());
    kernels::run(where, {(key*)keys, (value*)values}, {(key*)keys_out, (value*)values_out}, n,
                 {flip, begin, end});
  } else {
    auto positions = detail::buffer<index>(where, n);
    auto sorted = detail::buffer<std::remove_pointer_t<decltype(as_bytes(values))>>(where, n);
    index* source = positions.get();
    detail::for_n(unsynchronized(where), n, [=](index i) { source[i] = i; });
    detail::sort_numbers<Descending>(where, keys, keys_out, source, source, n, begin, end);
    detail::for_n(
        unsynchronized(where), n,
        [=, from = as_bytes(values), to = sorted.get()](index i) { to[i] = from[source[i]]; });
    backend::memcpy(where.queue(), (void*)values_out, sorted.get(), n * sizeof(Value));
  }
}

} // namespace cuport::parallel::detail
