// ilogb and ldexp, which the CPU device lacks for divergent sub-groups of 32.
#pragma once

#include <cuport/convert.hpp>

namespace cuport {

// Of a finite number other than zero.
template <class T> int exponent_of(T x) {
  using format = format_of<T>;
  auto bits = std::bit_cast<typename format::bits>(x) & ~format::sign;
  int field = bits >> format::fraction_bits;
  return (field ? field : int(std::bit_width(bits)) - format::fraction_bits) - format::bias;
}

// Only the last product rounds.
template <class T> T scaled_by(T x, long power) {
  CUPORT_EXACT_FP
  using format = format_of<T>;
  auto two_to = [](int n) {
    return std::bit_cast<T>(typename format::bits(format::bias + n) << format::fraction_bits);
  };
  int own = 0;
  T fraction = std::frexp(x, &own);
  int whole = std::clamp<long>(power, 4 - 2 * format::bias - own, 2 * format::bias - own) + own;
  return fraction * two_to(whole / 2) * two_to(whole - whole / 2);
}

template <class T> using real_for = std::conditional_t<std::is_same_v<T, float>, float, double>;

template <class T> int ilogb(T value) {
  real_for<T> x = value;
  return x != x || x == 0 ? INT_MIN : std::isinf(x) ? INT_MAX : exponent_of(x);
}
template <int = 0> int ilogbf(float x) { return cuport::ilogb(x); }

template <class T> real_for<T> ldexp(T x, long power) {
  CUPORT_ON_NVIDIA(return std::scalbn(real_for<T>(x), int(std::clamp(power, -9999l, 9999l))));
  return scaled_by<real_for<T>>(x, power);
}
template <int = 0> float ldexpf(float x, long power) { return cuport::ldexp(x, power); }

} // namespace cuport
