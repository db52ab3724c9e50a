// Setting memory, and copies in a stream or between devices.
#pragma once

#include <cuport/runtime/pointers.hpp>
#include <cuport/stream.hpp>

namespace cuport {
namespace detail {

// Whether a copy in a stream has finished when its call returns.
inline bool blocks(memory_type to, memory_type from) {
  return to == memory_type::unregistered || from == memory_type::unregistered ||
         (to == memory_type::host && from == memory_type::host);
}

// Takes a small pageable source aside, so that the caller need not wait for the stream.
inline constexpr size_t staging_limit = 64 << 10;
inline void copy_staged(stream_state& state, void* to, const void* from, size_t bytes) {
  sycl::queue& queue = detail::ordered_queue(state);
  stream_details& s = detail::details_of(state);
  std::lock_guard lock(s.staging_mutex);
  s.staging.resize(4 * staging_limit);
  if (s.staged + bytes > s.staging.size()) {
    queue.wait_and_throw();
    s.staged = 0;
  }
  backend::memcpy(queue, to, ::memcpy(&s.staging[s.staged], from, bytes), bytes);
  s.staged += bytes;
}

inline auto copy_work(void* to, const void* from, size_t bytes) {
  return [=](sycl::queue& queue) { backend::memcpy(queue, to, from, to == from ? 0 : bytes); };
}

} // namespace detail

namespace c_names {

// Waits only if the host can see the memory.
inline status memset(void* to, int value, size_t bytes) {
  return bytes == 0 ? status::success : detail::attempt<true>([&] {
    memory_type type = detail::type_of(to);
    detail::require(type != memory_type::unregistered);
    backend::memset(detail::ordered_queue(detail::locate(nullptr)), to, value, bytes);
    if (type != memory_type::device)
      detail::wait(detail::locate(nullptr));
  });
}

} // namespace c_names

inline status memset_async(void* to, int value, size_t bytes, stream s = nullptr) {
  return bytes == 0 ? status::success : detail::attempt<true>([&] {
    detail::require(detail::type_of(to, detail::locate(s).device) != memory_type::unregistered);
    detail::enqueue(s, node_type::set,
                    [=](sycl::queue& queue) { backend::memset(queue, to, value, bytes); });
  });
}

// On return a pageable source has been read, and a pageable destination written.
inline status memcpy_async(void* to, const void* from, size_t bytes, stream s = nullptr) {
  return bytes == 0 ? status::success : detail::attempt<true>([&] {
    detail::require(to && from);
    stream_state& state = detail::locate(s);
    memory_type target = detail::type_of(to, state.device);
    if (state.capture || !detail::blocks(target, detail::type_of(from, state.device)))
      return detail::enqueue(s, node_type::copy, detail::copy_work(to, from, bytes));
    if (target == memory_type::device && bytes <= detail::staging_limit)
      return detail::copy_staged(state, to, from, bytes);
    detail::copy_work(to, from, bytes)(detail::ordered_queue(state));
    detail::wait(state);
  });
}

inline status memcpy_async(void* to, const void* from, size_t bytes, copy_kind,
                           stream s = nullptr) {
  return cuport::memcpy_async(to, from, bytes, s);
}

// A copy between devices follows the earlier work of both, and their later work follows it.
inline status memcpy_peer(void* to, int to_device, const void* from, int from_device,
                          size_t bytes) {
  return detail::attempt([&] {
    detail::device_at(to_device).wait().check();
    detail::device_at(from_device).wait().check();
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
