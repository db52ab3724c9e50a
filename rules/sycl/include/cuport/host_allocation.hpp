// Memory that the host can reach too: pinned, or moving between the host and the devices.
#pragma once

#include <cuport/memory.hpp>

namespace cuport {

namespace host_flags {
inline constexpr unsigned none = 0, portable = 1, mapped = 2, write_combined = 4, io_memory = 4,
                          read_only = 8;
}

namespace attach_flags {
inline constexpr unsigned global = 1, host = 2, single = 4;
}

template <class T> status malloc_host(T** pointer, size_t bytes, unsigned = host_flags::none) {
  return detail::allocate(pointer, bytes, sycl::usm::alloc::host);
}

template <class T>
status malloc_shared(T** pointer, size_t bytes, unsigned = attach_flags::global) {
  return detail::allocate(pointer, bytes, sycl::usm::alloc::shared);
}

inline status free_host(void* pointer) {
  return detail::unless_exiting(
      [&] { detail::release(pointer, detail::kind_of(pointer) == sycl::usm::alloc::host); });
}

} // namespace cuport
