// Fetches by the texture units.
#pragma once

#include <cuport/images/texel.hpp>

#ifdef __NVPTX__

namespace cuport::backend::hardware {

using detail::point;
using detail::shape;
using detail::texel;

#define CUPORT_FETCH(OPERATION, COORDINATES, REST, ...)                                            \
  asm(OPERATION " {%0, %1, %2, %3}, [%4, " COORDINATES "]" REST ";"                                \
      : "=r"(t.channel[0]), "=r"(t.channel[1]), "=r"(t.channel[2]), "=r"(t.channel[3])             \
      : "l"(handle), __VA_ARGS__)
#define CUPORT_POINT "f"(p.x), "f"(p.y), "f"(p.z), "r"(p.layer)

template <int Channels> texel fetch(texture handle, int index) {
  texel t;
  CUPORT_FETCH("tex.1d.v4.u32.s32", "{%5}", "", "r"(index));
  return t;
}

template <int Channels, shape Shape, bool AtLevel>
texel sample(texture handle, point p, float level) {
  texel t;
#define CUPORT_SAMPLE(SHAPE, GEOMETRY, COORDINATES)                                                \
  if constexpr (Shape == shape::SHAPE && AtLevel)                                                  \
    CUPORT_FETCH("tex.level." GEOMETRY ".v4.u32.f32", COORDINATES, ", %9", CUPORT_POINT,           \
                 "f"(level));                                                                      \
  else if constexpr (Shape == shape::SHAPE)                                                        \
    CUPORT_FETCH("tex." GEOMETRY ".v4.u32.f32", COORDINATES, "", CUPORT_POINT);
  // clang-format off
  CUPORT_SAMPLE(line, "1d", "{%5}")
  CUPORT_SAMPLE(plane, "2d", "{%5, %6}")
  CUPORT_SAMPLE(volume, "3d", "{%5, %6, %7, %7}")
  CUPORT_SAMPLE(cube, "cube", "{%5, %6, %7, %7}")
  CUPORT_SAMPLE(line_layers, "a1d", "{%8, %5}")
  CUPORT_SAMPLE(plane_layers, "a2d", "{%8, %5, %6, %6}")
  CUPORT_SAMPLE(cube_layers, "acube", "{%8, %5, %6, %7}")
#undef CUPORT_SAMPLE
  return t;
  // clang-format on
}

template <int Channels, shape Shape>
texel sample_by_gradient(texture handle, point p, point dx, point dy) {
  texel t;
#define CUPORT_GRADIENTS                                                                           \
  CUPORT_POINT, "f"(dx.x), "f"(dx.y), "f"(dx.z), "f"(dy.x), "f"(dy.y), "f"(dy.z)
  if constexpr (Shape == shape::line)
    CUPORT_FETCH("tex.grad.1d.v4.u32.f32", "{%5}", ", {%9}, {%12}", CUPORT_GRADIENTS);
  else if constexpr (Shape == shape::plane)
    CUPORT_FETCH("tex.grad.2d.v4.u32.f32", "{%5, %6}", ", {%9, %10}, {%12, %13}", CUPORT_GRADIENTS);
  else
    CUPORT_FETCH("tex.grad.3d.v4.u32.f32", "{%5, %6, %7, %7}",
                 ", {%9, %10, %11, %11}, {%12, %13, %14, %14}", CUPORT_GRADIENTS);
#undef CUPORT_GRADIENTS
  return t;
}

inline texel gather(texture handle, point p, int channel) {
  texel t;
  if (channel == 1)
    CUPORT_FETCH("tld4.g.2d.v4.u32.f32", "{%5, %6}", "", CUPORT_POINT);
  else if (channel == 2)
    CUPORT_FETCH("tld4.b.2d.v4.u32.f32", "{%5, %6}", "", CUPORT_POINT);
  else if (channel == 3)
    CUPORT_FETCH("tld4.a.2d.v4.u32.f32", "{%5, %6}", "", CUPORT_POINT);
  else
    CUPORT_FETCH("tld4.r.2d.v4.u32.f32", "{%5, %6}", "", CUPORT_POINT);
  return t;
}

#undef CUPORT_POINT
#undef CUPORT_FETCH

} // namespace cuport::backend::hardware

#define CUPORT_TEXTURE_UNIT cuport::backend::hardware
#else
#define CUPORT_TEXTURE_UNIT cuport::detail::software
#endif
