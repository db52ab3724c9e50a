// What streams and events need beyond SYCL 2020's queues.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

inline auto high_priority() { return sycl::property::queue::AdaptiveCpp_priority(-1); }

// Queues share their thread, so host work that waited for another queue would wait for ever.
inline constexpr bool host_work_may_wait = false;

// On the CPU, the queue's own thread runs such an operation in its turn.
sycl::event run_on_host(sycl::queue& queue, auto function) {
  return queue.AdaptiveCpp_enqueue_custom_operation([=](sycl::interop_handle) { function(); });
}

// An event that completes with the work submitted so far, and has profiling information.
inline sycl::event mark(sycl::queue& queue) {
  return run_on_host(queue, [] {});
}
inline sycl::event timestamp(sycl::queue& queue) { return mark(queue); }

// Holds the queue's later work back until the event completes.
inline void wait_for(sycl::queue& queue, const sycl::event& event) {
  queue.AdaptiveCpp_enqueue_custom_operation([](sycl::interop_handle) {}, event);
}

inline bool tells_idle_if_shared(const sycl::queue&) { return true; }

inline bool idle(sycl::queue queue, bool = false) {
  return std::ranges::all_of(queue.get_wait_list(), [](const sycl::event& last) {
    return last.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  });
}

} // namespace cuport::backend
