// Texture fetches in software, with the arithmetic of NVIDIA's texture units.
#pragma once

#include <cuport/image.hpp>
#include <cuport/texel.hpp>

namespace cuport::detail::software {

inline float from_srgb(float c) {
  return c <= 0.04045f ? c / 12.92f : sycl::pow((c + 0.055f) / 1.055f, 2.4f);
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

inline int address(int index, int size, address_mode mode) {
  if (index >= 0 && index < size)
    return index;
  if (mode == address_mode::clamp)
    return index < 0 ? 0 : size - 1;
  if (mode == address_mode::border)
    return -1;
  int period = mode == address_mode::wrap ? size : 2 * size;
  index = (index % period + period) % period;
  return index < size ? index : period - 1 - index;
}

// The two texels around a coordinate, and the share of the second in 256ths.
struct span {
  int index[2];
  int weight;
};

inline span locate(float coordinate, int size, address_mode mode, bool normalized, bool between) {
  if (normalized && mode == address_mode::wrap)
    coordinate -= sycl::floor(coordinate);
  if (normalized && mode == address_mode::mirror)
    coordinate -= 2 * sycl::floor(coordinate / 2);
  coordinate = sycl::isnan(coordinate) ? 0 : normalized ? coordinate * size : coordinate;
  coordinate = sycl::clamp(coordinate, -2.0f, 2.0f * size + 2);
  int fixed = between ? int(sycl::floor(coordinate * 256 + 0.5f)) - 128
                      : int(sycl::floor(coordinate)) * 256;
  return {{address(fixed >> 8, size, mode), address((fixed >> 8) + 1, size, mode)}, fixed & 255};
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

template <int Channels> void add_share(float (&sums)[4], texel t, int weight) {
  for (int c = 0; c < Channels; ++c)
    sums[c] += sycl::bit_cast<float>(t.channel[c]) * (weight / 256.0f);
}

inline texel bits_of(const float (&values)[4]) { return sycl::bit_cast<texel>(values); }

template <int Channels, shape Shape> texel sample_level(const image& from, int index, point p) {
  constexpr bool cube = Shape == shape::cube || Shape == shape::cube_layers;
  const image::level& level = from.levels[index];
  bool linear = from.how.filterMode == filter_mode::linear;
  auto along = [&](int axis, float coordinate) {
    address_mode mode = cube ? address_mode::clamp : from.how.addressMode[axis];
    return locate(coordinate, level.size[axis], mode, cube || from.how.normalizedCoords, linear);
  };
  p.layer = sycl::min(unsigned(p.layer), unsigned(level.size[2] / (cube ? 6 : 1) - 1));
  if constexpr (cube)
    p = on_cube(p);
  span x = along(0, p.x);
  span y = Shape == shape::line || Shape == shape::line_layers ? span{} : along(1, p.y);
  span z = Shape == shape::volume ? along(2, p.z) : span{{p.layer}, 0};
  if (!linear)
    return software::load<Channels>(from, level, x.index[0], y.index[0], z.index[0]);
  float sums[4] = {};
  for (int k = 0; k < (Shape == shape::volume ? 2 : 1); ++k) {
    int slice = k ? z.weight : 256 - z.weight;
    int right = (slice * x.weight + 128) >> 8, left = slice - right;
    int far_right = (right * y.weight + 128) >> 8, near_left = (left * (256 - y.weight) + 128) >> 8;
    int weights[4] = {near_left, right - far_right, left - near_left, far_right};
    for (int i = 0; i < 4; ++i)
      if (weights[i] != 0)
        software::add_share<Channels>(
            sums, software::load<Channels>(from, level, x.index[i % 2], y.index[i / 2], z.index[k]),
            weights[i]);
  }
  return bits_of(sums);
}

template <int Channels, shape Shape, bool AtLevel>
texel sample(texture handle, point p, float level) {
  const image& from = image::of(handle);
  if (from.level_count == 1)
    return software::sample_level<Channels, Shape>(from, 0, p);
  level = sycl::fmin(sycl::fmax(level + from.how.mipmapLevelBias, from.how.minMipmapLevelClamp),
                     from.how.maxMipmapLevelClamp);
  int fixed = int(256 * sycl::clamp(level, 0.0f, from.level_count - 1.0f));
  if (from.how.mipmapFilterMode == filter_mode::point || fixed % 256 == 0)
    return software::sample_level<Channels, Shape>(from, (fixed + 128) / 256, p);
  float sums[4] = {};
  for (int i = 0; i < 2; ++i)
    software::add_share<Channels>(sums,
                                  software::sample_level<Channels, Shape>(from, fixed / 256 + i, p),
                                  i ? fixed % 256 : 256 - fixed % 256);
  return bits_of(sums);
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
    return software::load<4>(from, level, x.index[i], y.index[j], 0).channel[channel & 3];
  };
  return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

} // namespace cuport::detail::software
