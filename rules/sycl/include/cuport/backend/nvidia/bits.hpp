// NVIDIA's integer instructions that the compiler does not find by itself.
#pragma once

#include <cuport/backend/nvidia/select.hpp>

#ifdef __NVPTX__
namespace cuport::nvidia {

#define CUPORT_BINARY(name, instruction)                                                           \
  inline unsigned name(unsigned a, unsigned b) {                                                   \
    asm(instruction " %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));                                    \
    return a;                                                                                      \
  }
#define CUPORT_TERNARY(name, instruction)                                                          \
  inline unsigned name(unsigned a, unsigned b, unsigned c) {                                       \
    asm(instruction " %0, %1, %2, %3;" : "=r"(a) : "r"(a), "r"(b), "r"(c));                        \
    return a;                                                                                      \
  }

CUPORT_BINARY(mul24_signed, "mul24.lo.s32")
CUPORT_BINARY(mul24_unsigned, "mul24.lo.u32")
CUPORT_TERNARY(permute, "prmt.b32")
CUPORT_TERNARY(funnel_left, "shf.l.wrap.b32")
CUPORT_TERNARY(funnel_right, "shf.r.wrap.b32")
CUPORT_TERNARY(funnel_left_clamped, "shf.l.clamp.b32")
CUPORT_TERNARY(funnel_right_clamped, "shf.r.clamp.b32")
CUPORT_TERNARY(dot4_signed, "dp4a.s32.s32")
CUPORT_TERNARY(dot4_unsigned, "dp4a.u32.u32")
CUPORT_TERNARY(byte_distances, "vabsdiff4.u32.u32.u32")
CUPORT_TERNARY(byte_distance_sum, "vabsdiff4.u32.u32.u32.add")
CUPORT_TERNARY(field_signed, "bfe.s32")
CUPORT_TERNARY(field_unsigned, "bfe.u32")

#undef CUPORT_BINARY
#undef CUPORT_TERNARY

template <unsigned Table> unsigned logic(unsigned a, unsigned b, unsigned c) {
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(a) : "r"(a), "r"(b), "r"(c), "n"(Table));
  return a;
}

inline unsigned reverse_bits(unsigned x) { return __builtin_bitreverse32(x); }

} // namespace cuport::nvidia
#endif
