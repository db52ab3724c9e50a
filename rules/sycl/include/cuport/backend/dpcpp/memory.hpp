// Pinning and placing memory.
#pragma once

#include <cuport/backend/nvidia/driver.hpp>

namespace cuport::backend {

inline void pin(const sycl::queue& queue, void* pointer, size_t bytes, unsigned flags) {
  if (has_nvidia_driver(queue.get_device()))
    nvidia_driver(queue.get_device())("cuMemHostRegister_v2", pointer, bytes, flags | 2u);
  else if (queue.get_backend() == sycl::backend::ext_oneapi_level_zero)
    sycl::ext::oneapi::experimental::prepare_for_device_copy(pointer, bytes, queue);
}

inline void unpin(const sycl::queue& queue, void* pointer) {
  if (has_nvidia_driver(queue.get_device()))
    nvidia_driver(queue.get_device())("cuMemHostUnregister", pointer);
  else if (queue.get_backend() == sycl::backend::ext_oneapi_level_zero)
    sycl::ext::oneapi::experimental::release_from_device_copy(pointer, queue);
}

// The address at which kernels reach memory that `pin` was given.
inline void* map_pinned(const sycl::device& device, void* pointer) {
  if (has_nvidia_driver(device))
    nvidia_driver{device}("cuMemHostGetDevicePointer_v2", &pointer, pointer, 0u);
  else
    detail::require(device.has(sycl::aspect::usm_system_allocations), status::not_supported);
  return pointer;
}

// Advice is only a hint, so a refusal is no error.
inline void advise(const sycl::device& device, const void* pointer, size_t bytes, int advice,
                   bool about_host) {
  if (has_nvidia_driver(device)) {
    nvidia_driver driver(device);
    driver.call("cuMemAdvise", pointer, bytes, advice, about_host ? -1 : driver.ordinal);
  }
}

} // namespace cuport::backend
