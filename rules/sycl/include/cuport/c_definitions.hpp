// Defines the functions of c.h. Any number of a program's C++ files may include it.
#pragma once

#include <cuport/backend/shared/attributes.hpp>
#include <cuport/c.h>
#include <cuport/device.hpp>
#include <cuport/host_memory.hpp>
#include <cuport/pitched.hpp>
#include <cuport/status_text.hpp>

#define CUPORT_DEFINE CUPORT_ONE_OF_MANY cuport_status

extern "C" {

CUPORT_ONE_OF_MANY const char* cuport_error_string(cuport_status status) {
  return cuport::error_string(status);
}
CUPORT_ONE_OF_MANY const char* cuport_error_name(cuport_status status) {
  return cuport::error_name(status);
}
CUPORT_DEFINE cuport_get_last_error() { return cuport::get_last_error(); }
CUPORT_DEFINE cuport_peek_last_error() { return cuport::peek_last_error(); }
CUPORT_DEFINE cuport_get_version(int* version) { return cuport::get_version(version); }

CUPORT_DEFINE cuport_get_device_count(int* count) { return cuport::get_device_count(count); }
CUPORT_DEFINE cuport_get_device(int* device) { return cuport::get_device(device); }
CUPORT_DEFINE cuport_set_device(int device) { return cuport::set_device(device); }
CUPORT_DEFINE cuport_set_device_flags(unsigned flags) { return cuport::set_device_flags(flags); }
CUPORT_DEFINE cuport_reset_device() { return cuport::reset_device(); }
CUPORT_DEFINE cuport_synchronize() { return cuport::synchronize(); }
CUPORT_DEFINE cuport_get_device_properties(cuport_device_properties* properties, int device) {
  return cuport::get_device_properties(properties, device);
}
CUPORT_DEFINE cuport_get_device_attribute(int* value, cuport_device_attribute which, int device) {
  return cuport::get_device_attribute(value, which, device);
}
CUPORT_DEFINE cuport_get_memory_info(size_t* free_bytes, size_t* total_bytes) {
  return cuport::get_memory_info(free_bytes, total_bytes);
}

CUPORT_DEFINE cuport_malloc(void** pointer, size_t bytes) { return cuport::malloc(pointer, bytes); }
CUPORT_DEFINE cuport_malloc_host(void** pointer, size_t bytes) {
  return cuport::malloc_host(pointer, bytes);
}
CUPORT_DEFINE cuport_malloc_host_with_flags(void** pointer, size_t bytes, unsigned flags) {
  return cuport::malloc_host(pointer, bytes, flags);
}
CUPORT_DEFINE cuport_malloc_shared(void** pointer, size_t bytes, unsigned flags) {
  return cuport::malloc_shared(pointer, bytes, flags);
}
CUPORT_DEFINE cuport_malloc_pitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return cuport::malloc_pitch(pointer, pitch, width, height);
}
CUPORT_DEFINE cuport_free(void* pointer) { return cuport::free(pointer); }
CUPORT_DEFINE cuport_free_host(void* pointer) { return cuport::free_host(pointer); }
CUPORT_DEFINE cuport_register_host(void* pointer, size_t bytes, unsigned flags) {
  return cuport::register_host(pointer, bytes, flags);
}
CUPORT_DEFINE cuport_unregister_host(void* pointer) { return cuport::unregister_host(pointer); }
CUPORT_DEFINE cuport_get_device_pointer(void** on_device, void* on_host, unsigned flags) {
  return cuport::get_device_pointer(on_device, on_host, flags);
}
CUPORT_DEFINE cuport_memcpy(void* to, const void* from, size_t bytes, cuport_copy_kind kind) {
  return cuport::memcpy(to, from, bytes, kind);
}
CUPORT_DEFINE cuport_memcpy_async(void* to, const void* from, size_t bytes, cuport_copy_kind kind,
                                  cuport_stream stream) {
  return cuport::memcpy_async(to, from, bytes, kind, stream);
}
CUPORT_DEFINE cuport_memcpy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                               size_t width, size_t height, cuport_copy_kind kind) {
  return cuport::memcpy_2d(to, to_pitch, from, from_pitch, width, height, kind);
}
CUPORT_DEFINE cuport_memcpy_2d_async(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                     size_t width, size_t height, cuport_copy_kind kind,
                                     cuport_stream stream) {
  return cuport::memcpy_2d_async(to, to_pitch, from, from_pitch, width, height, kind, stream);
}
CUPORT_DEFINE cuport_memset_2d(void* to, size_t pitch, int value, size_t width, size_t height) {
  return cuport::memset_2d(to, pitch, value, width, height);
}
CUPORT_DEFINE cuport_memset(void* to, int value, size_t bytes) {
  return cuport::memset(to, value, bytes);
}
CUPORT_DEFINE cuport_memset_async(void* to, int value, size_t bytes, cuport_stream stream) {
  return cuport::memset_async(to, value, bytes, stream);
}

CUPORT_DEFINE cuport_create_stream(cuport_stream* stream) { return cuport::create_stream(stream); }
CUPORT_DEFINE cuport_create_stream_with_flags(cuport_stream* stream, unsigned flags) {
  return cuport::create_stream(stream, flags);
}
CUPORT_DEFINE cuport_create_stream_with_priority(cuport_stream* stream, unsigned flags,
                                                 int priority) {
  return cuport::create_stream(stream, flags, priority);
}
CUPORT_DEFINE cuport_get_priority_range(int* least, int* greatest) {
  return cuport::get_priority_range(least, greatest);
}
CUPORT_DEFINE cuport_launch_host_function(cuport_stream stream, cuport_host_function function,
                                          void* data) {
  return cuport::launch_host_function(stream, function, data);
}
CUPORT_DEFINE cuport_destroy_stream(cuport_stream stream) { return cuport::destroy_stream(stream); }
CUPORT_DEFINE cuport_synchronize_stream(cuport_stream stream) {
  return cuport::synchronize(stream);
}
CUPORT_DEFINE cuport_query_stream(cuport_stream stream) { return cuport::query_stream(stream); }
CUPORT_DEFINE cuport_wait_event(cuport_stream stream, cuport_event event, unsigned flags) {
  return cuport::wait_event(stream, event, flags);
}

CUPORT_DEFINE cuport_create_event(cuport_event* event) { return cuport::create_event(event); }
CUPORT_DEFINE cuport_create_event_with_flags(cuport_event* event, unsigned flags) {
  return cuport::create_event(event, flags);
}
CUPORT_DEFINE cuport_destroy_event(cuport_event event) { return cuport::destroy_event(event); }
CUPORT_DEFINE cuport_record_event(cuport_event event, cuport_stream stream) {
  return cuport::record_event(event, stream);
}
CUPORT_DEFINE cuport_synchronize_event(cuport_event event) {
  return cuport::synchronize_event(event);
}
CUPORT_DEFINE cuport_query_event(cuport_event event) { return cuport::query_event(event); }
CUPORT_DEFINE cuport_elapsed_time(float* milliseconds, cuport_event start, cuport_event stop) {
  return cuport::elapsed_time(milliseconds, start, stop);
}

} // extern "C"

#undef CUPORT_DEFINE
