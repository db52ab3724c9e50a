// What a texture or a surface is on devices whose texture units we cannot reach.
#pragma once

#include <cuport/array.hpp>

namespace cuport::detail {

struct image {
  struct level {
    char* data;
    size_t pitch;
    int size[3]; // the last one counts slices, or layers and faces
  };

  channel_format format;
  int texel_size, level_count, base_level;
  texture_description how;
  level levels[18];

  // The level that a fetch at this one reads, in 256ths.
  int fixed_level(float wanted) const {
    wanted = sycl::fmax(wanted + how.mipmapLevelBias, how.minMipmapLevelClamp);
    return int(256 *
               sycl::clamp(sycl::fmin(wanted, how.maxMipmapLevelClamp), 0.0f, level_count - 1.0f));
  }

  static const image& of(unsigned long long handle) {
    return *reinterpret_cast<const image*>(handle);
  }
};

inline image::level level_of(const array_state& a) {
  return {static_cast<char*>(a.memory.ptr),
          a.memory.pitch,
          {int(a.size.width), std::max(int(a.size.height), 1), std::max(int(a.size.depth), 1)}};
}

inline image describe_image(const resource_description& what, const texture_description& how) {
  image made = {{}, 0, 1, 0, how, {}};
  if (what.resType == resource_type::array) {
    detail::require(what.res.array.array != nullptr, status::invalid_resource_handle);
    made.format = what.res.array.array->format;
    made.levels[0] = level_of(*what.res.array.array);
  } else if (what.resType == resource_type::mipmapped_array) {
    detail::require(what.res.mipmap.mipmap != nullptr, status::invalid_resource_handle);
    auto& levels = what.res.mipmap.mipmap->levels;
    made.format = levels[0].format;
    made.level_count = std::min(levels.size(), std::size(made.levels));
    std::transform(levels.begin(), levels.begin() + made.level_count, made.levels, level_of);
    made.how.normalizedCoords = 1;
  } else if (what.resType == resource_type::linear) {
    auto [data, format, bytes] = what.res.linear;
    detail::require(data != nullptr);
    detail::check(made.format = format);
    int width = std::min<size_t>(bytes / texel_bytes(format), INT_MAX);
    made.levels[0] = {static_cast<char*>(data), bytes, {width, 1, 1}};
  } else {
    auto [data, format, width, height, pitch] = what.res.pitch2D;
    detail::require(what.resType == resource_type::pitched && data != nullptr);
    detail::check(made.format = format);
    made.levels[0] = {static_cast<char*>(data), pitch, {int(width), int(height), 1}};
  }
  made.texel_size = texel_bytes(made.format);
  made.base_level = (made.fixed_level(0) + 128) / 256;
  for (address_mode& mode : made.how.addressMode) // only normalised coordinates repeat
    if (!made.how.normalizedCoords && mode != address_mode::border)
      mode = address_mode::clamp;
  return made;
}

// The copy has a queue of its own, so that it waits for no stream.
inline unsigned long long place(const image& made) {
  device_state& device = current_device();
  void* memory = detail::allocate(sizeof made, sycl::usm::alloc::device, device);
  sycl::queue(device.context, device.device).memcpy(memory, &made, sizeof made).wait();
  return reinterpret_cast<unsigned long long>(memory);
}

template <class DestroyNative>
status destroy_image(unsigned long long handle, DestroyNative native) {
  return detail::unless_exiting([&] {
    device_state& device = current_device();
    if (handle == 0)
      return;
    device.wait();
    if (backend::has_nvidia_driver(device.device))
      native(device.device, handle);
    else
      detail::deallocate(reinterpret_cast<void*>(handle), device);
  });
}

} // namespace cuport::detail
