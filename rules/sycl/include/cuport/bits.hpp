// Bit operations, wide and narrow multiplies, and the bits of floating-point numbers.
#pragma once

#include <cuport/backend/nvidia/bits.hpp>

#include <bit>

namespace cuport {

inline int popcount(unsigned x) { return sycl::popcount(x); }
inline int popcount64(uint64_t x) { return sycl::popcount(x); }
inline int leading_zeros(unsigned x) { return std::countl_zero(x); }
inline int leading_zeros64(uint64_t x) { return std::countl_zero(x); }

// The lowest bit is number 1, and 0 means that none is set.
inline int first_set(unsigned x) { return x ? std::countr_zero(x) + 1 : 0; }
inline int first_set64(uint64_t x) { return x ? std::countr_zero(x) + 1 : 0; }

// The place of the nth set bit from `base` on, downwards for a negative n, or all ones.
inline unsigned nth_set(unsigned mask, unsigned base, int n) {
  if (n == 0)
    return mask >> base & 1 ? base : ~0u;
  for (int direction = n > 0 ? 1 : -1; base < 32; base += direction)
    if (mask >> base & 1 && (n -= direction) == 0)
      return base;
  return ~0u;
}

inline uint16_t swap_bytes16(uint16_t x) { return x << 8 | x >> 8; }
inline unsigned swap_bytes(unsigned x) {
  return unsigned(swap_bytes16(x)) << 16 | swap_bytes16(x >> 16);
}
inline uint64_t swap_bytes64(uint64_t x) {
  return uint64_t(swap_bytes(x)) << 32 | swap_bytes(x >> 32);
}

inline unsigned reverse_bits(unsigned x) {
  CUPORT_ON_NVIDIA(return nvidia::reverse_bits(x));
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return swap_bytes((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}

inline unsigned long long reverse_bits64(uint64_t x) {
  return uint64_t(reverse_bits(x)) << 32 | reverse_bits(x >> 32);
}

inline uint64_t join_words(unsigned low, unsigned high) { return uint64_t(high) << 32 | low; }

// Each of the selector's four nibbles picks one of eight bytes; its top bit spreads the byte's
// sign.
inline unsigned permute_bytes_signed(unsigned low, unsigned high, unsigned selector) {
  CUPORT_ON_NVIDIA(return nvidia::permute(low, high, selector));
  unsigned result = 0;
  for (int i = 0; i < 4; i++, selector >>= 4) {
    uint8_t byte = join_words(low, high) >> 8 * (selector & 7);
    result |= (selector & 8 ? (byte >> 7) * 0xffu : byte) << 8 * i;
  }
  return result;
}

inline unsigned permute_bytes(unsigned low, unsigned high, unsigned selector) {
  return permute_bytes_signed(low, high, selector & 0x7777);
}

inline unsigned funnel_shift_left(unsigned low, unsigned high, unsigned shift) {
  CUPORT_ON_NVIDIA(return nvidia::funnel_left(low, high, shift));
  return join_words(low, high) << shift % 32 >> 32;
}

inline unsigned funnel_shift_right(unsigned low, unsigned high, unsigned shift) {
  CUPORT_ON_NVIDIA(return nvidia::funnel_right(low, high, shift));
  return join_words(low, high) >> shift % 32;
}

inline unsigned funnel_shift_left_clamped(unsigned low, unsigned high, unsigned shift) {
  CUPORT_ON_NVIDIA(return nvidia::funnel_left_clamped(low, high, shift));
  return shift < 32 ? funnel_shift_left(low, high, shift) : low;
}

inline unsigned funnel_shift_right_clamped(unsigned low, unsigned high, unsigned shift) {
  CUPORT_ON_NVIDIA(return nvidia::funnel_right_clamped(low, high, shift));
  return shift < 32 ? funnel_shift_right(low, high, shift) : high;
}

// The top eight bits of each factor are ignored. sycl::mul24 leaves that case open.
inline int mul24(int a, int b) {
  CUPORT_ON_NVIDIA(return nvidia::mul24_signed(a, b));
  return unsigned(a << 8 >> 8) * unsigned(b << 8 >> 8);
}

inline unsigned unsigned_mul24(unsigned a, unsigned b) {
  CUPORT_ON_NVIDIA(return nvidia::mul24_unsigned(a, b));
  return (a & 0xffffff) * (b & 0xffffff);
}

// The following take their type as an explicit argument, and convert the operands to it.
template <class T> T mul_hi(T a, T b) { return sycl::mul_hi(a, b); }
template <class T> T average_down(T a, T b) { return (a & b) + ((a ^ b) >> 1); }
template <class T> T average_up(T a, T b) { return (a | b) - ((a ^ b) >> 1); }

template <class T> auto add_distance(T a, T b, std::make_unsigned_t<T> sum) {
  using U = decltype(sum);
  return U(sum + (a < b ? U(b) - U(a) : U(a) - U(b)));
}

inline float int_as_float(int x) { return std::bit_cast<float>(x); }
inline float uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline int float_as_int(float x) { return std::bit_cast<int>(x); }
inline unsigned float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline double longlong_as_double(long long x) { return std::bit_cast<double>(x); }
inline long long double_as_longlong(double x) { return std::bit_cast<long long>(x); }
inline int high_word(double x) { return double_as_longlong(x) >> 32; }
inline int low_word(double x) { return double_as_longlong(x); }
inline double words_as_double(int high, int low) {
  return longlong_as_double(join_words(low, high));
}

} // namespace cuport
