// The carry flag: NVIDIA's own, and elsewhere one in local memory for each work-item.
#pragma once

#include <cuport/backend/nvidia/select.hpp>
#include <cuport/kernel.hpp>
#include <cuport/local.hpp>

#ifdef __NVPTX__

// Runs the instruction for T on a, b and, if the text mentions it, c.
#define CUPORT_WITH_CARRY(instruction, operands)                                                   \
  if constexpr (sizeof(T) == 4 && std::is_signed_v<T>)                                             \
    asm volatile(instruction ".s32 " operands : "=r"(a) : "r"(a), "r"(b), "r"(c));                 \
  else if constexpr (sizeof(T) == 4)                                                               \
    asm volatile(instruction ".u32 " operands : "=r"(a) : "r"(a), "r"(b), "r"(c));                 \
  else if constexpr (std::is_signed_v<T>)                                                          \
    asm volatile(instruction ".s64 " operands : "=l"(a) : "l"(a), "l"(b), "l"(c));                 \
  else                                                                                             \
    asm volatile(instruction ".u64 " operands : "=l"(a) : "l"(a), "l"(b), "l"(c));                 \
  return a
#define CUPORT_CARRY_ADD(instruction)                                                              \
  T c = 0;                                                                                         \
  CUPORT_WITH_CARRY(instruction, "%0, %1, %2;")
#define CUPORT_CARRY_MAD(instruction) CUPORT_WITH_CARRY(instruction, "%0, %1, %2, %3;")

#else
#define CUPORT_CARRY_ADD(instruction)
#define CUPORT_CARRY_MAD(instruction)
#endif

namespace cuport::backend {

inline bool& carry_flag() {
  constexpr int largest_group = 1024;
  return local_variable<bool[largest_group],
                        struct carry_flags>::get()[this_item().get_local_linear_id()];
}

} // namespace cuport::backend
