// Texture fetches in software, with the arithmetic of NVIDIA's texture units.
#pragma once

#include <cuport/images/image.hpp>
#include <cuport/images/texel.hpp>

namespace cuport::detail::software {

inline float from_srgb(float c) {
  return c <= 0.04045f ? c / 12.92f : sycl::native::powr((c + 0.055f) / 1.055f, 2.4f);
}

inline unsigned load_channel(const image& from, const char* at, int channel) {
  int bits = from.format.x;
  if (bits == 32)
    return reinterpret_cast<const unsigned*>(at)[channel];
  if (from.format.f == channel_kind::floating)
    return sycl::bit_cast<unsigned>(float(reinterpret_cast<const sycl::half*>(at)[channel]));
  int value = bits == 8 ? reinterpret_cast<const unsigned char*>(at)[channel]
                        : reinterpret_cast<const unsigned short*>(at)[channel];
  int largest = (1 << bits) - 1;
  if (from.format.f == channel_kind::signed_integer) {
    largest /= 2;
    value -= value > largest ? 1 << bits : 0;
  }
  if (from.how.readMode == read_mode::element)
    return value;
  float unit = sycl::fmax(float(value) / float(largest), -1.0f);
  return sycl::bit_cast<unsigned>(from.how.sRGB && channel < 3 ? from_srgb(unit) : unit);
}

// An index of -1 stands for the border.
template <int Channels>
texel load(const image& from, const image::level& level, int x, int y, int z) {
  texel t = {};
  const char* at =
      level.data + (size_t(z) * level.size[1] + y) * level.pitch + size_t(x) * from.texel_size;
  for (int c = 0; c < Channels && c * from.format.x < 8 * from.texel_size; ++c)
    t.channel[c] = (x | y | z) < 0 ? sycl::bit_cast<unsigned>(from.how.borderColor[c])
                                   : software::load_channel(from, at, c);
  return t;
}

// Where coordinates repeat, the index lies between -1 and twice the size plus one.
inline int address(int index, int size, address_mode mode) {
  if (mode == address_mode::border)
    return index >= 0 && index < size ? index : -1;
  if (mode != address_mode::clamp) {
    index += index < 0 ? 2 * size : index >= 2 * size ? -2 * size : 0;
    if (index >= size)
      index = mode == address_mode::wrap ? index - size : 2 * size - 1 - index;
  }
  return sycl::clamp(index, 0, size - 1);
}

// The two texels around a coordinate, and the share of the second in 256ths.
struct span {
  int first, second, weight;

  int at(bool is_second) const { return is_second ? second : first; }
};

// A corner's part of `whole`, rounded as the hardware does, so that the four add up.
inline int share(int x_weight, int y_weight, int whole, bool right, bool far) {
  int column = (whole * x_weight + 128) >> 8;
  column = right ? column : whole - column;
  int rounded = (column * (right ? y_weight : 256 - y_weight) + 128) >> 8;
  return right == far ? rounded : column - rounded;
}

// A coordinate in 256ths of a texel, rounded to the nearest or down. A normalised one first keeps
// 21 to 23 bits after the point.
inline int to_fixed(float coordinate, int size, address_mode mode, bool normalized, bool nearest) {
  coordinate = sycl::isnan(coordinate) ? 0 : sycl::clamp(coordinate, -1e9f, 1e9f);
  if (!normalized)
    return (int(sycl::floor(sycl::clamp(coordinate, -2.0f, size + 2.0f) * 512)) + nearest) >> 1;
  bool repeats = mode == address_mode::wrap || mode == address_mode::mirror;
  coordinate =
      repeats ? coordinate - 2 * sycl::trunc(coordinate / 2) : sycl::clamp(coordinate, -2.0f, 3.0f);
  int bits = size <= 8192 ? 21 : size <= 65536 ? 22 : 23;
  long long kept = int(sycl::floor(coordinate * (1 << bits))) & (repeats ? (2 << bits) - 1 : -1);
  return (int(kept * size >> (bits - 9)) + nearest) >> 1;
}

inline span locate(float coordinate, int size, address_mode mode, bool normalized, bool between) {
  int fixed = to_fixed(coordinate, size, mode, normalized, between);
  fixed = between ? fixed - 128 : fixed & ~255;
  if (mode == address_mode::clamp)
    fixed = sycl::clamp(fixed, 0, (size - 1) * 256);
  return {address(fixed >> 8, size, mode), address((fixed >> 8) + 1, size, mode), fixed & 255};
}

// Turns a direction into a place on one of six faces.
inline point on_cube(point p) {
  float x = sycl::fabs(p.x), y = sycl::fabs(p.y), z = sycl::fabs(p.z);
  auto face = [&](int index, float s, float t, float major) {
    return point{(s / major + 1) / 2, (t / major + 1) / 2, 0, 6 * p.layer + index};
  };
  if (z >= x && z >= y)
    return p.z >= 0 ? face(4, p.x, -p.y, z) : face(5, -p.x, -p.y, z);
  if (y >= x)
    return p.y >= 0 ? face(2, p.x, p.z, y) : face(3, p.x, -p.z, y);
  return p.x >= 0 ? face(0, -p.z, -p.y, x) : face(1, p.z, -p.y, x);
}

// Adds up texels by their shares, in 256ths. Normalised integers are blended as 16-bit numbers.
template <int Channels> struct blend {
  explicit blend(const image& from)
      : steps(from.how.readMode == read_mode::element         ? 0
              : from.format.f == channel_kind::signed_integer ? 32767
                                                              : 65535) {}

  void add(texel t, int weight) {
    for (int c = 0; c < Channels; ++c) {
      float value = sycl::bit_cast<float>(t.channel[c]);
      sums[c] += (steps ? sycl::rint(value * steps) : value) * (weight / 256.0f);
    }
  }

  texel result() const {
    texel t = {};
    for (int c = 0; c < Channels; ++c)
      t.channel[c] =
          sycl::bit_cast<unsigned>(steps ? sycl::floor(sums[c] + 0.5f) / steps : sums[c]);
    return t;
  }

  float steps, sums[Channels] = {};
};

template <int Channels, shape Shape> texel sample_level(const image& from, int index, point p) {
  constexpr bool cube = Shape == shape::cube || Shape == shape::cube_layers;
  const image::level& level = from.levels[index];
  bool linear = from.how.filterMode == filter_mode::linear;
  auto along = [&](int axis, float coordinate) {
    address_mode mode = from.how.addressMode[axis];
    return locate(coordinate, level.size[axis], mode, cube || from.how.normalizedCoords, linear);
  };
  p.layer = sycl::min(unsigned(p.layer), unsigned(level.size[2] / (cube ? 6 : 1) - 1));
  if constexpr (cube)
    p = on_cube(p);
  span x = along(0, p.x);
  // A line is a plane of one row, sampled at its edge: a border in y shows in it.
  span y = Shape == shape::line_layers ? span{} : along(1, p.y);
  span z = Shape == shape::volume ? along(2, p.z) : span{p.layer, p.layer, 0};
  // One loop of unknown length serves both filters, which keeps each fetch's code small.
  int corners = !linear ? 1 : Shape == shape::volume ? 8 : 4;
  blend<Channels> sum(from);
  texel nearest = {};
  for (int corner = 0; corner < corners; ++corner) {
    bool right = corner & 1, far = corner & 2, upper = corner & 4;
    int weight = share(x.weight, y.weight, upper ? z.weight : 256 - z.weight, right, far);
    if (weight == 0)
      continue;
    nearest = software::load<Channels>(from, level, x.at(right), y.at(far), z.at(upper));
    sum.add(nearest, weight);
  }
  return linear ? sum.result() : nearest;
}

template <int Channels, shape Shape, bool AtLevel>
texel sample(texture handle, point p, float level) {
  const image& from = image::of(handle);
  if constexpr (!AtLevel)
    return software::sample_level<Channels, Shape>(from, from.base_level, p);
  int fixed = from.fixed_level(level);
  bool between = from.how.mipmapFilterMode == filter_mode::linear && fixed % 256 != 0;
  blend<Channels> sum(from);
  texel nearest = {};
  for (int i = 0; i <= between; ++i) {
    int index = between ? fixed / 256 + i : (fixed + 128) / 256;
    nearest = software::sample_level<Channels, Shape>(from, index, p);
    sum.add(nearest, i ? fixed % 256 : 256 - fixed % 256);
  }
  return between ? sum.result() : nearest;
}

template <int Channels, shape Shape>
texel sample_by_gradient(texture handle, point p, point dx, point dy) {
  const int* size = image::of(handle).levels[0].size;
  auto in_texels = [&](point d) {
    return sycl::length(sycl::float3(d.x * size[0], d.y * size[1], d.z * size[2]));
  };
  float level = sycl::log2(sycl::fmax(in_texels(dx), in_texels(dy)));
  return software::sample<Channels, Shape, true>(handle, p, level);
}

template <int Channels> texel fetch(texture handle, int index) {
  const image& from = image::of(handle);
  if (unsigned(index) >= unsigned(from.levels[0].size[0]))
    return {};
  return software::load<Channels>(from, from.levels[0], index, 0, 0);
}

inline texel gather(texture handle, point p, int channel) {
  const image& from = image::of(handle);
  const image::level& level = from.levels[0];
  span x = locate(p.x, level.size[0], from.how.addressMode[0], from.how.normalizedCoords, true);
  span y = locate(p.y, level.size[1], from.how.addressMode[1], from.how.normalizedCoords, true);
  auto at = [&](int i, int j) {
    return software::load<4>(from, level, x.at(i), y.at(j), 0).channel[channel & 3];
  };
  return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

} // namespace cuport::detail::software
