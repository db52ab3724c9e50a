// NVIDIA's instructions for 16-bit floats, alone and in pairs. They work on the numbers' bits.
#pragma once

#include <cuport/backend/nvidia/select.hpp>
#include <cuport/numbers/float_format.hpp>

namespace cuport {

using half_format = float_format<uint16_t, 5, 10>;
using bfloat16_format = float_format<uint16_t, 8, 7>;

} // namespace cuport

#ifdef __NVPTX__
namespace cuport::nvidia {

#define CUPORT_BINARY(name, instruction, Format, Bits, reg)                                        \
  inline Bits name(Format, Bits a, Bits b) {                                                       \
    asm(instruction " %0, %1, %2;" : "=" reg(a) : reg(a), reg(b));                                 \
    return a;                                                                                      \
  }
#define CUPORT_ARITHMETIC(Format, Bits, type, reg)                                                 \
  CUPORT_BINARY(add, "add" type, Format, Bits, reg)                                                \
  CUPORT_BINARY(subtract, "sub" type, Format, Bits, reg)                                           \
  CUPORT_BINARY(multiply, "mul" type, Format, Bits, reg)                                           \
  CUPORT_BINARY(add_unfused, "add.rn" type, Format, Bits, reg)                                     \
  CUPORT_BINARY(subtract_unfused, "sub.rn" type, Format, Bits, reg)                                \
  CUPORT_BINARY(multiply_unfused, "mul.rn" type, Format, Bits, reg)                                \
  CUPORT_BINARY(min, "min" type, Format, Bits, reg)                                                \
  CUPORT_BINARY(max, "max" type, Format, Bits, reg)                                                \
  inline Bits fma(Format, Bits a, Bits b, Bits c) {                                                \
    asm("fma.rn" type " %0, %1, %2, %3;" : "=" reg(a) : reg(a), reg(b), reg(c));                   \
    return a;                                                                                      \
  }                                                                                                \
  inline Bits atomic_add(Format, void* address, Bits a) {                                          \
    asm volatile("atom.add.noftz" type " %0, [%1], %2;"                                            \
                 : "=" reg(a)                                                                      \
                 : "l"(address), reg(a)                                                            \
                 : "memory");                                                                      \
    return a;                                                                                      \
  }
#define CUPORT_FORMAT(Format, type)                                                                \
  CUPORT_ARITHMETIC(Format, uint16_t, type, "h")                                                   \
  CUPORT_ARITHMETIC(Format, uint32_t, type "x2", "r")                                              \
  inline uint16_t narrow(Format, float x) {                                                        \
    uint16_t bits;                                                                                 \
    asm("cvt.rn" type ".f32 %0, %1;" : "=h"(bits) : "f"(x));                                       \
    return bits;                                                                                   \
  }                                                                                                \
  inline uint32_t narrow(Format, float low, float high) {                                          \
    uint32_t bits;                                                                                 \
    asm("cvt.rn" type "x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));                    \
    return bits;                                                                                   \
  }

CUPORT_FORMAT(half_format, ".f16")
CUPORT_FORMAT(bfloat16_format, ".bf16")

#undef CUPORT_FORMAT
#undef CUPORT_ARITHMETIC
#undef CUPORT_BINARY

// Whether this GPU has an instruction that half got at one capability and bfloat16 at another.
template <class Format> constexpr bool has(int for_half, int for_bfloat16) {
  return __SYCL_CUDA_ARCH__ >= (std::is_same_v<Format, half_format> ? for_half : for_bfloat16);
}

// Both saturate.
inline uint8_t narrow_fp8(bool e5m2, float x) {
  uint16_t bits;
  if (e5m2)
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(bits) : "f"(x));
  else
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

inline uint16_t widen_e4m3(uint16_t bits) {
  uint32_t pair;
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(bits));
  return pair;
}

} // namespace cuport::nvidia
#endif
