// The math functions that AdaptiveCpp's kernels lack on the CPU, or get wrong. It leaves the C
// library's `long double` forms alone, and those give the same results.
#pragma once

#include <sycl/sycl.hpp>

#include <bit>
#include <math.h>

// These overloads win over the C library's. `x` is the first parameter.
#define CUPORT_WIDE(Result, name, parameters, ...)                                                 \
  inline Result name parameters __attribute__((enable_if(true, ""))) { return __VA_ARGS__; }
#define CUPORT_WIDE_FOR(T, suffix)                                                                 \
  CUPORT_WIDE(int, ilogb##suffix, (T x), ::ilogbl(x))                                              \
  CUPORT_WIDE(long, lrint##suffix, (T x), ::lrintl(x))                                             \
  CUPORT_WIDE(long, lround##suffix, (T x), ::lroundl(x))                                           \
  CUPORT_WIDE(long long, llrint##suffix, (T x), ::llrintl(x))                                      \
  CUPORT_WIDE(long long, llround##suffix, (T x), ::llroundl(x))                                    \
  CUPORT_WIDE(T, nearbyint##suffix, (T x), ::nearbyintl(x))                                        \
  CUPORT_WIDE(T, frexp##suffix, (T x, int* exponent), ::frexpl(x, exponent))                       \
  CUPORT_WIDE(T, ldexp##suffix, (T x, int exponent), ::ldexpl(x, exponent))                        \
  CUPORT_WIDE(T, scalbn##suffix, (T x, int exponent), ::scalbnl(x, exponent))                      \
  CUPORT_WIDE(T, remquo##suffix, (T x, T y, int* quotient), ::remquol(x, y, quotient))
CUPORT_WIDE_FOR(float, f)
CUPORT_WIDE_FOR(float, )
CUPORT_WIDE_FOR(double, )
#undef CUPORT_WIDE_FOR
#undef CUPORT_WIDE

namespace std {
using ::frexp, ::ilogb, ::ldexp, ::llrint, ::llround, ::lrint, ::lround, ::nearbyint, ::remquo,
    ::scalbn;
}

namespace sycl {

template <std::floating_point T> T lgamma(T x) { return ::lgammal(x); }

template <std::floating_point T> T sinpi(T x) {
  long double turn = ::remainderl(x, 2),
              near = ::fabsl(turn) > 0.5 ? ::copysignl(1, turn) - turn : turn;
  return near == 0 ? ::copysignl(0, x) : ::sinl(M_PIl * near);
}

template <std::floating_point T> T cospi(T x) {
  return ::sinl(M_PIl * (0.5 - ::fabsl(::remainderl(x, 2))));
}

template <std::integral T> T ctz(T x) { return std::countr_zero(std::make_unsigned_t<T>(x)); }

template <std::integral T> T mul_hi(T x, T y) {
  using wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  return wide(x) * y >> 8 * sizeof(T);
}

} // namespace sycl
