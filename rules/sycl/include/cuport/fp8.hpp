// Floats of 8 bits, alone and packed by two and four. They only convert; there is no arithmetic.
#pragma once

#include <cuport/half.hpp>

#define CUPORT_FP8_TYPES 1

namespace cuport::fp8 {

enum format { e4m3, e5m2 };
enum overflow { to_nan_or_infinity, to_largest };

template <class Real> uint8_t encode(Real x, overflow limit, format kind) {
  CUPORT_ON_NVIDIA_FROM(
      890, if (sizeof x == 4 && limit == to_largest) return nvidia::narrow_fp8(kind == e5m2, x));
  if (x != x)
    return 0x7f;
  // e4m3 has no infinity: the code after its largest number is its NaN.
  uint64_t largest = kind == e4m3 ? 0x7e : 0x7b;
  uint64_t size = kind == e4m3 ? float_format<uint8_t, 4, 3>::magnitude<to_nearest>(x)
                               : float_format<uint8_t, 5, 2>::magnitude<to_nearest>(x);
  return std::min(size, largest + (limit != to_largest)) | std::signbit(x) << 7;
}

inline half_raw to_half(uint8_t bits, format kind) {
  CUPORT_ON_NVIDIA_FROM(890, if (kind == e4m3) return {nvidia::widen_e4m3(bits)});
  if ((bits & 0x7f) > (kind == e4m3 ? 0x7e : 0x7c))
    return {half_format::nan};
  if (kind == e5m2)
    return {uint16_t(bits << 8)};
  return half(256 * float(ushort_as_half((bits & 0x80) << 8 | (bits & 0x7f) << 7)));
}

inline half2_raw to_half2(uint16_t bits, format kind) {
  return {to_half(bits, kind).x, to_half(bits >> 8, kind).x};
}

#define CUPORT_FROM(name, T, pair_name, Pair, Real)                                                \
  inline uint8_t from_##name(T x, overflow limit, format kind) {                                   \
    return encode(Real(x), limit, kind);                                                           \
  }                                                                                                \
  inline uint16_t from_##pair_name(Pair v, overflow limit, format kind) {                          \
    return from_##name(v.x, limit, kind) | from_##name(v.y, limit, kind) << 8;                     \
  }
CUPORT_FROM(float, float, float2, float2, float)
CUPORT_FROM(double, double, double2, double2, double)
CUPORT_FROM(half, half, half2, half2, float)
CUPORT_FROM(bfloat16, bfloat16, bfloat16x2, bfloat16x2, float)
#undef CUPORT_FROM

// A scale factor that is only an exponent.
inline bfloat16_raw exponent_to_bfloat16(uint8_t bits) {
  return {uint16_t(bits == 0 ? 0x40 : bits == 0xff ? bfloat16_format::nan : bits << 7)};
}

// Programs reach the bits through the member's name, which therefore keeps its spelling.
template <format Kind, class = cuport_global_lookup> struct number {
  uint8_t __x;

  number() = default;
  explicit number(double x) : __x(encode(x, to_largest, Kind)) {}
  template <std::convertible_to<float> T>
  explicit number(T x) : __x(encode(float(x), to_largest, Kind)) {}

  explicit operator half() const { return to_half(__x, Kind); }
  explicit operator bfloat16() const { return float(*this); }
  explicit operator bool() const { return __x & 0x7f; }
  template <std::floating_point T> explicit operator T() const {
    return float(half(to_half(__x, Kind)));
  }
  template <std::integral T> explicit operator T() const {
    return convert<T, toward_zero>(float(*this));
  }
};

template <format Kind, class = cuport_global_lookup> struct pair {
  uint16_t __x;

  pair() = default;
  template <class V>
  requires requires(V v) { v.y; }
  explicit pair(V v) : __x(number<Kind>(v.x).__x | number<Kind>(v.y).__x << 8) {}

  explicit operator half2() const { return to_half2(__x, Kind); }
  explicit operator float2() const { return half2_to_float2(to_half2(__x, Kind)); }
};

template <format Kind, class = cuport_global_lookup> struct quad {
  uint32_t __x;

  quad() = default;
  template <class V>
  explicit quad(V low, V high) : __x(pair<Kind>(low).__x | uint32_t(pair<Kind>(high).__x) << 16) {}
  explicit quad(float4 v) : quad(float2{v.x, v.y}, float2{v.z, v.w}) {}
  template <int Align>
  explicit quad(vector_of<double, 4, Align> v) : quad(double2{v.x, v.y}, double2{v.z, v.w}) {}

  explicit operator float4() const {
    half2 low = to_half2(__x, Kind), high = to_half2(__x >> 16, Kind);
    return {low.x, low.y, high.x, high.y};
  }
};

} // namespace cuport::fp8

namespace cuport {

using fp8_e4m3 = fp8::number<fp8::e4m3>;
using fp8_e5m2 = fp8::number<fp8::e5m2>;
using fp8x2_e4m3 = fp8::pair<fp8::e4m3>;
using fp8x2_e5m2 = fp8::pair<fp8::e5m2>;
using fp8x4_e4m3 = fp8::quad<fp8::e4m3>;
using fp8x4_e5m2 = fp8::quad<fp8::e5m2>;

} // namespace cuport
