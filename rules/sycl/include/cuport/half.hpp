// half and bfloat16 with their operators, conversions and atomics.
#pragma once

#include <cuport/atomic.hpp>
#include <cuport/convert.hpp>
#include <cuport/numbers/half_operators.hpp>

#define CUPORT_HALF_TYPES 1

namespace cuport {

namespace narrow_math {

template <class T, rounding Mode, class From> constexpr T round_to(From x) {
  if constexpr (Mode == to_nearest)
    return x;
  return narrow_floats::raw<typename T::format>{T::format::template encode<Mode>(x)};
}

template <class F> pair<F> round_both(float low, float high) {
  CUPORT_ON_NVIDIA_FROM(800, return sycl::bit_cast<pair<F>>(nvidia::narrow(F(), low, high)));
  return {low, high};
}

} // namespace narrow_math

// Those under their usual names are templates so that a program's own overload wins over them.
#define CUPORT_WITH_INTEGER(T, name, Integer)                                                      \
  template <rounding Mode> Integer T##_to_##name(T x) { return convert<Integer, Mode>(float(x)); } \
  template <rounding Mode> T name##_to_##T(Integer x) { return narrow_math::round_to<T, Mode>(x); }
#define CUPORT_CONVERSIONS(T, Pair)                                                                \
  CUPORT_WITH_INTEGER(T, char, signed char)                                                        \
  CUPORT_WITH_INTEGER(T, uchar, unsigned char)                                                     \
  CUPORT_WITH_INTEGER(T, short, short)                                                             \
  CUPORT_WITH_INTEGER(T, ushort, unsigned short)                                                   \
  CUPORT_WITH_INTEGER(T, int, int)                                                                 \
  CUPORT_WITH_INTEGER(T, uint, unsigned)                                                           \
  CUPORT_WITH_INTEGER(T, longlong, long long)                                                      \
  CUPORT_WITH_INTEGER(T, ulonglong, unsigned long long)                                            \
  template <rounding Mode = to_nearest> constexpr T float_to_##T(float x) {                        \
    return narrow_math::round_to<T, Mode>(x);                                                      \
  }                                                                                                \
  constexpr T double_to_##T(double x) { return x; }                                                \
  inline float T##_to_float(T x) { return x; }                                                     \
  inline short T##_as_short(T x) { return sycl::bit_cast<short>(x); }                              \
  inline unsigned short T##_as_ushort(T x) { return sycl::bit_cast<unsigned short>(x); }           \
  constexpr T ushort_as_##T(unsigned short bits) { return T##_raw{bits}; }                         \
  template <int = 0> constexpr Pair make_##Pair(T low, T high) { return {low, high}; }             \
  inline Pair T##_to_##Pair(T x) { return {x, x}; }                                                \
  inline Pair float_to_##Pair(float x) { return T##_to_##Pair(x); }                                \
  inline Pair floats_to_##Pair(float low, float high) {                                            \
    return narrow_math::round_both<T::format>(low, high);                                          \
  }                                                                                                \
  inline Pair float2_to_##Pair(float2 v) { return floats_to_##Pair(v.x, v.y); }                    \
  inline float2 Pair##_to_float2(Pair v) { return {v.x, v.y}; }                                    \
  inline T low_half(Pair v) { return v.x; }                                                        \
  inline T high_half(Pair v) { return v.y; }                                                       \
  inline float low_float(Pair v) { return v.x; }                                                   \
  inline float high_float(Pair v) { return v.y; }                                                  \
  inline Pair low_twice(Pair v) { return {v.x, v.x}; }                                             \
  inline Pair high_twice(Pair v) { return {v.y, v.y}; }                                            \
  inline Pair low_halves(Pair a, Pair b) { return {a.x, b.x}; }                                    \
  inline Pair high_halves(Pair a, Pair b) { return {a.y, b.y}; }                                   \
  inline Pair swap_halves(Pair v) { return {v.y, v.x}; }

CUPORT_CONVERSIONS(half, half2)
CUPORT_CONVERSIONS(bfloat16, bfloat16x2)

#undef CUPORT_CONVERSIONS
#undef CUPORT_WITH_INTEGER

// SYCL has no atomics of 16 bits, so this works on the word around the value.
template <sycl::memory_scope Scope = sycl::memory_scope::device, narrow_math::narrow T>
T atomic_add(T* address, std::type_identity_t<T> value) {
  using bits = decltype(narrow_math::bits_of(value));
  CUPORT_ON_NVIDIA(if constexpr (nvidia::has<typename T::format>(700, 900) &&
                                 Scope != sycl::memory_scope::system) return sycl::
                       bit_cast<T>(nvidia::atomic_add(typename T::format(), address,
                                                      narrow_math::bits_of(value))));
  unsigned offset = reinterpret_cast<size_t>(address) % 4, shift = 8 * offset;
  auto next = [=](unsigned word) {
    bits old = word >> shift;
    return word ^ unsigned(old ^ narrow_math::bits_of(sycl::bit_cast<T>(old) + value)) << shift;
  };
  auto word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(address) - offset);
  return sycl::bit_cast<T>(bits(backend::atomic_update<Scope>(word, next) >> shift));
}

template <class T> struct narrow_limits {
  using raw = narrow_floats::raw<typename T::format>;
  static constexpr T zero() { return raw{0}; }
  static constexpr T negative_zero() { return raw{T::format::sign}; }
  static constexpr T one() { return 1; }
  static constexpr T smallest() { return raw{1}; }
  static constexpr T largest() { return raw{T::format::infinity - 1}; }
  static constexpr T infinity() { return raw{T::format::infinity}; }
  static constexpr T nan() { return raw{T::format::nan}; }
};

} // namespace cuport
