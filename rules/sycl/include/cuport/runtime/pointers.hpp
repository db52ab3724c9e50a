// What kind of memory a pointer leads to.
#pragma once

#include <cuport/memory.hpp>
#include <cuport/runtime/streams.hpp>

namespace cuport {

CUPORT_ENUM(memory_type, unregistered, host, device, managed);

namespace detail {

// Memory that the program has registered or mapped, and that SYCL may not know.
struct registry {
  struct range {
    const char* begin;
    size_t bytes;
    unsigned flags;
    memory_type type = memory_type::host;
  };
  std::mutex mutex;
  std::vector<range> ranges;

  std::optional<range> find(const void* pointer, size_t bytes = 1) {
    auto begin = static_cast<const char*>(pointer);
    std::lock_guard lock(mutex);
    for (const range& r : ranges)
      if (begin < r.begin + r.bytes && r.begin < begin + bytes)
        return r;
    return std::nullopt;
  }
};

CUPORT_PROCESS_WIDE inline registry& registered() {
  static registry& all = *new registry;
  return all;
}

// A framework defines this to say that kernels use memory which SYCL has not allocated.
extern "C" [[gnu::weak]] bool cuport_has_host_tensors();

inline memory_type type_of(const void* pointer, const device_state& device = current_device()) {
  switch (sycl::get_pointer_type(pointer, device.context)) {
  case alloc::device:
    return memory_type::device;
  case alloc::shared:
    return memory_type::managed;
  case alloc::host:
    return memory_type::host;
  default:
    if (cuport_has_host_tensors && cuport_has_host_tensors())
      return memory_type::managed;
    auto known = registered().find(pointer);
    return known ? known->type : memory_type::unregistered;
  }
}

// Frees what `allocate` gave, unless a reset has. No work may be using it.
inline void deallocate(void* pointer, device_state& device) {
  detail::notify(&observer::freed, pointer);
  if (sycl::get_pointer_type(pointer, device.context) != alloc::unknown)
    sycl::free(pointer, device.context);
}

} // namespace detail
} // namespace cuport
