// Arithmetic on the lanes of a 32-bit word: four bytes, two shorts or one int.
#pragma once

#include <cuport/backend/nvidia/bits.hpp>
#include <cuport/vector_types.hpp>

#include <bit>

namespace cuport {

template <class Lane> class packed {
  static constexpr int width = 8 * sizeof(Lane);
  static constexpr unsigned ones = ~0u >> (32 - width), lowest = ~0u / ones,
                            highest = lowest << (width - 1);
  using limits = std::numeric_limits<Lane>;
  using word = std::conditional_t<width == 32, Lane, unsigned>;
  using wide = std::conditional_t<width == 32, Lane, int>;

  template <class F> static word each(word a, word b, F f) {
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += width)
      result |= (unsigned(f(wide(Lane(a >> shift)), wide(Lane(b >> shift)))) & ones) << shift;
    return result;
  }

  static int clamp(int x) {
    return x < limits::min() ? limits::min() : x > limits::max() ? limits::max() : x;
  }

public:
  static wide lane(unsigned x, int index) { return Lane(x >> index * width); }

  static word add(unsigned a, unsigned b) {
    return ((a & ~highest) + (b & ~highest)) ^ ((a ^ b) & highest);
  }
  static word subtract(unsigned a, unsigned b) {
    return ((a | highest) - (b & ~highest)) ^ ((a ^ ~b) & highest);
  }
  static word negate(word a) { return subtract(0, a); }
  static word abs(word a) { return distance(a, 0); }
  static word add_saturated(word a, word b) {
    return each(a, b, [](int x, int y) { return clamp(x + y); });
  }
  static word subtract_saturated(word a, word b) {
    return each(a, b, [](int x, int y) { return clamp(x - y); });
  }
  static word negate_saturated(word a) { return negate(a) - equal(a, highest); }
  static word abs_saturated(word a) { return abs(a) - equal(a, highest); }
  static word average_down(word a, word b) {
    return each(a, b, [](int x, int y) { return (x + y) >> 1; });
  }

  // Halves are rounded away from zero.
  static word average(word a, word b) {
    return each(a, b, [](int x, int y) { return (x + y + (x + y >= 0)) >> 1; });
  }

  static word distance(word a, word b) {
    CUPORT_ON_NVIDIA(
        if constexpr (std::is_same_v<Lane, uint8_t>) return nvidia::byte_distances(a, b, 0));
    return each(a, b, [](int x, int y) { return x < y ? y - x : x - y; });
  }

  static unsigned distance_sum(word a, word b) {
    CUPORT_ON_NVIDIA(
        if constexpr (std::is_same_v<Lane, uint8_t>) return nvidia::byte_distance_sum(a, b, 0));
    unsigned sum = 0, distances = distance(a, b);
    for (int shift = 0; shift < 32; shift += width)
      sum += distances >> shift & ones;
    return sum;
  }

  // A lane is 1 where the comparison holds; in the mask_ forms it is all ones.
  static word not_equal(word a, word b) {
    return (((((a ^ b) & ~highest) + ~highest) | (a ^ b)) & highest) >> (width - 1);
  }
  static word equal(word a, word b) { return not_equal(a, b) ^ lowest; }
  static word less(word a, word b) {
    return each(a, b, [](wide x, wide y) { return x < y; });
  }
  static word greater(word a, word b) { return less(b, a); }
  static word less_equal(word a, word b) { return less(b, a) ^ lowest; }
  static word greater_equal(word a, word b) { return less(a, b) ^ lowest; }
  static word mask_not_equal(word a, word b) { return not_equal(a, b) * ones; }
  static word mask_equal(word a, word b) { return equal(a, b) * ones; }
  static word mask_less(word a, word b) { return less(a, b) * ones; }
  static word mask_greater(word a, word b) { return greater(a, b) * ones; }
  static word mask_less_equal(word a, word b) { return less_equal(a, b) * ones; }
  static word mask_greater_equal(word a, word b) { return greater_equal(a, b) * ones; }

  static word min(word a, word b) {
    return each(a, b, [](wide x, wide y) { return y < x ? y : x; });
  }
  static word max(word a, word b) {
    return each(a, b, [](wide x, wide y) { return x < y ? y : x; });
  }
  static word min3(word a, word b, word c) { return min(min(a, b), c); }
  static word max3(word a, word b, word c) { return max(max(a, b), c); }
  static word add_min(word a, word b, word c) {
    return min(width == 32 ? unsigned(a) + b : add(a, b), c);
  }
  static word add_max(word a, word b, word c) {
    return max(width == 32 ? unsigned(a) + b : add(a, b), c);
  }
  static word min_relu(word a, word b) { return max(min(a, b), 0); }
  static word max_relu(word a, word b) { return max(max(a, b), 0); }
  static word min3_relu(word a, word b, word c) { return max(min3(a, b, c), 0); }
  static word max3_relu(word a, word b, word c) { return max(max3(a, b, c), 0); }
  static word add_min_relu(word a, word b, word c) { return max(add_min(a, b, c), 0); }
  static word add_max_relu(word a, word b, word c) { return max(add_max(a, b, c), 0); }

  // These also tell, for each lane from the highest down, whether `a` was chosen.
  template <class... Flag> static word choose_min(word a, word b, Flag*... chosen) {
    int index = sizeof...(Flag);
    ((index--, *chosen = lane(a, index) <= lane(b, index)), ...);
    return min(a, b);
  }

  template <class... Flag> static word choose_max(word a, word b, Flag*... chosen) {
    int index = sizeof...(Flag);
    ((index--, *chosen = lane(a, index) >= lane(b, index)), ...);
    return max(a, b);
  }
};

using s8x4 = packed<int8_t>;
using u8x4 = packed<uint8_t>;
using s16x2 = packed<int16_t>;
using u16x2 = packed<uint16_t>;
using s32x1 = packed<int32_t>;
using u32x1 = packed<uint32_t>;

template <class Word> using byte_of = std::conditional_t<std::is_signed_v<Word>, int8_t, uint8_t>;
template <class Word>
using short_of = std::conditional_t<std::is_signed_v<Word>, int16_t, uint16_t>;

// Adds the products of a's lanes with b's, from b's lane `first` on.
template <class A, class B>
unsigned dot_lanes(unsigned a, unsigned b, unsigned sum, int first = 0) {
  CUPORT_ON_NVIDIA_FROM(610, if constexpr (std::is_same_v<A, B>) return std::is_signed_v<A>
                                 ? nvidia::dot4_signed(a, b, sum)
                                 : nvidia::dot4_unsigned(a, b, sum));
  for (int i = 0; i < int(4 / sizeof(A)); i++)
    sum += packed<A>::lane(a, i) * packed<B>::lane(b, first + i);
  return sum;
}

#define CUPORT_DOT(name, width, Signed, Unsigned, first)                                           \
  inline int name(int a, int b, int sum) {                                                         \
    return dot_lanes<int##width##_t, int8_t>(a, b, sum, first);                                    \
  }                                                                                                \
  inline unsigned name(unsigned a, unsigned b, unsigned sum) {                                     \
    return dot_lanes<uint##width##_t, uint8_t>(a, b, sum, first);                                  \
  }                                                                                                \
  inline int name(Signed a, char4 b, int sum) {                                                    \
    return name(std::bit_cast<int>(a), std::bit_cast<int>(b), sum);                                \
  }                                                                                                \
  inline unsigned name(Unsigned a, uchar4 b, unsigned sum) {                                       \
    return name(std::bit_cast<unsigned>(a), std::bit_cast<unsigned>(b), sum);                      \
  }
CUPORT_DOT(dot4, 8, char4, uchar4, 0)
CUPORT_DOT(dot2_low, 16, short2, ushort2, 0)
CUPORT_DOT(dot2_high, 16, short2, ushort2, 2)
#undef CUPORT_DOT

} // namespace cuport
