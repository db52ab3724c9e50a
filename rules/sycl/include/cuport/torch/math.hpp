// The functions that PyTorch overloads for float and double in kernels.
#pragma once

#include <cuport/base.hpp>

namespace cuport::torch::math {

#define CUPORT_FOR(T)                                                                              \
  inline T abs(T x) { return sycl::fabs(x); }                                                      \
  inline T ceil(T x) { return sycl::ceil(x); }                                                     \
  inline T floor(T x) { return sycl::floor(x); }                                                   \
  inline T exp(T x) { return sycl::exp(x); }                                                       \
  inline T log(T x) { return sycl::log(x); }                                                       \
  inline T log1p(T x) { return sycl::log1p(x); }                                                   \
  inline T sqrt(T x) { return sycl::sqrt(x); }                                                     \
  inline T rsqrt(T x) { return sycl::rsqrt(x); }                                                   \
  inline T tan(T x) { return sycl::tan(x); }                                                       \
  inline T tanh(T x) { return sycl::tanh(x); }                                                     \
  inline T normcdf(T x) { return sycl::erfc(x * T(-M_SQRT1_2)) / 2; }                              \
  inline T copysign(T x, T y) { return sycl::copysign(x, y); }                                     \
  inline T max(T x, T y) { return sycl::fmax(x, y); }                                              \
  inline T min(T x, T y) { return sycl::fmin(x, y); }                                              \
  inline T pow(T x, T y) { return sycl::pow(x, y); }                                               \
  inline void sincos(T x, T* sine, T* cosine) { *sine = sycl::sin(x), *cosine = sycl::cos(x); }
CUPORT_FOR(float)
CUPORT_FOR(double)
#undef CUPORT_FOR

} // namespace cuport::torch::math
