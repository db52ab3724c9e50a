// Allocating, copying and setting memory, with CUDA's rules for when a call has finished.
#pragma once

#include <cuport/stream.hpp>

namespace cuport {

// Copies tell the direction from their pointers, and take this only for the caller's sake.
CUPORT_ENUM(copy_kind, host_to_host, host_to_device, device_to_host, device_to_device, automatic);
CUPORT_ENUM(memory_type, unregistered, host, device, managed);

namespace host_flags {
inline constexpr unsigned none = 0, portable = 1, mapped = 2, write_combined = 4, io_memory = 4,
                          read_only = 8;
}

namespace attach_flags {
inline constexpr unsigned global = 1, host = 2, single = 4;
}

namespace detail {

// Host memory that the program has registered.
struct registry {
  struct range {
    const char* begin;
    size_t bytes;
    unsigned flags;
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

inline memory_type type_of(const void* pointer) {
  switch (sycl::get_pointer_type(pointer, current_device().context)) {
  case sycl::usm::alloc::device:
    return memory_type::device;
  case sycl::usm::alloc::shared:
    return memory_type::managed;
  case sycl::usm::alloc::host:
    return memory_type::host;
  default:
    return registered().find(pointer) ? memory_type::host : memory_type::unregistered;
  }
}

inline void* allocate(size_t bytes, sycl::usm::alloc kind, device_state& device) {
  if (bytes == 0)
    return nullptr;
  void* memory = sycl::aligned_alloc(256, bytes, device.device, device.context, kind);
  detail::require(memory != nullptr, status::memory_allocation);
  return memory;
}

template <class T> status allocate(T** pointer, size_t bytes, sycl::usm::alloc kind) {
  return detail::answer(pointer, [&] {
    *pointer = nullptr;
    return static_cast<T*>(detail::allocate(bytes, kind, current_device()));
  });
}

// Work in flight may still use the memory, on any device.
inline void release(void* pointer) {
  for (device_state* device : devices())
    device->wait();
  if (pool_observer* observer = pools; !observer || observer->may_free(pointer))
    sycl::free(pointer, current_device().context);
}

// Whether a copy in a stream has finished when its call returns.
inline bool blocks(memory_type to, memory_type from) {
  return to == memory_type::unregistered || from == memory_type::unregistered ||
         (to == memory_type::host && from == memory_type::host);
}

// Takes a small pageable source aside, so that the caller need not wait for the stream.
inline constexpr size_t staging_limit = 64 << 10;
inline void copy_staged(stream_state& s, void* to, const void* from, size_t bytes) {
  sycl::queue& queue = detail::ordered_queue(s);
  std::lock_guard lock(s.staging_mutex);
  s.staging.resize(4 * staging_limit);
  if (s.staged + bytes > s.staging.size()) {
    queue.wait_and_throw();
    s.staged = 0;
  }
  backend::copy(queue, to, ::memcpy(&s.staging[s.staged], from, bytes), bytes);
  s.staged += bytes;
}

inline auto copy_work(void* to, const void* from, size_t bytes) {
  return [=](sycl::queue& queue) { backend::copy(queue, to, from, bytes); };
}

} // namespace detail

// Lookup by argument does not follow the using-directive below, so a program's `free(p)` still
// means the C library's when `p` points to a type of ours.
namespace c_names {

template <class T> status malloc(T** pointer, size_t bytes) {
  return detail::allocate(pointer, bytes, sycl::usm::alloc::device);
}

inline status free(void* pointer) {
  return detail::unless_exiting([&] {
    detail::current_device();
    if (!pointer)
      return;
    detail::require(detail::type_of(pointer) >= memory_type::device);
    detail::release(pointer);
  });
}

// Only a copy within device memory may still be running on return.
inline status memcpy(void* to, const void* from, size_t bytes,
                     copy_kind kind = copy_kind::automatic) {
  return detail::attempt([&] {
    detail::require(unsigned(kind) <= copy_kind::automatic, status::invalid_memcpy_direction);
    if (bytes == 0)
      return;
    detail::require(to && from);
    sycl::queue& queue = detail::uncaptured_queue(nullptr);
    backend::copy(queue, to, from, bytes);
    if (detail::type_of(to) != memory_type::device || detail::type_of(from) != memory_type::device)
      queue.wait_and_throw();
  });
}

// Waits only if the host can see the memory.
inline status memset(void* to, int value, size_t bytes) {
  return detail::attempt([&] {
    if (bytes == 0)
      return;
    memory_type type = detail::type_of(to);
    detail::require(type != memory_type::unregistered);
    sycl::queue& queue = detail::uncaptured_queue(nullptr);
    backend::set(queue, to, value, bytes);
    if (type != memory_type::device)
      queue.wait_and_throw();
  });
}

} // namespace c_names
using namespace c_names;

template <class T> status malloc_host(T** pointer, size_t bytes, unsigned = host_flags::none) {
  return detail::allocate(pointer, bytes, sycl::usm::alloc::host);
}

template <class T>
status malloc_shared(T** pointer, size_t bytes, unsigned = attach_flags::global) {
  return detail::allocate(pointer, bytes, sycl::usm::alloc::shared);
}

inline status free_host(void* pointer) {
  return detail::unless_exiting([&] {
    if (!pointer)
      return;
    auto type = sycl::get_pointer_type(pointer, detail::current_device().context);
    detail::require(type == sycl::usm::alloc::host);
    detail::release(pointer);
  });
}

// On return a pageable source has been read, and a pageable destination written.
inline status memcpy_async(void* to, const void* from, size_t bytes, stream s = nullptr) {
  return detail::attempt([&] {
    if (bytes == 0)
      return;
    detail::require(to && from);
    stream_state& state = detail::resolve(s);
    memory_type target = detail::type_of(to), source = detail::type_of(from);
    if (state.capture || !detail::blocks(target, source))
      return detail::enqueue(s, node_type::copy, detail::copy_work(to, from, bytes));
    if (target == memory_type::device && bytes <= detail::staging_limit)
      return detail::copy_staged(state, to, from, bytes);
    backend::copy(detail::ordered_queue(state), to, from, bytes);
    state.queue.wait_and_throw();
  });
}

inline status memcpy_async(void* to, const void* from, size_t bytes, copy_kind,
                           stream s = nullptr) {
  return cuport::memcpy_async(to, from, bytes, s);
}

inline status memset_async(void* to, int value, size_t bytes, stream s = nullptr) {
  return detail::attempt([&] {
    if (bytes == 0)
      return;
    detail::require(to != nullptr);
    detail::enqueue(s, node_type::set,
                    [=](sycl::queue& queue) { backend::set(queue, to, value, bytes); });
  });
}

// A copy between devices follows the earlier work of both, and their later work follows it.
inline status memcpy_peer(void* to, int to_device, const void* from, int from_device,
                          size_t bytes) {
  return detail::attempt([&] {
    detail::device_at(to_device).wait();
    detail::device_at(from_device).wait();
    if (bytes != 0)
      cuport::queue().memcpy(to, from, bytes).wait_and_throw();
  });
}

inline status memcpy_peer_async(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, stream s = nullptr) {
  return detail::attempt([&] {
    detail::device_at(to_device);
    detail::device_at(from_device);
    return cuport::memcpy_async(to, from, bytes, s);
  });
}

} // namespace cuport
