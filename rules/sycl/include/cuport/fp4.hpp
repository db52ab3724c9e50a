// Floats of 4 bits, alone and packed by two and four. They only convert; there is no arithmetic.
#pragma once

#include <cuport/half.hpp>

namespace cuport::fp4 {

// The format has no infinity and no NaN: both become its largest number, 6.
template <class Real> uint8_t encode(Real x) {
  constexpr uint64_t largest = 7;
  if (x != x)
    return largest;
  uint64_t size = float_format<uint8_t, 2, 1>::magnitude<to_nearest>(x);
  return std::min(size, largest) | std::signbit(x) << 3;
}

// Reads the low four bits.
inline float decode(unsigned bits) {
  int exponent = bits >> 1 & 3, fraction = bits & 1;
  int halves = exponent ? (2 + fraction) << (exponent - 1) : fraction;
  return (bits & 8 ? -0.5f : 0.5f) * halves;
}

// Programs reach the bits through the member's name, which therefore keeps its spelling.
template <class = cuport_global_lookup> struct number {
  uint8_t __x;

  number() = default;
  explicit number(double x) : __x(encode(x)) {}
  template <std::convertible_to<float> T> explicit number(T x) : __x(encode(float(x))) {}

  explicit operator half() const { return decode(__x); }
  explicit operator bfloat16() const { return decode(__x); }
  explicit operator bool() const { return __x & 7; }
  template <std::floating_point T> explicit operator T() const { return decode(__x); }
  template <std::integral T> explicit operator T() const {
    return convert<T, toward_zero>(decode(__x));
  }
};

template <class = cuport_global_lookup> struct pair {
  uint8_t __x;

  pair() = default;
  template <class V>
  requires requires(V v) { v.y; }
  explicit pair(V v) : __x(number<>(v.x).__x | number<>(v.y).__x << 4) {}

  explicit operator half2() const { return {half(decode(__x)), half(decode(__x >> 4))}; }
  explicit operator float2() const { return {decode(__x), decode(__x >> 4)}; }
};

template <class = cuport_global_lookup> struct quad {
  uint16_t __x;

  quad() = default;
  template <class V> explicit quad(V low, V high) : __x(pair<>(low).__x | pair<>(high).__x << 8) {}
  template <class V>
  requires requires(V v) { v.w; }
  explicit quad(V v) : __x(pair<>(v).__x | number<>(v.z).__x << 8 | number<>(v.w).__x << 12) {}

  explicit operator float4() const {
    return {decode(__x), decode(__x >> 4), decode(__x >> 8), decode(__x >> 12)};
  }
};

} // namespace cuport::fp4

namespace cuport {

using fp4_e2m1 = fp4::number<>;
using fp4x2_e2m1 = fp4::pair<>;
using fp4x4_e2m1 = fp4::quad<>;

} // namespace cuport
