// Allocating and copying device memory, with CUDA's rules for when a call has finished.
#pragma once

#include <cuport/queue.hpp>

CUPORT_UNOPTIMISED_BEGIN
namespace cuport {

// Copies tell the direction from their pointers, and take this only for the caller's sake.
CUPORT_ENUM(copy_kind, host_to_host, host_to_device, device_to_host, device_to_device, automatic);

namespace detail {
using sycl::usm::alloc;
inline alloc kind_of(const void* p) { return sycl::get_pointer_type(p, current_device().context); }

inline void* allocate(size_t bytes, alloc kind, device_state& device = current_device()) {
  device.check();
  size_t held = bytes + (bytes > 4096 ? -bytes % 512 : 0); // CUDA's padding hides small overruns.
  void* memory = sycl::aligned_alloc(256, held, device.device, device.context, kind);
  detail::require(memory || bytes == 0, status::memory_allocation);
  if (memory && bytes <= 32 << 20 && device.device.is_cpu()) // Larger blocks are fresh pages.
    ::memset(memory, 0, bytes); // Programs count on the zeros that a GPU's fresh memory holds.
  detail::notify(&observer::allocated, device, memory, bytes, kind);
  return memory;
}

template <class T> status allocate(T** pointer, size_t bytes, alloc kind) {
  return detail::answer(pointer, [&] { return *pointer = nullptr, (T*)allocate(bytes, kind); });
}

inline void release(void* pointer, bool is_of_right_kind) {
  detail::require(is_of_right_kind || !pointer);
  if (!pointer)
    return current_device().check();
  for (device_state* device : devices()) // Work in flight may use the memory, on any device.
    device->wait();
  detail::notify(&observer::before_free, pointer), detail::notify(&observer::freed, pointer);
  sycl::free(pointer, current_device().context);
  current_device().check();
}

} // namespace detail

// Lookup by argument does not reach these, so a program's `free(p)` still means the C library's.
namespace c_names {

template <class T> status malloc(T** pointer, size_t bytes) {
  return detail::allocate(pointer, bytes, detail::alloc::device);
}

inline status free(void* p) {
  using enum detail::alloc;
  return detail::unless_exiting(
      [&] { detail::release(p, detail::kind_of(p) == device || detail::kind_of(p) == shared); });
}

// Only a copy within device memory may still be running on return.
inline status memcpy(void* to, const void* from, size_t bytes, copy_kind kind = {}) {
  return bytes == 0 ? status::success : detail::attempt<true>([&] {
    using namespace detail;
    require(to && from), require(kind <= copy_kind::automatic, status::invalid_memcpy_direction);
    backend::memcpy(ordered_queue(locate(nullptr)), to, from, to == from ? 0 : bytes);
    if (kind_of(to) != alloc::device || kind_of(from) != alloc::device)
      detail::wait(locate(nullptr));
  });
}

} // namespace c_names
using namespace c_names;

} // namespace cuport
CUPORT_UNOPTIMISED_END
