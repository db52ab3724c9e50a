// NVIDIA's instructions that take a rounding direction.
#pragma once

#include <cuport/backend/nvidia/select.hpp>
#include <cuport/numbers/float_format.hpp>

#ifdef __NVPTX__
extern "C" SYCL_EXTERNAL float __nv_frsqrt_rn(float);

namespace cuport::nvidia {

#define CUPORT_ROUNDED(opcode, rest, ...)                                                          \
  if constexpr (Mode == to_nearest)                                                                \
    asm(opcode ".rn" rest : __VA_ARGS__);                                                          \
  else if constexpr (Mode == toward_zero)                                                          \
    asm(opcode ".rz" rest : __VA_ARGS__);                                                          \
  else if constexpr (Mode == upward)                                                               \
    asm(opcode ".rp" rest : __VA_ARGS__);                                                          \
  else                                                                                             \
    asm(opcode ".rm" rest : __VA_ARGS__)

#define CUPORT_UNARY(name, T, type, reg)                                                           \
  template <rounding Mode> T name(T a) {                                                           \
    CUPORT_ROUNDED(#name, type " %0, %1;", "=" reg(a) : reg(a));                                   \
    return a;                                                                                      \
  }
#define CUPORT_BINARY(name, T, type, reg)                                                          \
  template <rounding Mode> T name(T a, T b) {                                                      \
    CUPORT_ROUNDED(#name, type " %0, %1, %2;", "=" reg(a) : reg(a), reg(b));                       \
    return a;                                                                                      \
  }
#define CUPORT_CONVERT(To, From, types, to_reg, from_reg)                                          \
  template <rounding Mode> To convert(std::type_identity<To>, From x) {                            \
    To result;                                                                                     \
    CUPORT_ROUNDED("cvt", types " %0, %1;", "=" to_reg(result) : from_reg(x));                     \
    return result;                                                                                 \
  }
#define CUPORT_WITH_INTEGER(Real, real, real_reg, Integer, integer, integer_reg)                   \
  CUPORT_CONVERT(Real, Integer, real integer, real_reg, integer_reg)                               \
  CUPORT_CONVERT(Integer, Real, "i" integer real, integer_reg, real_reg)
#define CUPORT_REAL(T, type, reg)                                                                  \
  CUPORT_UNARY(sqrt, T, type, reg)                                                                 \
  CUPORT_UNARY(rcp, T, type, reg)                                                                  \
  CUPORT_BINARY(add, T, type, reg)                                                                 \
  CUPORT_BINARY(mul, T, type, reg)                                                                 \
  CUPORT_BINARY(div, T, type, reg)                                                                 \
  template <rounding Mode> T fma(T a, T b, T c) {                                                  \
    CUPORT_ROUNDED("fma", type " %0, %1, %2, %3;", "=" reg(a) : reg(a), reg(b), reg(c));           \
    return a;                                                                                      \
  }                                                                                                \
  CUPORT_WITH_INTEGER(T, type, reg, int, ".s32", "r")                                              \
  CUPORT_WITH_INTEGER(T, type, reg, unsigned, ".u32", "r")                                         \
  CUPORT_WITH_INTEGER(T, type, reg, long long, ".s64", "l")                                        \
  CUPORT_WITH_INTEGER(T, type, reg, unsigned long long, ".u64", "l")

CUPORT_REAL(float, ".f32", "f")
CUPORT_REAL(double, ".f64", "d")
CUPORT_CONVERT(float, double, ".f32.f64", "f", "d")

#undef CUPORT_REAL
#undef CUPORT_WITH_INTEGER
#undef CUPORT_CONVERT
#undef CUPORT_BINARY
#undef CUPORT_UNARY
#undef CUPORT_ROUNDED

inline float nearest_rsqrt(float x) { return __nv_frsqrt_rn(x); }

} // namespace cuport::nvidia
#endif
