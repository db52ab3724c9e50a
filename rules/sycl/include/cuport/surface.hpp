// Surfaces: arrays that kernels read and write. An x coordinate counts bytes.
#pragma once

#include <cuport/backend/nvidia/surface.hpp>
#include <cuport/images/image.hpp>
#include <cuport/runtime/fault.hpp>

namespace cuport {

inline status create_surface(surface* created, const resource_description* what) {
  return detail::answer(created, [&] {
    detail::require(what && what->resType == resource_type::array);
    detail::image made = detail::describe_image(*what, {});
    const sycl::device& device = detail::current_device().device;
    return backend::has_nvidia_driver(device)
               ? backend::nvidia::create_surface(device, backend::nvidia::resource(*what))
               : detail::place(made);
  });
}

inline status destroy_surface(surface s) {
  return detail::destroy_image(s, backend::nvidia::destroy_surface);
}

namespace detail {
namespace software {

template <bool Write, shape, int Bytes>
void transfer(surface handle, texel& t, int x, int y, int z, boundary_mode mode) {
  const image& target = image::of(handle);
  const image::level& level = target.levels[0];
  int last_x = level.size[0] * target.texel_size - Bytes;
  int inside[] = {sycl::clamp(x, 0, last_x), sycl::clamp(y, 0, level.size[1] - 1),
                  sycl::clamp(z, 0, level.size[2] - 1)};
  if (mode != boundary_mode::clamp && (inside[0] != x || inside[1] != y || inside[2] != z)) {
    if (mode == boundary_mode::trap)
      detail::fail(status::illegal_address, "A kernel went past the edge of a surface.");
    return;
  }
  char* at = level.data + (size_t(inside[2]) * level.size[1] + inside[1]) * level.pitch + inside[0];
  using unit = std::conditional_t<Bytes == 1, unsigned char,
                                  std::conditional_t<Bytes == 2, unsigned short, unsigned>>;
  for (size_t i = 0; i < Bytes / sizeof(unit); ++i) {
    if constexpr (Write)
      reinterpret_cast<unit*>(at)[i] = t.channel[i];
    else
      t.channel[i] = reinterpret_cast<unit*>(at)[i];
  }
}

} // namespace software

template <class T, shape Shape> T read_surface(surface s, int x, int y, int z, boundary_mode mode) {
  static_assert(16 % sizeof(T) == 0, "a surface moves 1, 2, 4, 8 or 16 bytes");
  texel t = {};
  CUPORT_SURFACE_UNIT::transfer<false, Shape, sizeof(T)>(s, t, x, y, z, mode);
  T value;
  std::memcpy(static_cast<void*>(&value), &t, sizeof(T));
  return value;
}

template <shape Shape, class T>
void write_surface(const T& value, surface s, int x, int y, int z, boundary_mode mode) {
  static_assert(16 % sizeof(T) == 0, "a surface moves 1, 2, 4, 8 or 16 bytes");
  texel t = {};
  std::memcpy(&t, &value, sizeof(T));
  CUPORT_SURFACE_UNIT::transfer<true, Shape, sizeof(T)>(s, t, x, y, z, mode);
}

} // namespace detail

// Defines `value = read_NAME<T>(surface, ...)`, `read_NAME(&value, surface, ...)` and
// `write_NAME(value, surface, ...)`.
#define CUPORT_LIST(...) __VA_ARGS__
#define CUPORT_ACCESS(NAME, SHAPE, PARAMETERS, ...)                                                \
  template <class T>                                                                               \
  T read_##NAME(surface s, CUPORT_LIST PARAMETERS, boundary_mode mode = boundary_mode::trap) {     \
    return detail::read_surface<T, detail::shape::SHAPE>(s, __VA_ARGS__, mode);                    \
  }                                                                                                \
  template <class T>                                                                               \
  void read_##NAME(T* value, surface s, CUPORT_LIST PARAMETERS,                                    \
                   boundary_mode mode = boundary_mode::trap) {                                     \
    *value = detail::read_surface<T, detail::shape::SHAPE>(s, __VA_ARGS__, mode);                  \
  }                                                                                                \
  template <class T>                                                                               \
  void write_##NAME(T value, surface s, CUPORT_LIST PARAMETERS,                                    \
                    boundary_mode mode = boundary_mode::trap) {                                    \
    detail::write_surface<detail::shape::SHAPE>(value, s, __VA_ARGS__, mode);                      \
  }

CUPORT_ACCESS(surface_1d, line, (int x), x, 0, 0)
CUPORT_ACCESS(surface_2d, plane, (int x, int y), x, y, 0)
CUPORT_ACCESS(surface_3d, volume, (int x, int y, int z), x, y, z)
CUPORT_ACCESS(surface_1d_layered, line_layers, (int x, int layer), x, 0, layer)
// The faces of a cubemap count as layers.
CUPORT_ACCESS(surface_2d_layered, plane_layers, (int x, int y, int layer), x, y, layer)

#undef CUPORT_ACCESS
#undef CUPORT_LIST

} // namespace cuport
