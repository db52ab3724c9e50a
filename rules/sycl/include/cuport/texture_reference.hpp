// Texture references: device variables that hold their settings and the texture bound to them.
#pragma once

#include <cuport/texture.hpp>
#include <cuport/variable.hpp>

namespace cuport {

namespace types {

// Kernels see a change of these settings from the next binding on.
struct texture_binding {
  texture bound = 0;
  int normalized = 0;
  filter_mode filterMode = filter_mode::point;
  address_mode addressMode[3] = {address_mode::clamp, address_mode::clamp, address_mode::clamp};
  channel_format channelDesc = {};
  int sRGB = 0;
  unsigned maxAnisotropy = 0;
  filter_mode mipmapFilterMode = filter_mode::point;
  float mipmapLevelBias = 0, minMipmapLevelClamp = 0, maxMipmapLevelClamp = 0;
  read_mode reads = read_mode::element;
};

template <class T, int Shape = texture_shape::line, read_mode Mode = read_mode::element>
struct texture_reference : texture_binding {
  static constexpr int channels = detail::texel_traits<T>::count;
  using floats = std::conditional_t<channels == 1, float, vector_of<float, channels>>;
  using value_type = std::conditional_t<Mode == read_mode::element, T, floats>;

  texture_reference() {
    channelDesc = cuport::make_channel_format<T>();
    reads = Mode;
  }
};

} // namespace types
using types::texture_binding;
using types::texture_reference;

namespace detail {

// The calls below take a reference and a format either themselves or by address.
template <class T> struct either {
  either() = default;
  either(const T& object) : address(const_cast<T*>(&object)) {}
  either(const T* address) : address(const_cast<T*>(address)) {}
  T* address = nullptr;
};

inline status rebind(texture_binding& reference, texture next) {
  texture previous = std::exchange(reference.bound, next);
  status result = cuport::copy_to_symbol(reference, &next, sizeof next);
  return result != status::success ? result : cuport::destroy_texture(previous);
}

template <class Describe> status bind(either<texture_binding> to, Describe describe) {
  return detail::attempt([&] {
    detail::require(to.address != nullptr, status::invalid_texture);
    texture_binding& r = *to.address;
    resource_description what = {};
    describe(what, r.channelDesc);
    texture_description how = {{r.addressMode[0], r.addressMode[1], r.addressMode[2]},
                               r.filterMode,
                               r.reads,
                               r.sRGB,
                               {},
                               r.normalized,
                               r.maxAnisotropy,
                               r.mipmapFilterMode,
                               r.mipmapLevelBias,
                               r.minMipmapLevelClamp,
                               r.maxMipmapLevelClamp,
                               0,
                               0};
    texture created = 0;
    status result = cuport::create_texture(&created, &what, &how, nullptr);
    return result != status::success ? result : detail::rebind(r, created);
  });
}

} // namespace detail

inline status bind_texture(size_t* offset, detail::either<texture_binding> reference,
                           const void* memory, detail::either<channel_format> format,
                           size_t bytes = UINT_MAX) {
  return detail::bind(reference, [&](resource_description& what, channel_format own) {
    channel_format used = format.address ? *format.address : own;
    // Texture units want an aligned start. A caller that asks is told how far back it lies.
    size_t back = offset ? reinterpret_cast<std::uintptr_t>(memory) % 512 : 0;
    if (!backend::has_nvidia_driver(detail::current_device().device))
      back = 0;
    if (offset)
      *offset = back;
    what.resType = resource_type::linear;
    what.res.linear = {static_cast<char*>(const_cast<void*>(memory)) - back, used,
                       std::min(bytes + back, detail::texel_bytes(used) << 27)};
  });
}

inline status bind_texture(size_t* offset, detail::either<texture_binding> reference,
                           const void* memory, size_t bytes = UINT_MAX) {
  return cuport::bind_texture(offset, reference, memory, detail::either<channel_format>(), bytes);
}

inline status bind_texture_2d(size_t* offset, detail::either<texture_binding> reference,
                              const void* memory, detail::either<channel_format> format,
                              size_t width, size_t height, size_t pitch) {
  if (offset)
    *offset = 0;
  return detail::bind(reference, [&](resource_description& what, channel_format own) {
    what.resType = resource_type::pitched;
    what.res.pitch2D = {const_cast<void*>(memory), format.address ? *format.address : own, width,
                        height, pitch};
  });
}

inline status bind_texture_2d(size_t* offset, detail::either<texture_binding> reference,
                              const void* memory, size_t width, size_t height, size_t pitch) {
  return cuport::bind_texture_2d(offset, reference, memory, {}, width, height, pitch);
}

inline status bind_texture_to_array(detail::either<texture_binding> reference, const_array a,
                                    detail::either<channel_format> = {}) {
  return detail::bind(reference, [&](resource_description& what, channel_format) {
    what.resType = resource_type::array;
    what.res.array.array = const_cast<array>(a);
  });
}

inline status bind_texture_to_mipmapped_array(detail::either<texture_binding> reference,
                                              const_mipmapped_array m,
                                              detail::either<channel_format> = {}) {
  return detail::bind(reference, [&](resource_description& what, channel_format) {
    what.resType = resource_type::mipmapped_array;
    what.res.mipmap.mipmap = const_cast<mipmapped_array>(m);
  });
}

inline status unbind_texture(detail::either<texture_binding> reference) {
  return detail::unless_exiting([&] {
    detail::require(reference.address != nullptr, status::invalid_texture);
    return detail::rebind(*reference.address, 0);
  });
}

} // namespace cuport
