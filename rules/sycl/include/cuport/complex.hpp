// Complex numbers as two-component vectors: x is the real part and y the imaginary one.
#pragma once

#include <cuport/vector_types.hpp>

namespace cuport {

using complex_float = float2;
using complex_double = double2;

#define CUPORT_COMPLEX(T, C)                                                                       \
  constexpr C make_##C(T real, T imaginary) { return {real, imaginary}; }                          \
  constexpr T complex_real(C a) { return a.x; }                                                    \
  constexpr T complex_imag(C a) { return a.y; }                                                    \
  constexpr C complex_conj(C a) { return {a.x, -a.y}; }                                            \
  constexpr C complex_add(C a, C b) { return {a.x + b.x, a.y + b.y}; }                             \
  constexpr C complex_subtract(C a, C b) { return {a.x - b.x, a.y - b.y}; }                        \
  constexpr C complex_multiply(C a, C b) {                                                         \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                         \
  }                                                                                                \
  constexpr C complex_fma(C a, C b, C c) {                                                         \
    return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x};                             \
  }                                                                                                \
  inline T complex_abs(C a) { return std::hypot(a.x, a.y); }                                       \
  /* Both are scaled first, so that the divisor's square stays in range. */                        \
  inline C complex_divide(C a, C b) {                                                              \
    T scale = 1 / (std::fabs(b.x) + std::fabs(b.y));                                               \
    C divisor{b.x * scale, b.y * scale};                                                           \
    C product = complex_multiply(C{a.x * scale, a.y * scale}, complex_conj(divisor));              \
    T inverse = 1 / (divisor.x * divisor.x + divisor.y * divisor.y);                               \
    return {product.x * inverse, product.y * inverse};                                             \
  }

CUPORT_COMPLEX(float, complex_float)
CUPORT_COMPLEX(double, complex_double)

#undef CUPORT_COMPLEX

constexpr complex_double complex_widen(complex_float a) { return {a.x, a.y}; }
constexpr complex_float complex_narrow(complex_double a) { return {float(a.x), float(a.y)}; }

} // namespace cuport
