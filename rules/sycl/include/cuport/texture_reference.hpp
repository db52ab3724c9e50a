// Texture references: device variables that hold their settings and the texture bound to them.
#pragma once

#include <cuport/texture.hpp>
#include <cuport/variable.hpp>

namespace cuport {

namespace types {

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

inline texture_description settings_of(const texture_binding& r) {
  texture_description how = {};
  std::copy_n(r.addressMode, 3, how.addressMode);
  how.filterMode = r.filterMode;
  how.readMode = r.reads;
  how.sRGB = r.sRGB;
  how.normalizedCoords = r.normalized;
  how.maxAnisotropy = r.maxAnisotropy;
  how.mipmapFilterMode = r.mipmapFilterMode;
  how.mipmapLevelBias = r.mipmapLevelBias;
  how.minMipmapLevelClamp = r.minMipmapLevelClamp;
  how.maxMipmapLevelClamp = r.maxMipmapLevelClamp;
  return how;
}

// Programs may change a reference's settings after binding it, and the next kernel sees that.
struct bound_textures final : observer {
  struct binding {
    texture_binding* reference;
    device_state* device;
    resource_description what;
    texture_description how;
  };
  std::recursive_mutex mutex; // Binding submits work, which comes back here.
  std::vector<binding> all;

  // Without a resource, it unbinds.
  status bind(texture_binding& reference, const resource_description* what) {
    std::lock_guard lock(mutex);
    std::erase_if(all, [&](const binding& b) { return b.reference == &reference; });
    texture_description how = settings_of(reference);
    texture next = 0;
    if (status result = what ? cuport::create_texture(&next, what, &how, nullptr) : status::success)
      return result;
    if (what)
      all.push_back({&reference, &current_device(), *what, how});
    texture previous = std::exchange(reference.bound, next);
    status result = cuport::copy_to_symbol(reference, &next, sizeof next);
    return result != status::success ? result : cuport::destroy_texture(previous);
  }

  void before_work(stream_state& s) override {
    std::lock_guard lock(mutex);
    auto is_stale = [&](const binding& b) {
      texture_description now = settings_of(*b.reference);
      return b.device == &s.device && ::memcmp(&now, &b.how, sizeof now) != 0;
    };
    if (auto found = std::ranges::find_if(all, is_stale); found != all.end()) {
      binding stale = *found;
      bind(*stale.reference, &stale.what); // which goes on to the others
    }
  }

  void reset(device_state& device) override {
    std::lock_guard lock(mutex);
    for (binding& b : all)
      if (b.device == &device)
        b.reference->bound = 0;
    std::erase_if(all, [&](const binding& b) { return b.device == &device; });
  }
};

CUPORT_PROCESS_WIDE inline bound_textures& bindings() {
  static bound_textures& all = detail::observe(new bound_textures);
  return all;
}

template <class Describe> status bind(either<texture_binding> to, Describe describe) {
  return detail::attempt([&] {
    detail::require(to.address != nullptr, status::invalid_texture);
    resource_description what = {};
    describe(what, to.address->channelDesc);
    return bindings().bind(*to.address, &what);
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
    return detail::bindings().bind(*reference.address, nullptr);
  });
}

} // namespace cuport
