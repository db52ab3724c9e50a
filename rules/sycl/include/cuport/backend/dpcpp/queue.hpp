// What streams and events need beyond SYCL 2020's queues.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

inline sycl::queue make_queue(const sycl::device& device, bool urgent) {
  auto rethrow = [](sycl::exception_list errors) {
    for (const std::exception_ptr& error : errors)
      std::rethrow_exception(error);
  };
  auto make = [&](auto... properties) {
    sycl::property::queue::in_order in_order;
    if (urgent)
      return sycl::queue(
          device, rethrow,
          {in_order, sycl::ext::oneapi::property::queue::priority_high(), properties...});
    return sycl::queue(device, rethrow, {in_order, properties...});
  };
  // Profiling slows every submission, so it is on only where timestamps need it.
  if (device.has(sycl::aspect::ext_oneapi_queue_profiling_tag))
    return make();
  return make(sycl::property::queue::enable_profiling());
}

// An event that completes with the work submitted so far.
inline sycl::event mark(sycl::queue& queue) { return queue.ext_oneapi_submit_barrier(); }

// The same, with profiling information.
inline sycl::event timestamp(sycl::queue& queue) {
  return sycl::ext::oneapi::experimental::submit_profiling_tag(queue);
}

// Holds the queue's later work back until the event completes.
inline void wait_for(sycl::queue& queue, const sycl::event& event) {
  // A barrier with a wait list would block the caller while a host function precedes the event.
  sycl::ext::oneapi::experimental::submit(
      queue, [&](sycl::handler& handler) { handler.depends_on(event); });
}

inline bool idle(const sycl::queue& queue) { return queue.ext_oneapi_empty(); }

// These two make no event, which saves time.
inline void copy(sycl::queue& queue, void* to, const void* from, size_t bytes) {
  sycl::ext::oneapi::experimental::memcpy(queue, to, from, bytes);
}

inline void set(sycl::queue& queue, void* to, int value, size_t bytes) {
  sycl::ext::oneapi::experimental::memset(queue, to, value, bytes);
}

} // namespace cuport::backend
