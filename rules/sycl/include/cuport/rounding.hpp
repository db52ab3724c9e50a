// Arithmetic that is rounded once, in a given direction, and never fused with its neighbours.
#pragma once

#include <cuport/backend/nvidia/rounding.hpp>
#include <cuport/exponent.hpp>

// Each operation finds the nearest result and the sign of its error, and steps from there.
namespace cuport::rounded {

template <rounding Mode, class T> T step(T nearest, T error) {
  if (Mode == to_nearest || !(error < 0 || error > 0))
    return nearest;
  auto bits = std::bit_cast<typename format_of<T>::bits>(nearest);
  bool negative = bits & format_of<T>::sign;
  bool exact_is_larger = (error < 0) == negative;
  if (exact_is_larger == rounds_away(Mode, negative))
    bits += exact_is_larger ? 1 : -1;
  return std::bit_cast<T>(bits);
}

// Below `tiny` an error could underflow, so it is computed `boost` times as large.
template <class T> inline constexpr T boost = sizeof(T) == 4 ? 0x1p50 : 0x1p108;
template <class T> inline constexpr T tiny = std::numeric_limits<T>::min() * boost<T>;

template <class T> T sum_error(T a, T b, T sum) {
  CUPORT_EXACT_FP
  // Compared as bits: the CPU device miscompiles a float comparison of an id with a constant here.
  using bits = typename format_of<T>::bits;
  bool in_order = bits(std::bit_cast<bits>(a) << 1) >= bits(std::bit_cast<bits>(b) << 1);
  T larger = in_order ? a : b, smaller = in_order ? b : a;
  return smaller - (sum - larger);
}

template <rounding Mode, class T> T add(T a, T b) {
  CUPORT_EXACT_FP
  CUPORT_ON_NVIDIA(return nvidia::add<Mode>(a, b));
  T sum = a + b;
  if (Mode == downward && sum == 0)
    return std::copysign(T(0), T(std::signbit(a) || std::signbit(b) ? -1 : 1));
  return step<Mode>(sum, sum_error(a, b, sum));
}

template <rounding Mode, class T> T multiply(T a, T b) {
  CUPORT_EXACT_FP
  CUPORT_ON_NVIDIA(return nvidia::mul<Mode>(a, b));
  T product = a * b, scale = std::fabs(product) < tiny<T> ? boost<T> : 1;
  if (product == 0)
    return a == 0 || b == 0 ? product : step<Mode>(product, std::copysign(T(1), product));
  if (std::fabs(a) > std::fabs(b))
    std::swap(a, b);
  return step<Mode>(product, std::fma(a * scale, b, -product * scale));
}

template <rounding Mode, class T> T divide(T a, T b) {
  CUPORT_EXACT_FP
  CUPORT_ON_NVIDIA(return nvidia::div<Mode>(a, b));
  T quotient = a / b, scale = std::fabs(a) < tiny<T> ? boost<T> : 1;
  T rest = std::fma(-quotient * scale, b, a * scale);
  return step<Mode>(quotient, b < 0 ? -rest : rest);
}

template <rounding Mode, class T> T reciprocal(T a) {
  CUPORT_ON_NVIDIA(return nvidia::rcp<Mode>(a));
  return divide<Mode>(T(1), a);
}

template <rounding Mode, class T> T sqrt(T a) {
  CUPORT_EXACT_FP
  CUPORT_ON_NVIDIA(return nvidia::sqrt<Mode>(a));
  T root = std::sqrt(a), scale = a < tiny<T> ? boost<T> : 1;
  return step<Mode>(root, std::fma(-root * scale, root * scale, a * scale * scale));
}

// The error of a fused multiply-add, after Boldo and Muller.
template <class T> T fma_error(T a, T b, T c, T result) {
  CUPORT_EXACT_FP
  T high = a * b, low = std::fma(a, b, -high);
  T inner = c + low, outer = high + inner;
  return ((outer - result) + sum_error(high, inner, outer)) + sum_error(c, low, inner);
}

template <rounding Mode, class T> T fma(T a, T b, T c) {
  CUPORT_EXACT_FP
  CUPORT_ON_NVIDIA(return nvidia::fma<Mode>(a, b, c));
  T result = std::fma(a, b, c);
  if (Mode == to_nearest || !std::isfinite(a) || !std::isfinite(b) || !std::isfinite(c))
    return result;
  if (a == 0 || b == 0)
    return add<Mode>(a * b, c);
  if (c == 0)
    return multiply<Mode>(a, b);
  if (std::isinf(result))
    return step<Mode>(result, -result);
  // With the product scaled to about 1 nothing overflows, and of a term that is far smaller than
  // the other only the sign matters.
  int a_exponent = exponent_of(a), b_exponent = exponent_of(b), shift = -a_exponent - b_exponent;
  constexpr int far = 2 * std::numeric_limits<T>::digits + 4;
  if (exponent_of(c) + shift > far)
    return step<Mode>(result, T((a < 0) == (b < 0) ? 1 : -1));
  T addend =
      exponent_of(c) + shift < -far ? std::copysign(scaled_by(T(1), -far), c) : scaled_by(c, shift);
  a = scaled_by(a, -a_exponent), b = scaled_by(b, -b_exponent);
  T scaled = std::fma(a, b, addend), gap = scaled - scaled_by(result, shift);
  if (Mode == downward && scaled == 0)
    return std::copysign(T(0), T(-1));
  return step<Mode>(result, gap != 0 ? gap : fma_error(a, b, addend, scaled));
}

} // namespace cuport::rounded

namespace cuport {

#define CUPORT_ARITHMETIC(T)                                                                       \
  template <rounding Mode> T T##_add(T a, T b) { return rounded::add<Mode>(a, b); }                \
  template <rounding Mode> T T##_subtract(T a, T b) { return rounded::add<Mode>(a, -b); }          \
  template <rounding Mode> T T##_multiply(T a, T b) { return rounded::multiply<Mode>(a, b); }      \
  template <rounding Mode> T T##_divide(T a, T b) { return rounded::divide<Mode>(a, b); }          \
  template <rounding Mode> T T##_reciprocal(T a) { return rounded::reciprocal<Mode>(a); }          \
  template <rounding Mode> T T##_sqrt(T a) { return rounded::sqrt<Mode>(a); }                      \
  template <rounding Mode> T T##_fma(T a, T b, T c) { return rounded::fma<Mode>(a, b, c); }
CUPORT_ARITHMETIC(float)
CUPORT_ARITHMETIC(double)
#undef CUPORT_ARITHMETIC

template <int = 0> float nearest_rsqrt(float x) {
  CUPORT_ON_NVIDIA(return nvidia::nearest_rsqrt(x));
  return float(1 / std::sqrt(double(x)));
}

} // namespace cuport
