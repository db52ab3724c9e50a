// Hints about where memory is wanted. None of them changes a result.
#pragma once

#include <cuport/host_allocation.hpp>
#include <cuport/location.hpp>
#include <cuport/transfer.hpp>
#include CUPORT_BACKEND(memory.hpp)

namespace cuport {

CUPORT_ENUM(advice, set_read_mostly = 1, unset_read_mostly, set_preferred_location,
            unset_preferred_location, set_accessed_by, unset_accessed_by);
CUPORT_ENUM(access_property, normal, streaming, persisting);
CUPORT_ENUM(stream_attribute, access_window = 1, synchronization_policy = 3, priority = 8);

namespace types {

struct access_window {
  void* base_ptr;
  size_t num_bytes;
  float hitRatio;
  access_property hitProp, missProp;
};

union stream_attribute_value {
  access_window accessPolicyWindow;
  int syncPolicy, priority;
};

} // namespace types
using types::access_window;
using types::stream_attribute_value;

namespace detail {

// A negative index stands for the host.
inline int index_of(memory_location place) {
  return place.type == location_type::device ? place.id : -1;
}

} // namespace detail

// SYCL prefetches only to the stream's device. Elsewhere the memory moves when it is touched.
inline status prefetch(const void* pointer, size_t bytes, int device, stream s = nullptr) {
  return detail::attempt([&] {
    detail::require(pointer != nullptr);
    if (device >= 0 && &detail::device_at(device) == &detail::locate(s).device &&
        detail::type_of(pointer) == memory_type::managed)
      detail::enqueue(s, node_type::copy,
                      [=](sycl::queue& queue) { queue.prefetch(pointer, bytes); });
  });
}

inline status prefetch(const void* pointer, size_t bytes, memory_location place, unsigned,
                       stream s = nullptr) {
  return cuport::prefetch(pointer, bytes, detail::index_of(place), s);
}

inline status advise(const void* pointer, size_t bytes, advice what, int device) {
  return detail::attempt([&] {
    detail::require(pointer != nullptr);
    bool anywhere = device < 0 || what <= advice::unset_read_mostly;
    detail::device_state& about = anywhere ? detail::current_device() : detail::device_at(device);
    backend::advise(about.device, pointer, bytes, what, device < 0);
  });
}

inline status advise(const void* pointer, size_t bytes, advice what, memory_location place) {
  return cuport::advise(pointer, bytes, what, detail::index_of(place));
}

// Shared allocations are open to every stream already.
inline status attach_memory(stream, const void* pointer, size_t = 0,
                            unsigned = attach_flags::single) {
  return detail::attempt([&] { detail::require(pointer != nullptr); });
}

// SYCL cannot set cache aside, so these two have nothing to do.
inline status set_stream_attribute(stream, stream_attribute, const stream_attribute_value* value) {
  return detail::attempt([&] { detail::require(value != nullptr); });
}

inline status reset_persisting_cache() { return status::success; }

} // namespace cuport
