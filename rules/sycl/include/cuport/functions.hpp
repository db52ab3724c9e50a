// Functions with one signature each, for programs that take the address of an overloaded one.
#pragma once

#include <cuport/event.hpp>
#include <cuport/host_allocation.hpp>
#include <cuport/host_memory.hpp>
#include <cuport/memory.hpp>
#include <cuport/memory_hints.hpp>
#include <cuport/memory_pool.hpp>
#include <cuport/pitched.hpp>
#include <cuport/stream.hpp>
#include <cuport/transfer.hpp>

namespace cuport::functions {

inline status malloc(void** memory, size_t bytes) { return cuport::malloc(memory, bytes); }

inline status malloc_host(void** memory, size_t bytes) {
  return cuport::malloc_host(memory, bytes);
}

inline status malloc_host_with_flags(void** memory, size_t bytes, unsigned flags) {
  return cuport::malloc_host(memory, bytes, flags);
}

inline status malloc_shared(void** memory, size_t bytes, unsigned flags) {
  return cuport::malloc_shared(memory, bytes, flags);
}

inline status malloc_pitch(void** memory, size_t* pitch, size_t width, size_t height) {
  return cuport::malloc_pitch(memory, pitch, width, height);
}

inline status malloc_async(void** memory, size_t bytes, stream on) {
  return cuport::malloc_async(memory, bytes, on);
}

inline status malloc_from_pool(void** memory, size_t bytes, memory_pool pool, stream on) {
  return cuport::malloc_from_pool(memory, bytes, pool, on);
}

inline status get_device_pointer(void** device, void* host, unsigned flags) {
  return cuport::get_device_pointer(device, host, flags);
}

inline status memcpy_async(void* to, const void* from, size_t bytes, copy_kind kind, stream on) {
  return cuport::memcpy_async(to, from, bytes, kind, on);
}

inline status memcpy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                        size_t width, size_t height, copy_kind kind) {
  return cuport::memcpy_2d(to, to_pitch, from, from_pitch, width, height, kind);
}

inline status memcpy_2d_async(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, copy_kind kind, stream on) {
  return cuport::memcpy_2d_async(to, to_pitch, from, from_pitch, width, height, kind, on);
}

inline status memset_2d(void* to, size_t pitch, int value, size_t width, size_t height) {
  return cuport::memset_2d(to, pitch, value, width, height);
}

inline status memset_2d_async(void* to, size_t pitch, int value, size_t width, size_t height,
                              stream on) {
  return cuport::memset_2d_async(to, pitch, value, width, height, on);
}

inline status prefetch(const void* memory, size_t bytes, int device, stream on) {
  return cuport::prefetch(memory, bytes, device, on);
}

inline status advise(const void* memory, size_t bytes, advice hint, int device) {
  return cuport::advise(memory, bytes, hint, device);
}

inline status synchronize_device() { return cuport::synchronize(); }

inline status synchronize_stream(stream on) { return cuport::synchronize(on); }

inline status create_stream(stream* made) { return cuport::create_stream(made); }

inline status create_stream_with_flags(stream* made, unsigned flags) {
  return cuport::create_stream(made, flags);
}

inline status create_event(event* made) { return cuport::create_event(made); }

inline status record_event(event mark, stream on) { return cuport::record_event(mark, on); }

} // namespace cuport::functions
