// What PTX's arithmetic instructions do, where C++ has no operator for it.
#pragma once

#include <cuport/bits.hpp>
#include <cuport/math.hpp>
#include <cuport/numbers/float_format.hpp>

#include <utility>

namespace cuport::ptx {

template <class T> inline constexpr unsigned width = 8 * sizeof(T);

// A 64-bit register may stand for a pointer.
template <class T> void assign(T& to, uint64_t value) { to = (std::remove_volatile_t<T>)value; }

// The first part is the lowest.
template <class T, class... More> uint64_t join(T low, More... higher) {
  uint64_t whole = low;
  unsigned shift = 0;
  ((whole |= uint64_t(higher) << (shift += width<T>)), ...);
  return whole;
}

template <class T> T shift_left(T x, unsigned by) { return by < width<T> ? x << by : 0; }
template <class T> T shift_right(T x, unsigned by) {
  return by < width<T> ? x >> by : x < 0 ? -1 : 0;
}

template <class T> T bit_field(T x, unsigned start, unsigned length) {
  CUPORT_ON_NVIDIA(if constexpr (sizeof(T) == 4) return std::is_signed_v<T>
                       ? nvidia::field_signed(x, start, length)
                       : nvidia::field_unsigned(x, start, length));
  unsigned spare = width<T> - std::min(length % 256, width<T>);
  return shift_right(shift_left(shift_right(x, start % 256), spare), spare);
}

template <class T> T insert_field(T field, T into, unsigned start, unsigned length) {
  T mask = shift_left<T>(~shift_left<T>(-1, length % 256), start % 256);
  return (into & ~mask) | (shift_left(field, start % 256) & mask);
}

// The highest bit that differs from the sign, or all ones.
template <class T> unsigned top_bit(T x) {
  return std::bit_width(std::make_unsigned_t<T>(x < 0 ? ~x : x)) - 1;
}
template <class T> unsigned top_bit_shift(T x) {
  return top_bit(x) == ~0u ? ~0u : width<T> - 1 - top_bit(x);
}

// Bit 4a + 2b + c of the table is the result for the bits a, b and c.
template <unsigned Table> unsigned logic(unsigned a, unsigned b, unsigned c) {
  CUPORT_ON_NVIDIA(return nvidia::logic<Table % 256>(a, b, c));
  unsigned result = 0;
  for (int row = 0; row < 8; row++)
    if (Table >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

template <class To, class From> To clamp_to(From x) {
  using limits = std::numeric_limits<To>;
  return std::in_range<To>(x) ? To(x) : x < 0 ? limits::min() : limits::max();
}

// The second step of a video instruction, which loses no bits.
inline int64_t then_add(int64_t a, int64_t b) { return a + b; }
inline int64_t then_min(int64_t a, int64_t b) { return a < b ? a : b; }
inline int64_t then_max(int64_t a, int64_t b) { return a < b ? b : a; }

inline float min_or_nan(float a, float b) { return a != a || b != b ? NAN : std::fmin(a, b); }
inline float max_or_nan(float a, float b) { return a != a || b != b ? NAN : std::fmax(a, b); }

using cuport::saturate;

inline float flush(float x) { return std::fabs(x) < 0x1p-126f ? std::copysign(0.f, x) : x; }

#define CUPORT_FLUSHED(name, portable)                                                             \
  inline float flushed_##name(float x) {                                                           \
    CUPORT_ON_NVIDIA(return nvidia::name##_flushed(x));                                            \
    return flush(portable(flush(x)));                                                              \
  }
CUPORT_FLUSHED(exp2, fast_exp2)
CUPORT_FLUSHED(log2, fast_log2)
CUPORT_FLUSHED(sqrt, fast_sqrt)
CUPORT_FLUSHED(rsqrt, sycl::rsqrt)
CUPORT_FLUSHED(reciprocal, 1 /)
#undef CUPORT_FLUSHED

// These read and give only the upper word of a double, and no subnormal numbers.
inline double rough(double x) {
  uint64_t kept = std::fabs(x) < 0x1p-1022 ? 1ull << 63 : ~0ull << 32;
  return x != x ? x : std::bit_cast<double>(std::bit_cast<uint64_t>(x) & kept);
}
inline double rough_reciprocal(double x) {
  CUPORT_ON_NVIDIA(return nvidia::rough_reciprocal(x));
  return rough(1 / rough(x));
}
inline double rough_rsqrt(double x) {
  CUPORT_ON_NVIDIA(return nvidia::rough_rsqrt(x));
  return rough(1 / sycl::sqrt(rough(x)));
}

} // namespace cuport::ptx
