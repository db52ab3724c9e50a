// Rounds numbers to binary floating-point formats of any width, with integer arithmetic.
#pragma once

#include <cuport/backend/shared/attributes.hpp>
#include <cuport/base.hpp>

#include <bit>

namespace cuport {

enum rounding { to_nearest, toward_zero, upward, downward };

// Whether a direction moves an inexact number of this sign away from zero.
constexpr bool rounds_away(rounding mode, bool negative) {
  return mode == (negative ? downward : upward);
}

template <class Bits, int Exponent, int Fraction> struct float_format {
  using bits = Bits;
  static constexpr int fraction_bits = Fraction, bias = (1 << (Exponent - 1)) - 1;
  static constexpr Bits sign = Bits(1) << (Exponent + Fraction);
  static constexpr Bits infinity = sign - (Bits(1) << Fraction), nan = sign - 1;

  // The bits of mantissa * 2^exponent, without the sign and with no upper limit.
  template <rounding Mode>
  static constexpr uint64_t magnitude(bool negative, uint64_t mantissa, int exponent) {
    if (mantissa == 0)
      return 0;
    int top = std::max(63 - std::countl_zero(mantissa) + exponent, 1 - bias);
    int drop = top - Fraction - exponent;
    uint64_t kept = drop <= 0 ? mantissa << -drop : drop < 64 ? mantissa >> drop : 0;
    uint64_t rest = drop <= 0 ? 0 : drop <= 64 ? mantissa << (64 - drop) : 1;
    bool up =
        Mode == to_nearest ? rest > (1ull << 63) - (kept & 1) : rest && rounds_away(Mode, negative);
    return (uint64_t(top + bias - 1) << Fraction) + kept + up;
  }

  // An infinity counts as the next power of two after the largest number.
  template <rounding Mode, class Real> static constexpr uint64_t magnitude(Real x);

  template <rounding Mode, class T> static constexpr Bits encode(T x);
};

template <class Real>
using format_of = std::conditional_t<sizeof(Real) == 4, float_format<uint32_t, 8, 23>,
                                     float_format<uint64_t, 11, 52>>;

template <class Bits, int Exponent, int Fraction>
template <rounding Mode, class Real>
constexpr uint64_t float_format<Bits, Exponent, Fraction>::magnitude(Real x) {
  using from = format_of<Real>;
  constexpr uint64_t one = uint64_t(1) << from::fraction_bits;
  auto raw = std::bit_cast<typename from::bits>(x);
  int field = (raw & ~from::sign) >> from::fraction_bits;
  return magnitude<Mode>(raw & from::sign, raw % one + (field ? one : 0),
                         std::max(field, 1) - from::bias - from::fraction_bits);
}

template <class Bits, int Exponent, int Fraction>
template <rounding Mode, class T>
constexpr Bits float_format<Bits, Exponent, Fraction>::encode(T x) {
  bool negative;
  uint64_t size;
  if constexpr (std::is_integral_v<T>) {
    negative = x < 0;
    size = magnitude<Mode>(negative, negative ? -uint64_t(x) : uint64_t(x), 0);
  } else {
    using from = format_of<T>;
    auto raw = std::bit_cast<typename from::bits>(x);
    negative = raw & from::sign;
    if ((raw & ~from::sign) >= from::infinity)
      return (raw & ~from::sign) > from::infinity ? nan : infinity | (negative ? sign : 0);
    size = magnitude<Mode>(x);
  }
  if (size >= infinity)
    size = Mode == to_nearest || rounds_away(Mode, negative) ? infinity : infinity - 1;
  return size | (negative ? sign : 0);
}

// Rounds to the nearest tf32, and ties away from zero.
inline float round_to_tf32(float x) {
  return std::isfinite(x) ? std::bit_cast<float>((std::bit_cast<unsigned>(x) + 0x1000) & ~0x1fffu)
                          : x;
}

} // namespace cuport
