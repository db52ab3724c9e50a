// Surface reads and writes by the texture units.
#pragma once

#include <cuport/images/texel.hpp>

#ifdef __NVPTX__

namespace cuport::backend::hardware {

// Moves `Bytes` bytes between the first channels of `t` and the surface. z is a slice or a layer.
template <bool Write, detail::shape Shape, int Bytes>
void transfer(surface handle, detail::texel& t, int x, int y, int z, boundary_mode mode) {
  unsigned short narrow = t.channel[0];
#define CUPORT_OPERANDS                                                                            \
  : "+r"(t.channel[0]), "+r"(t.channel[1]), "+r"(t.channel[2]), "+r"(t.channel[3]), "+h"(narrow)   \
  : "l"(handle), "r"(x), "r"(y), "r"(z) : "memory"
#define CUPORT_MOVE(FORM, PLACE, DATA)                                                             \
  if constexpr (Write) {                                                                           \
    asm volatile("sust.b." FORM " [%5, " PLACE "], " DATA ";" CUPORT_OPERANDS);                    \
  } else {                                                                                         \
    asm volatile("suld.b." FORM " " DATA ", [%5, " PLACE "];" CUPORT_OPERANDS);                    \
  }
#define CUPORT_BY_MODE(FORM, PLACE, DATA)                                                          \
  if (mode == boundary_mode::zero) {                                                               \
    CUPORT_MOVE(FORM ".zero", PLACE, DATA)                                                         \
  } else if (mode == boundary_mode::clamp) {                                                       \
    CUPORT_MOVE(FORM ".clamp", PLACE, DATA)                                                        \
  } else {                                                                                         \
    CUPORT_MOVE(FORM ".trap", PLACE, DATA)                                                         \
  }
#define CUPORT_BY_SIZE(GEOMETRY, PLACE)                                                            \
  if constexpr (Bytes == 1) {                                                                      \
    CUPORT_BY_MODE(GEOMETRY ".b8", PLACE, "{%4}")                                                  \
  } else if constexpr (Bytes == 2) {                                                               \
    CUPORT_BY_MODE(GEOMETRY ".b16", PLACE, "{%4}")                                                 \
  } else if constexpr (Bytes == 4) {                                                               \
    CUPORT_BY_MODE(GEOMETRY ".b32", PLACE, "{%0}")                                                 \
  } else if constexpr (Bytes == 8) {                                                               \
    CUPORT_BY_MODE(GEOMETRY ".v2.b32", PLACE, "{%0, %1}")                                          \
  } else {                                                                                         \
    CUPORT_BY_MODE(GEOMETRY ".v4.b32", PLACE, "{%0, %1, %2, %3}")                                  \
  }
  if constexpr (Shape == detail::shape::line) {
    CUPORT_BY_SIZE("1d", "{%6}")
  } else if constexpr (Shape == detail::shape::plane) {
    CUPORT_BY_SIZE("2d", "{%6, %7}")
  } else if constexpr (Shape == detail::shape::volume) {
    CUPORT_BY_SIZE("3d", "{%6, %7, %8, %8}")
  } else if constexpr (Shape == detail::shape::line_layers) {
    CUPORT_BY_SIZE("a1d", "{%8, %6}")
  } else {
    CUPORT_BY_SIZE("a2d", "{%8, %6, %7, %7}")
  }
#undef CUPORT_BY_SIZE
#undef CUPORT_BY_MODE
#undef CUPORT_MOVE
#undef CUPORT_OPERANDS
  if constexpr (Bytes <= 2)
    t.channel[0] = narrow;
}

} // namespace cuport::backend::hardware

#define CUPORT_SURFACE_UNIT cuport::backend::hardware
#else
#define CUPORT_SURFACE_UNIT cuport::detail::software
#endif
