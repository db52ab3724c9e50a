// Math functions that device code cannot take from <math.h>, and the fast approximations.
// Those under their usual names are templates, so that a program's own overload wins over them.
#pragma once

#include <cuport/backend/nvidia/math.hpp>
#include <cuport/convert.hpp>

namespace cuport {

template <int = 0> float rsqrtf(float x) { return sycl::rsqrt(x); }
template <int = 0> float exp10f(float x) { return sycl::exp10(x); }
template <int = 0> float sinpif(float x) { return sycl::sinpi(x); }
template <int = 0> float cospif(float x) { return sycl::cospi(x); }
template <int = 0> float nanf(const char*) { return NAN; }
template <int = 0> double nan(const char*) { return NAN; }

template <class T> void sincos(std::type_identity_t<T> x, T* sine, T* cosine) {
  CUPORT_ON_NVIDIA(return nvidia::sincos(x, sine, cosine));
  *sine = std::sin(x);
  *cosine = std::cos(x);
}

template <class T> void sincospi(std::type_identity_t<T> x, T* sine, T* cosine) {
  CUPORT_ON_NVIDIA(return nvidia::sincospi(x, sine, cosine));
  *sine = sycl::sinpi(x);
  *cosine = sycl::cospi(x);
}

// These saturate.
#define CUPORT_TO_INTEGER(Result, name, nearest)                                                   \
  template <class T> Result name(T x) { return convert<long long, toward_zero>(std::nearest(x)); } \
  template <int = 0> Result name##f(float x) { return name(x); }
CUPORT_TO_INTEGER(long, lrint, rint)
CUPORT_TO_INTEGER(long, lround, round)
CUPORT_TO_INTEGER(long long, llrint, rint)
CUPORT_TO_INTEGER(long long, llround, round)
#undef CUPORT_TO_INTEGER

template <int = 0> float remquof(float x, float y, int* quotient) {
  CUPORT_ON_NVIDIA(return nvidia::remquo(x, y, quotient));
  return ::remquof(x, y, quotient);
}

// Clamps to [0, 1]. A NaN gives 0.
template <int = 0> float saturate(float x) {
  CUPORT_ON_NVIDIA(return nvidia::saturate(x));
  return x > 0 ? (x < 1 ? x : 1) : 0;
}

#define CUPORT_FAST(name, precise)                                                                 \
  inline float fast_##name(float x) {                                                              \
    if constexpr (backend::use_native_math)                                                        \
      return sycl::native::name(x);                                                                \
    return precise(x);                                                                             \
  }
CUPORT_FAST(sin, ::sinf)
CUPORT_FAST(cos, ::cosf)
CUPORT_FAST(tan, ::tanf)
CUPORT_FAST(exp, ::expf)
CUPORT_FAST(exp2, ::exp2f)
CUPORT_FAST(exp10, sycl::exp10)
CUPORT_FAST(log, ::logf)
CUPORT_FAST(log2, ::log2f)
CUPORT_FAST(log10, ::log10f)
CUPORT_FAST(sqrt, ::sqrtf)
#undef CUPORT_FAST

inline float fast_divide(float x, float y) {
  if constexpr (backend::use_native_math)
    return sycl::native::divide(x, y);
  return sycl::fabs(y) > 0x1p126f ? x * sycl::copysign(0.f, y) : x / y; // as on NVIDIA
}

// A negative base gives a NaN, whatever the exponent.
inline float fast_pow(float x, float y) { return fast_exp2(y * fast_log2(x)); }

inline float fast_tanh(float x) {
  CUPORT_ON_NVIDIA_FROM(750, return nvidia::tanh(x));
  return ::tanhf(x);
}

inline void fast_sincos(float x, float* sine, float* cosine) {
  *sine = fast_sin(x);
  *cosine = fast_cos(x);
}

template <int = 0> float fdividef(float x, float y) {
#ifdef CUPORT_FAST_MATH
  return fast_divide(x, y);
#else
  return x / y;
#endif
}

} // namespace cuport
