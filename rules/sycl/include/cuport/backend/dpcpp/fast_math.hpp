// The functions that --use_fast_math approximates, for which DPC++ has no flag. On NVIDIA and AMD
// these overloads win over the exact ones. A project that names none of them lacks this file.
#pragma once

#define CUPORT_WINNER(name, value, ...)                                                            \
  inline float name(__VA_ARGS__) __attribute__((enable_if(true, ""))) { return value; }

#define CUPORT_ROUGH(name, ...)                                                                    \
  CUPORT_WINNER(name, __VA_ARGS__)                                                                 \
  CUPORT_WINNER(name##f, __VA_ARGS__)                                                              \
  namespace std {                                                                                  \
  using ::name, ::name##f;                                                                         \
  }                                                                                                \
  namespace sycl {                                                                                 \
  CUPORT_WINNER(name, __VA_ARGS__)                                                                 \
  }
#define CUPORT_NATIVE(name) CUPORT_ROUGH(name, sycl::native::name(x), float x)

CUPORT_NATIVE(sin)
CUPORT_NATIVE(cos)
CUPORT_NATIVE(tan)
CUPORT_NATIVE(exp)
CUPORT_NATIVE(log)
CUPORT_NATIVE(log2)
CUPORT_NATIVE(log10)
CUPORT_ROUGH(pow, sycl::native::exp2(y * sycl::native::log2(x)), float x, float y)

namespace sycl {
CUPORT_WINNER(exp10, native::exp10(x), float x)
}

#if __SYCL_CUDA_ARCH__ >= 750
inline float cuport_rough_tanh(float x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}
CUPORT_ROUGH(tanh, cuport_rough_tanh(x), float x)
#endif

#undef CUPORT_NATIVE
#undef CUPORT_ROUGH
#undef CUPORT_WINNER
