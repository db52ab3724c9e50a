// The vendors' fast and combined math functions.
#pragma once

#include <cuport/backend/nvidia/select.hpp>

namespace cuport::backend {

// SPIR-V also runs on CPUs, whose sycl::native functions promise no accuracy at all.
#if defined(__NVPTX__) || defined(__AMDGCN__) || (defined(__SPIR__) && defined(CUPORT_FAST_MATH))
inline constexpr bool use_native_math = true;
#else
inline constexpr bool use_native_math = false;
#endif

} // namespace cuport::backend

#ifdef __NVPTX__
extern "C" {
SYCL_EXTERNAL void __nv_sincosf(float, float*, float*);
SYCL_EXTERNAL void __nv_sincos(double, double*, double*);
SYCL_EXTERNAL void __nv_sincospif(float, float*, float*);
SYCL_EXTERNAL void __nv_sincospi(double, double*, double*);
SYCL_EXTERNAL float __nv_remquof(float, float, int*);
}

namespace cuport::nvidia {

inline float remquo(float x, float y, int* quotient) { return __nv_remquof(x, y, quotient); }
#ifdef CUPORT_FAST_MATH
inline void sincos(float x, float* s, float* c) { *s = sycl::sin(x), *c = sycl::cos(x); }
#else
inline void sincos(float x, float* s, float* c) { __nv_sincosf(x, s, c); }
#endif
inline void sincos(double x, double* s, double* c) { __nv_sincos(x, s, c); }
inline void sincospi(float x, float* s, float* c) { __nv_sincospif(x, s, c); }
inline void sincospi(double x, double* s, double* c) { __nv_sincospi(x, s, c); }
inline float saturate(float x) { return __nvvm_saturate_f(x); }

#define CUPORT_APPROXIMATE(name, instruction)                                                      \
  inline float name(float x) {                                                                     \
    asm(instruction " %0, %0;" : "+f"(x));                                                         \
    return x;                                                                                      \
  }
CUPORT_APPROXIMATE(tanh, "tanh.approx.f32")
CUPORT_APPROXIMATE(exp2_flushed, "ex2.approx.ftz.f32")
CUPORT_APPROXIMATE(log2_flushed, "lg2.approx.ftz.f32")
CUPORT_APPROXIMATE(reciprocal_flushed, "rcp.approx.ftz.f32")
CUPORT_APPROXIMATE(sqrt_flushed, "sqrt.approx.ftz.f32")
CUPORT_APPROXIMATE(rsqrt_flushed, "rsqrt.approx.ftz.f32")
#undef CUPORT_APPROXIMATE

inline double rough_reciprocal(double x) {
  asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
  return x;
}
inline double rough_rsqrt(double x) {
  asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
  return x;
}

} // namespace cuport::nvidia
#endif
