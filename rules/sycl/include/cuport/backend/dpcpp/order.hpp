// What streams and events need beyond SYCL 2020's queues.
#pragma once

#include <cuport/backend/dpcpp/runtimes.hpp>

#include <thread>

namespace cuport::backend {

using high_priority = sycl::ext::oneapi::property::queue::priority_high;

// An event that completes with the work submitted so far. The queue's own short form gives a
// finished one if SYCL has submitted nothing since its last wait, whatever a library has.
inline sycl::event mark(sycl::queue& queue) {
  return queue.submit([](sycl::handler& handler) { handler.ext_oneapi_barrier(); });
}

// The same, with profiling information where the device has it.
inline sycl::event timestamp(sycl::queue& queue) {
  if (runs_on<fpga_emulator>(queue))
    return mark(queue);
  return sycl::ext::oneapi::experimental::submit_profiling_tag(queue);
}

// Holds the queue's later work back until the event completes.
inline void wait_for(sycl::queue& queue, const sycl::event& event) {
  // A barrier with a wait list would block the caller while a host function precedes the event.
  sycl::ext::oneapi::experimental::submit(
      queue, [&](sycl::handler& handler) { handler.depends_on(event); });
  backend::repeat();
}

inline constexpr bool host_work_may_wait = true;

void run_on_host(sycl::queue& queue, auto function) {
  queue.submit([&](sycl::handler& handler) { handler.host_task(function); });
}

// Whether `idle` answers at once while other threads may submit. With OpenCL, DPC++'s own query
// releases an event that they still use.
inline bool tells_idle_if_shared(const sycl::queue& queue) {
  return queue.get_backend() != sycl::backend::opencl;
}

// DPC++ goes by the queue's last event, and does not see what a vendor's library has added since.
inline bool has_native_work(const sycl::queue& queue) {
  bool is_cuda = queue.get_backend() == sycl::backend::ext_oneapi_cuda;
  if (!is_cuda && queue.get_backend() != sycl::backend::ext_oneapi_hip)
    return false;
  static auto* query = reinterpret_cast<int (*)(ur_native_handle_t)>([&] {
    for (auto* file : {"libcuda.so.1", "libamdhip64.so.7", "libamdhip64.so.6"})
      if (void* driver = ::dlopen(file, RTLD_LAZY | RTLD_NOLOAD))
        if (void* found = ::dlsym(driver, is_cuda ? "cuStreamQuery" : "hipStreamQuery"))
          return found;
    return static_cast<void*>(nullptr);
  }());
  constexpr int not_ready = 600;
  int32_t unused;
  return query && query(queue.getNative(unused)) == not_ready;
}

inline bool idle(const sycl::queue& queue, bool is_shared = false) {
  if (has_native_work(queue))
    return false;
  // That query submits a marker and looks at once, but PoCL completes it later, on another thread.
  if (!runs_on<pocl>(queue) && (!is_shared || tells_idle_if_shared(queue)))
    return queue.ext_oneapi_empty();
  sycl::event marker = sycl::queue(queue).ext_oneapi_submit_barrier();
  auto is_done = [&] {
    return marker.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  };
  for (int tries = 0; tries < 20 && !is_done(); tries++)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return is_done();
}

} // namespace cuport::backend
