// Textures: creating them on the host and fetching from them in kernels.
#pragma once

#include <cuport/backend/nvidia/texture.hpp>
#include <cuport/images/sampler.hpp>
#include <cuport/vector_types.hpp>

namespace cuport {

// The last argument would be a view of the resource in another format, which is not offered.
inline status create_texture(texture* created, const resource_description* what,
                             const texture_description* how, const void* view) {
  return detail::answer(created, [&] {
    detail::require(what && how);
    detail::require(!view, status::not_supported);
    detail::image made = detail::describe_image(*what, *how);
    bool integers = made.format.f != channel_kind::floating;
    if (how->readMode == read_mode::normalized_float)
      detail::require(integers && made.format.x <= 16, status::invalid_norm_setting);
    else if (how->filterMode == filter_mode::linear && what->resType != resource_type::linear)
      detail::require(!integers, status::invalid_filter_setting);
    const sycl::device& device = detail::current_device().device;
    if (backend::has_nvidia_driver(device))
      return backend::nvidia::create_texture(device, backend::nvidia::resource(*what),
                                             backend::nvidia::sampling(*how));
    detail::require(!how->seamlessCubemap, status::not_supported);
    return detail::place(made);
  });
}

inline status destroy_texture(texture t) {
  return detail::destroy_image(t, backend::nvidia::destroy_texture);
}

namespace detail {

// A fetch gives the type that it is asked for. From a texture reference it need not be asked.
template <class T, class Source> struct fetched { using type = T; };

template <class Reference> struct fetched<void, Reference> {
  using type = typename Reference::value_type;
};

template <class T, class Source> using fetched_t = typename fetched<T, Source>::type;

template <class Source> texture handle_of(const Source& source) {
  if constexpr (requires { source.bound; })
    return source.bound;
  else
    return source;
}

template <class T> T fetch(texture t, int index) {
  return detail::texel_as<T>(CUPORT_TEXTURE_UNIT::fetch<texel_traits<T>::count>(t, index));
}

template <class T, shape Shape> T sample(texture t, point p) {
  return detail::texel_as<T>(
      CUPORT_TEXTURE_UNIT::sample<texel_traits<T>::count, Shape, false>(t, p, 0));
}

template <class T, shape Shape> T sample(texture t, point p, float level) {
  return detail::texel_as<T>(
      CUPORT_TEXTURE_UNIT::sample<texel_traits<T>::count, Shape, true>(t, p, level));
}

template <class T, shape Shape> T sample(texture t, point p, point dx, point dy) {
  return detail::texel_as<T>(
      CUPORT_TEXTURE_UNIT::sample_by_gradient<texel_traits<T>::count, Shape>(t, p, dx, dy));
}

} // namespace detail

// Each fetch has two forms: `value = NAME<T>(texture, ...)` and `NAME(&value, texture, ...)`.
#define CUPORT_LIST(...) __VA_ARGS__
#define CUPORT_SAMPLER(NAME, SHAPE, PARAMETERS, ...)                                               \
  template <class T = void, class Source>                                                          \
  detail::fetched_t<T, Source> NAME(const Source& source, CUPORT_LIST PARAMETERS) {                \
    return detail::sample<detail::fetched_t<T, Source>, detail::shape::SHAPE>(                     \
        detail::handle_of(source), __VA_ARGS__);                                                   \
  }                                                                                                \
  template <class T> void NAME(T* value, texture source, CUPORT_LIST PARAMETERS) {                 \
    *value = detail::sample<T, detail::shape::SHAPE>(source, __VA_ARGS__);                         \
  }

// clang-format off
CUPORT_SAMPLER(sample_1d, line, (float x), {x})
CUPORT_SAMPLER(sample_2d, plane, (float x, float y), {x, y})
CUPORT_SAMPLER(sample_3d, volume, (float x, float y, float z), {x, y, z})
CUPORT_SAMPLER(sample_cubemap, cube, (float x, float y, float z), {x, y, z})
CUPORT_SAMPLER(sample_1d_layered, line_layers, (float x, int layer), {x, 0, 0, layer})
CUPORT_SAMPLER(sample_2d_layered, plane_layers, (float x, float y, int layer), {x, y, 0, layer})
CUPORT_SAMPLER(sample_cubemap_layered, cube_layers, (float x, float y, float z, int layer),
               {x, y, z, layer})

CUPORT_SAMPLER(sample_1d_level, line, (float x, float level), {x}, level)
CUPORT_SAMPLER(sample_2d_level, plane, (float x, float y, float level), {x, y}, level)
CUPORT_SAMPLER(sample_3d_level, volume, (float x, float y, float z, float level), {x, y, z}, level)
CUPORT_SAMPLER(sample_cubemap_level, cube, (float x, float y, float z, float level),
               {x, y, z}, level)
CUPORT_SAMPLER(sample_1d_layered_level, line_layers, (float x, int layer, float level),
               {x, 0, 0, layer}, level)
CUPORT_SAMPLER(sample_2d_layered_level, plane_layers, (float x, float y, int layer, float level),
               {x, y, 0, layer}, level)
CUPORT_SAMPLER(sample_cubemap_layered_level, cube_layers,
               (float x, float y, float z, int layer, float level), {x, y, z, layer}, level)

CUPORT_SAMPLER(sample_1d_gradient, line, (float x, float dx, float dy), {x}, {dx}, {dy})
CUPORT_SAMPLER(sample_2d_gradient, plane, (float x, float y, float2 dx, float2 dy),
               {x, y}, {dx.x, dx.y}, {dy.x, dy.y})
CUPORT_SAMPLER(sample_3d_gradient, volume, (float x, float y, float z, float4 dx, float4 dy),
               {x, y, z}, {dx.x, dx.y, dx.z}, {dy.x, dy.y, dy.z})
// clang-format on

#undef CUPORT_SAMPLER
#undef CUPORT_LIST

// An element of linear memory, or zero beyond its ends.
template <class T = void, class Source>
detail::fetched_t<T, Source> fetch_1d(const Source& source, int index) {
  return detail::fetch<detail::fetched_t<T, Source>>(detail::handle_of(source), index);
}

template <class T> void fetch_1d(T* value, texture source, int index) {
  *value = detail::fetch<T>(source, index);
}

// One channel of the four texels that filtering would blend.
template <class T = void, class Source>
auto gather_2d(const Source& source, float x, float y, int channel = 0) {
  using component = typename detail::texel_traits<detail::fetched_t<T, Source>>::component;
  return detail::texel_as<vector_of<component, 4>>(
      CUPORT_TEXTURE_UNIT::gather(detail::handle_of(source), {x, y}, channel));
}

template <class T> void gather_2d(T* value, texture source, float x, float y, int channel = 0) {
  *value = cuport::gather_2d<T>(source, x, y, channel);
}

} // namespace cuport
