/* The runtime for C files, and for headers that C and C++ share. In C++ the types are those of
   the other headers. One C++ file of the program includes c_definitions.hpp. */
#pragma once

#include <stddef.h>

/* clang-format off */
#define CUPORT_STATUSES(X) \
  X(cuport_success, 0) \
  X(cuport_error_invalid_value, 1) \
  X(cuport_error_memory_allocation, 2) \
  X(cuport_error_initialization_error, 3) \
  X(cuport_error_unloading, 4) \
  X(cuport_error_invalid_configuration, 9) \
  X(cuport_error_invalid_device_pointer, 17) \
  X(cuport_error_invalid_memcpy_direction, 21) \
  X(cuport_error_insufficient_driver, 35) \
  X(cuport_error_devices_unavailable, 46) \
  X(cuport_error_no_device, 100) \
  X(cuport_error_invalid_device, 101) \
  X(cuport_error_invalid_resource_handle, 400) \
  X(cuport_error_not_ready, 600) \
  X(cuport_error_illegal_address, 700) \
  X(cuport_error_launch_out_of_resources, 701) \
  X(cuport_error_launch_timeout, 702) \
  X(cuport_error_launch_failure, 719) \
  X(cuport_error_not_supported, 801) \
  X(cuport_error_unknown, 999)

#define CUPORT_COPY_KINDS(X) \
  X(cuport_host_to_host, 0) \
  X(cuport_host_to_device, 1) \
  X(cuport_device_to_host, 2) \
  X(cuport_device_to_device, 3) \
  X(cuport_copy_automatic, 4)

#define CUPORT_ATTRIBUTES(X) \
  X(cuport_attribute_max_threads_per_block, 1) \
  X(cuport_attribute_max_shared_memory_per_block, 8) \
  X(cuport_attribute_warp_size, 10) \
  X(cuport_attribute_clock_rate, 13) \
  X(cuport_attribute_multiprocessor_count, 16) \
  X(cuport_attribute_compute_mode, 20) \
  X(cuport_attribute_memory_clock_rate, 36) \
  X(cuport_attribute_global_memory_bus_width, 37) \
  X(cuport_attribute_l2_cache_size, 38) \
  X(cuport_attribute_max_threads_per_multiprocessor, 39) \
  X(cuport_attribute_compute_capability_major, 75) \
  X(cuport_attribute_compute_capability_minor, 76)
/* clang-format on */

#ifdef __cplusplus

/* A C header is often included inside `extern "C"`. */
extern "C++" {
#include <cuport/device_attributes.hpp>
#include <cuport/event.hpp>
#include <cuport/host_allocation.hpp>
#include <cuport/transfer.hpp>
}

using cuport_status = cuport::status;
using cuport_copy_kind = cuport::copy_kind;
using cuport_device_attribute = cuport::device_attribute;
using cuport_device_properties = cuport::device_properties;
using cuport_stream_state = cuport::stream_state;
using cuport_event_state = cuport::event_state;

#define CUPORT_STATUS(name, value) inline constexpr auto name = cuport_status(value);
#define CUPORT_COPY_KIND(name, value) inline constexpr auto name = cuport_copy_kind(value);
#define CUPORT_ATTRIBUTE(name, value) inline constexpr auto name = cuport_device_attribute(value);
/* clang-format off */
CUPORT_STATUSES(CUPORT_STATUS)
CUPORT_COPY_KINDS(CUPORT_COPY_KIND)
CUPORT_ATTRIBUTES(CUPORT_ATTRIBUTE)
/* clang-format on */

#define CUPORT_OR(value) = value
extern "C" {

#else

#define CUPORT_RUNTIME 1
#define CUPORT_RUNTIME_VERSION 13000

#define CUPORT_ENUMERATOR(name, value) name = value,
typedef enum cuport_status {
  CUPORT_STATUSES(CUPORT_ENUMERATOR) cuport_status_limit = 10000
} cuport_status;
typedef enum cuport_copy_kind { CUPORT_COPY_KINDS(CUPORT_ENUMERATOR) } cuport_copy_kind;
typedef enum cuport_device_attribute {
  CUPORT_ATTRIBUTES(CUPORT_ENUMERATOR)
} cuport_device_attribute;

typedef struct cuport_device_properties {
  struct {
    char bytes[16];
  } uuid;
#include <cuport/runtime/device_members.h>
} cuport_device_properties;

typedef struct cuport_stream_state cuport_stream_state;
typedef struct cuport_event_state cuport_event_state;

#define CUPORT_OR(value)

#endif

typedef cuport_stream_state* cuport_stream;
typedef cuport_event_state* cuport_event;
typedef void (*cuport_host_function)(void* data);

enum {
  cuport_stream_default = 0,
  cuport_stream_non_blocking = 1,
  cuport_event_default = 0,
  cuport_event_blocking_sync = 1,
  cuport_event_disable_timing = 2,
  cuport_host_default = 0,
  cuport_host_portable = 1,
  cuport_host_mapped = 2,
  cuport_host_write_combined = 4,
  cuport_attach_global = 1,
  cuport_device_schedule_auto = 0,
  cuport_device_schedule_spin = 1,
  cuport_device_schedule_yield = 2,
  cuport_device_blocking_sync = 4,
  cuport_device_map_host = 8,
  cuport_compute_mode_shared = 0,
  cuport_compute_mode_prohibited = 2
};

const char* cuport_error_string(cuport_status status);
const char* cuport_error_name(cuport_status status);
cuport_status cuport_get_last_error(void);
cuport_status cuport_peek_last_error(void);
cuport_status cuport_get_version(int* version);

cuport_status cuport_get_device_count(int* count);
cuport_status cuport_get_device(int* device);
cuport_status cuport_set_device(int device);
cuport_status cuport_set_device_flags(unsigned flags);
cuport_status cuport_reset_device(void);
cuport_status cuport_synchronize(void);
cuport_status cuport_get_device_properties(cuport_device_properties* properties, int device);
cuport_status cuport_get_device_attribute(int* value, cuport_device_attribute which, int device);
cuport_status cuport_get_memory_info(size_t* free_bytes, size_t* total_bytes);

cuport_status cuport_malloc(void** pointer, size_t bytes);
cuport_status cuport_malloc_host(void** pointer, size_t bytes);
cuport_status cuport_malloc_host_with_flags(void** pointer, size_t bytes, unsigned flags);
cuport_status cuport_malloc_shared(void** pointer, size_t bytes, unsigned flags CUPORT_OR(1));
cuport_status cuport_malloc_pitch(void** pointer, size_t* pitch, size_t width, size_t height);
cuport_status cuport_free(void* pointer);
cuport_status cuport_free_host(void* pointer);
cuport_status cuport_register_host(void* pointer, size_t bytes, unsigned flags);
cuport_status cuport_unregister_host(void* pointer);
cuport_status cuport_get_device_pointer(void** on_device, void* on_host, unsigned flags);
cuport_status cuport_memcpy(void* to, const void* from, size_t bytes, cuport_copy_kind kind);
cuport_status cuport_memcpy_async(void* to, const void* from, size_t bytes, cuport_copy_kind kind,
                                  cuport_stream stream CUPORT_OR(0));
cuport_status cuport_memcpy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                               size_t width, size_t height, cuport_copy_kind kind);
cuport_status cuport_memcpy_2d_async(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                     size_t width, size_t height, cuport_copy_kind kind,
                                     cuport_stream stream CUPORT_OR(0));
cuport_status cuport_memset_2d(void* to, size_t pitch, int value, size_t width, size_t height);
cuport_status cuport_memset(void* to, int value, size_t bytes);
cuport_status cuport_memset_async(void* to, int value, size_t bytes,
                                  cuport_stream stream CUPORT_OR(0));

cuport_status cuport_create_stream(cuport_stream* stream);
cuport_status cuport_create_stream_with_flags(cuport_stream* stream, unsigned flags);
cuport_status cuport_create_stream_with_priority(cuport_stream* stream, unsigned flags,
                                                 int priority);
cuport_status cuport_get_priority_range(int* least, int* greatest);
cuport_status cuport_launch_host_function(cuport_stream stream, cuport_host_function function,
                                          void* data);
cuport_status cuport_destroy_stream(cuport_stream stream);
cuport_status cuport_synchronize_stream(cuport_stream stream);
cuport_status cuport_query_stream(cuport_stream stream);
cuport_status cuport_wait_event(cuport_stream stream, cuport_event event,
                                unsigned flags CUPORT_OR(0));

cuport_status cuport_create_event(cuport_event* event);
cuport_status cuport_create_event_with_flags(cuport_event* event, unsigned flags);
cuport_status cuport_destroy_event(cuport_event event);
cuport_status cuport_record_event(cuport_event event, cuport_stream stream CUPORT_OR(0));
cuport_status cuport_synchronize_event(cuport_event event);
cuport_status cuport_query_event(cuport_event event);
cuport_status cuport_elapsed_time(float* milliseconds, cuport_event start, cuport_event stop);

#ifdef __cplusplus
}

/* C++ may pass the address of any pointer. */
extern "C++" {
template <class T> cuport_status cuport_malloc(T** pointer, size_t bytes) {
  return cuport::malloc(pointer, bytes);
}
template <class T> cuport_status cuport_malloc_host(T** pointer, size_t bytes) {
  return cuport::malloc_host(pointer, bytes);
}
template <class T>
cuport_status cuport_malloc_host_with_flags(T** pointer, size_t bytes, unsigned flags) {
  return cuport::malloc_host(pointer, bytes, flags);
}
template <class T>
cuport_status cuport_malloc_shared(T** pointer, size_t bytes, unsigned flags = 1) {
  return cuport::malloc_shared(pointer, bytes, flags);
}
}
#endif
