// How arrays, textures and surfaces are described.
#pragma once

#include <cuport/pitched.hpp>

namespace cuport {

CUPORT_ENUM(channel_kind, signed_integer, unsigned_integer, floating, none);
CUPORT_ENUM(resource_type, array, mipmapped_array, linear, pitched);
CUPORT_ENUM(address_mode, wrap, clamp, mirror, border);
CUPORT_ENUM(filter_mode, point, linear);
CUPORT_ENUM(read_mode, element, normalized_float);
CUPORT_ENUM(boundary_mode, zero, clamp, trap);

namespace array_flags {
inline constexpr unsigned none = 0, layered = 1, surface = 2, cubemap = 4, gather = 8;
}

namespace texture_shape {
inline constexpr int line = 1, plane = 2, volume = 3, cube = 0x0c, line_layers = 0xf1,
                     plane_layers = 0xf2, cube_layers = 0xfc;
}

// On NVIDIA these are the hardware's handles, and elsewhere addresses of a `detail::image`.
using texture = unsigned long long;
using surface = unsigned long long;

namespace types {

struct channel_format {
  int x, y, z, w; // bits
  channel_kind f;
};

struct array_state {
  channel_format format;
  extent size; // in texels, with 0 for a dimension that it lacks
  unsigned flags;
  detail::device_state& device;
  void* native = nullptr;      // NVIDIA's array,
  pitched_pointer memory = {}; // or else plain memory
};

struct mipmapped_array_state {
  std::vector<array_state> levels;
  void* native = nullptr;
};

struct resource_description {
  resource_type resType;
  union {
    struct {
      array_state* array;
    } array;
    struct {
      mipmapped_array_state* mipmap;
    } mipmap;
    struct {
      void* devPtr;
      channel_format desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      channel_format desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
  unsigned flags;
};

struct texture_description {
  address_mode addressMode[3];
  filter_mode filterMode;
  read_mode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  filter_mode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization, seamlessCubemap;
};

} // namespace types
using types::array_state;
using types::channel_format;
using types::mipmapped_array_state;
using types::resource_description;
using types::texture_description;
using array = array_state*;
using const_array = const array_state*;
using mipmapped_array = mipmapped_array_state*;
using const_mipmapped_array = const mipmapped_array_state*;

namespace detail {

// A scalar, or a vector with members x, y and so on.
template <class T> struct texel_traits {
  using component = std::remove_cv_t<T>;
  static constexpr int count = 1;
};

template <class T>
requires requires(T vector) { vector.x; }
struct texel_traits<T> {
  using component = decltype(T::x);
  static constexpr int count = sizeof(T) / sizeof(component);
};

constexpr int channels(channel_format f) { return !!f.x + !!f.y + !!f.z + !!f.w; }

constexpr size_t texel_bytes(channel_format f) { return (f.x + f.y + f.z + f.w) / 8; }

inline void check(channel_format f) {
  bool width_exists = f.x == 32 || f.x == 16 || (f.x == 8 && f.f != channel_kind::floating);
  bool one = !f.y && !f.z && !f.w, two = f.y == f.x && !f.z && !f.w;
  bool four = f.y == f.x && f.z == f.x && f.w == f.x;
  detail::require(width_exists && (one || two || four) && unsigned(f.f) < channel_kind::none,
                  status::invalid_channel_descriptor);
}

} // namespace detail

constexpr channel_format make_channel_format(int x, int y, int z, int w, channel_kind kind) {
  return {x, y, z, w, kind};
}

template <class T> constexpr channel_format make_channel_format() {
  using component = typename detail::texel_traits<T>::component;
  constexpr int count = detail::texel_traits<T>::count, bits = 8 * sizeof(component);
  if (!std::is_arithmetic_v<component> || bits > 32 || count == 3)
    return {0, 0, 0, 0, channel_kind::none};
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
          std::is_floating_point_v<component> ? channel_kind::floating
          : std::is_signed_v<component>       ? channel_kind::signed_integer
                                              : channel_kind::unsigned_integer};
}

template <int Count> constexpr channel_format make_half_channel_format() {
  return {16, Count > 1 ? 16 : 0, Count > 2 ? 16 : 0, Count > 3 ? 16 : 0, channel_kind::floating};
}

} // namespace cuport
