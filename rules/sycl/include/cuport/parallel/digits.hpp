// The order of a radix sort, in which a NaN has a place like any number.
#pragma once

#include <cuport/base.hpp>

namespace cuport::parallel::detail {

// An unsigned number that orders as the key does, and cut to the bits from `begin` to `end`. The
// two zeros are equal, and a NaN lies beyond the infinity of its sign.
template <bool Descending, class Key>
auto digits(Key key, int begin = 0, int end = 8 * sizeof(Key)) {
  using Bits = std::conditional_t<(sizeof(Key) > 4), std::uint64_t, std::uint32_t>;
  constexpr Bits sign = Bits(1) << (8 * sizeof(Key) - 1);
  Bits bits = 0;
  __builtin_memcpy(&bits, &key, sizeof key);
  if constexpr (!std::is_integral_v<Key>)
    bits = bits > sign ? ~bits : bits | sign;
  else if constexpr (std::is_signed_v<Key>)
    bits ^= sign;
  Bits mask = end > begin ? ~Bits(0) >> (8 * sizeof(Bits) - (end - begin)) : 0;
  return Bits((Descending ? ~bits : bits) >> begin & mask);
}

// Thrust's serial sort tells the two zeros apart.
template <bool Descending, bool Serial> struct by_digits {
  template <class Key> bool operator()(const Key& a, const Key& b) const {
    if constexpr (Serial && std::is_floating_point_v<Key>)
      if (a == 0 && b == 0)
        return std::signbit(Descending ? b : a) && !std::signbit(Descending ? a : b);
    return detail::digits<Descending>(a) < detail::digits<Descending>(b);
  }
};

template <class Less, template <class> class Name, class T>
concept is_standard = std::is_same_v<Less, Name<void>> || std::is_same_v<Less, Name<T>>;

template <class T>
concept has_digits =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8) || (sizeof(T) == 2 && requires { T::format::nan; });

// Thrust sorts floats by their digits if it knows the order. `<` would be no order with a NaN.
template <class T, bool Serial = false, class Less> auto total_order(Less less) {
  constexpr bool is_float = has_digits<T> && !std::is_integral_v<T>;
  if constexpr (is_float && is_standard<Less, std::less, T>)
    return by_digits<false, Serial>();
  else if constexpr (is_float && is_standard<Less, std::greater, T>)
    return by_digits<true, Serial>();
  else
    return less;
}

} // namespace cuport::parallel::detail
