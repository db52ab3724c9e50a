// Arrays: memory of one texel format, in a layout of the device's choosing.
#pragma once

#include <cuport/backend/nvidia/images.hpp>

namespace cuport {
namespace detail {

inline array_state describe_array(const channel_format* format, extent size, unsigned flags) {
  bool layered = flags & array_flags::layered;
  detail::require(format && size.width && (size.height || !size.depth || layered));
  detail::require(!layered || size.depth);
  if (flags & array_flags::cubemap)
    detail::require(size.width == size.height && (layered ? size.depth % 6 == 0 : size.depth == 6));
  detail::check(*format);
  return {*format, size, flags, current_device()};
}

inline void give_memory(array_state& a) {
  size_t pitch = a.size.width * texel_bytes(a.format), rows = std::max<size_t>(a.size.height, 1);
  size_t bytes = pitch * rows * std::max<size_t>(a.size.depth, 1);
  a.memory = rows_at(detail::allocate(bytes, sycl::usm::alloc::device, a.device), pitch, rows);
}

} // namespace detail

inline status malloc_3d_array(array* created, const channel_format* format, extent size,
                              unsigned flags = array_flags::none) {
  return detail::answer(created, [&] {
    array_state a = detail::describe_array(format, size, flags);
    if (backend::has_nvidia_driver(a.device.device))
      backend::nvidia::create(a);
    else
      detail::give_memory(a);
    return new array_state(a);
  });
}

inline status malloc_array(array* created, const channel_format* format, size_t width,
                           size_t height = 0, unsigned flags = array_flags::none) {
  return cuport::malloc_3d_array(created, format, {width, height, 0}, flags);
}

inline status free_array(array a) {
  return detail::unless_exiting([&] {
    if (!a)
      return;
    a->device.wait();
    if (a->native)
      backend::nvidia::destroy(*a);
    else
      detail::deallocate(a->memory.ptr, a->device);
    delete a;
  });
}

inline status malloc_mipmapped_array(mipmapped_array* created, const channel_format* format,
                                     extent size, unsigned levels,
                                     unsigned flags = array_flags::none) {
  return detail::answer(created, [&] {
    auto halve = [](size_t& n) { n = n > 1 ? n / 2 : n; };
    bool depth_shrinks = !(flags & (array_flags::layered | array_flags::cubemap));
    mipmapped_array_state m;
    for (;;) {
      m.levels.push_back(detail::describe_array(format, size, flags));
      if (m.levels.size() >= levels ||
          std::max({size.width, size.height, depth_shrinks ? size.depth : 0}) == 1)
        break;
      halve(size.width);
      halve(size.height);
      if (depth_shrinks)
        halve(size.depth);
    }
    if (backend::has_nvidia_driver(detail::current_device().device))
      backend::nvidia::create(m);
    else
      std::for_each(m.levels.begin(), m.levels.end(), detail::give_memory);
    return new mipmapped_array_state(std::move(m));
  });
}

inline status free_mipmapped_array(mipmapped_array m) {
  return detail::unless_exiting([&] {
    if (!m)
      return;
    m->levels[0].device.wait();
    if (m->native)
      backend::nvidia::destroy(*m);
    else
      for (array_state& level : m->levels)
        detail::deallocate(level.memory.ptr, level.device);
    delete m;
  });
}

inline status get_mipmap_level(array* found, const_mipmapped_array m, unsigned level) {
  return detail::answer(found, [&] {
    detail::require(m && level < m->levels.size());
    return const_cast<array>(&m->levels[level]);
  });
}

inline status get_array_info(channel_format* format, extent* size, unsigned* flags, const_array a) {
  return detail::attempt([&] {
    detail::require(a != nullptr, status::invalid_resource_handle);
    if (format)
      *format = a->format;
    if (size)
      *size = a->size;
    if (flags)
      *flags = a->flags;
  });
}

inline status get_channel_format(channel_format* format, const_array a) {
  return cuport::get_array_info(format, nullptr, nullptr, a);
}

} // namespace cuport
