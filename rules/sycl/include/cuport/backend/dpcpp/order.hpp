// What streams and events need beyond SYCL 2020's queues.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

using high_priority = sycl::ext::oneapi::property::queue::priority_high;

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
  backend::repeat();
}

inline bool idle(const sycl::queue& queue) { return queue.ext_oneapi_empty(); }

} // namespace cuport::backend
