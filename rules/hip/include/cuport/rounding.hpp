// Arithmetic that rounds in a fixed direction and is never fused with its neighbours.
//
// Each function rounds to nearest, finds on which side the exact result lies, and steps if it must.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>
#include <limits>

namespace cuport {

enum class rounding { rn, rz, ru, rd };

namespace detail {

// `rest` has the sign of the exact result less `nearest`, or is NaN where that is exact.
template <rounding Mode, class T, class Rest> __host__ __device__ T direct(T nearest, Rest rest) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  if (rest > 0 && (Mode == rounding::ru || (Mode == rounding::rz && nearest < 0)))
    return std::nextafter(nearest, infinity);
  if (rest < 0 && (Mode == rounding::rd || (Mode == rounding::rz && nearest > 0)))
    return std::nextafter(nearest, -infinity);
  return nearest;
}

template <class T> __host__ __device__ T rest_of_sum(T a, T b, T sum) {
  return std::fabs(a) >= std::fabs(b) ? b - (sum - a) : a - (sum - b);
}

template <rounding Mode, class T> __host__ __device__ T add(T a, T b) {
#pragma clang fp contract(off)
  // Only when rounding down is x - x negative.
  if (Mode == rounding::rd && a + b == 0)
    return std::signbit(a) || std::signbit(b) ? -T(0) : T(0);
  return direct<Mode>(a + b, rest_of_sum(a, b, a + b));
}

// The rests below are taken near 1, where they cannot underflow.
template <rounding Mode, class T> __host__ __device__ T multiply(T a, T b) {
#pragma clang fp contract(off)
  int i = 0, j = 0;
  T product = a * b, x = std::frexp(a, &i), y = std::frexp(b, &j);
  return direct<Mode>(product, std::fma(x, y, -std::ldexp(product, -i - j)));
}

template <rounding Mode, class T> __host__ __device__ T divide(T a, T b) {
  int i = 0, j = 0;
  T quotient = a / b, x = std::frexp(a, &i), y = std::frexp(b, &j);
  return direct<Mode>(quotient, y * std::fma(-std::ldexp(quotient, j - i), y, x));
}

template <rounding Mode, class T> __host__ __device__ T root(T a) {
  int i = 0;
  // The device's float root is not always the nearest.
  T root = T(std::sqrt(double(a))), x = std::frexp(root, &i);
  return direct<Mode>(root, std::fma(-x, x, std::ldexp(a, -2 * i)));
}

template <rounding Mode> __host__ __device__ float narrow(double x) {
  float nearest = float(x);
  return direct<Mode>(nearest, x - nearest);
}

template <rounding Mode> __host__ __device__ float fuse(float a, float b, float c) {
  if (Mode == rounding::rn)
    return std::fma(a, b, c);
  // The product is exact, and rounding twice in one direction is rounding once.
  return narrow<Mode>(add<Mode>(double(a) * b, double(c)));
}

template <rounding Mode, class T, class Integer> __host__ __device__ T from_integer(Integer x) {
  T nearest = T(x);
  // The largest integers round to one past their type's range.
  if (nearest >= T(2) * T(std::numeric_limits<Integer>::max() / 2 + 1))
    return direct<Mode>(nearest, -1);
  return direct<Mode>(nearest, int(x > Integer(nearest)) - int(x < Integer(nearest)));
}

} // namespace detail

#define CUPORT_DEFINE(result, name, parameters, ...)                                               \
  __host__ __device__ inline result name parameters { return detail::__VA_ARGS__; }
#define CUPORT_DEFINE_MODE(mode)                                                                   \
  CUPORT_DEFINE(float, fadd_##mode, (float a, float b), add<rounding::mode>(a, b))                 \
  CUPORT_DEFINE(float, fsub_##mode, (float a, float b), add<rounding::mode>(a, -b))                \
  CUPORT_DEFINE(float, fmul_##mode, (float a, float b), multiply<rounding::mode>(a, b))            \
  CUPORT_DEFINE(float, fdiv_##mode, (float a, float b), divide<rounding::mode>(a, b))              \
  CUPORT_DEFINE(float, frcp_##mode, (float a), divide<rounding::mode>(1.0f, a))                    \
  CUPORT_DEFINE(float, fsqrt_##mode, (float a), root<rounding::mode>(a))                           \
  CUPORT_DEFINE(float, fmaf_##mode, (float a, float b, float c), fuse<rounding::mode>(a, b, c))    \
  CUPORT_DEFINE(double, dadd_##mode, (double a, double b), add<rounding::mode>(a, b))              \
  CUPORT_DEFINE(double, dsub_##mode, (double a, double b), add<rounding::mode>(a, -b))             \
  CUPORT_DEFINE(double, dmul_##mode, (double a, double b), multiply<rounding::mode>(a, b))         \
  CUPORT_DEFINE(double, ddiv_##mode, (double a, double b), divide<rounding::mode>(a, b))           \
  CUPORT_DEFINE(double, drcp_##mode, (double a), divide<rounding::mode>(1.0, a))                   \
  CUPORT_DEFINE(double, dsqrt_##mode, (double a), root<rounding::mode>(a))                         \
  CUPORT_DEFINE(float, double2float_##mode, (double a), narrow<rounding::mode>(a))                 \
  CUPORT_DEFINE(float, int2float_##mode, (int a), narrow<rounding::mode>(a))                       \
  CUPORT_DEFINE(float, uint2float_##mode, (unsigned a), narrow<rounding::mode>(a))                 \
  CUPORT_DEFINE(float, ll2float_##mode, (long long a), from_integer<rounding::mode, float>(a))     \
  CUPORT_DEFINE(double, ll2double_##mode, (long long a), from_integer<rounding::mode, double>(a))  \
  CUPORT_DEFINE(float, ull2float_##mode, (unsigned long long a),                                   \
                from_integer<rounding::mode, float>(a))                                            \
  CUPORT_DEFINE(double, ull2double_##mode, (unsigned long long a),                                 \
                from_integer<rounding::mode, double>(a))
CUPORT_DEFINE_MODE(rn)
CUPORT_DEFINE_MODE(rz)
CUPORT_DEFINE_MODE(ru)
CUPORT_DEFINE_MODE(rd)
#undef CUPORT_DEFINE_MODE
#undef CUPORT_DEFINE

} // namespace cuport
