// Registering and mapping host memory, and asking what a pointer points to.
#pragma once

#include <cuport/host_allocation.hpp>
#include <cuport/transfer.hpp>
#include CUPORT_BACKEND(memory.hpp)

namespace cuport {

namespace types {
struct pointer_attributes {
  memory_type type;
  int device;
  void* devicePointer;
  void* hostPointer;
};
} // namespace types
using types::pointer_attributes;

namespace detail {

inline void* device_address(void* host) {
  auto known = registered().find(host);
  bool is_pinned = known && known->type == memory_type::host;
  return is_pinned ? backend::map_pinned(current_device().device, host) : host;
}

inline int owner_of(const void* pointer) {
  if (kind_of(pointer) == alloc::unknown)
    return current_device().index;
  sycl::device owner = sycl::get_pointer_device(pointer, current_device().context);
  for (device_state* state : devices())
    if (state->device == owner)
      return state->index;
  return current_device().index;
}

} // namespace detail

inline status register_host(void* pointer, size_t bytes, unsigned flags) {
  return detail::attempt([&] {
    detail::require(pointer && bytes);
    detail::registry& all = detail::registered();
    detail::require(!all.find(pointer, bytes), status::host_memory_already_registered);
    detail::require(detail::type_of(pointer) == memory_type::unregistered);
    backend::pin(detail::current_device().default_stream.queue, pointer, bytes, flags);
    std::lock_guard lock(all.mutex);
    all.ranges.push_back({static_cast<char*>(pointer), bytes, flags});
  });
}

inline status unregister_host(void* pointer) {
  return detail::unless_exiting([&] {
    detail::device_state& device = detail::current_device();
    device.wait();
    detail::registry& all = detail::registered();
    std::lock_guard lock(all.mutex);
    detail::require(std::erase_if(all.ranges, [&](auto& r) { return r.begin == pointer; }) != 0,
                    status::host_memory_not_registered);
    backend::unpin(device.default_stream.queue, pointer);
  });
}

template <class T> status get_device_pointer(T** on_device, void* on_host, unsigned flags) {
  return detail::answer(on_device, [&] {
    memory_type type = detail::type_of(on_host);
    detail::require(flags == 0 && (type == memory_type::host || type == memory_type::managed));
    return static_cast<T*>(detail::device_address(on_host));
  });
}

inline status get_pointer_attributes(pointer_attributes* attributes, const void* pointer) {
  return detail::answer(attributes, [&]() -> pointer_attributes {
    void* address = const_cast<void*>(pointer);
    switch (memory_type type = detail::type_of(pointer)) {
    case memory_type::unregistered:
      return {type, -2, nullptr, address};
    case memory_type::host:
      return {type, detail::current_device().index, address, address};
    default:
      return {type, detail::owner_of(pointer), address,
              type == memory_type::managed ? address : nullptr};
    }
  });
}

} // namespace cuport
