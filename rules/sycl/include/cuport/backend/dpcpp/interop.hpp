// The streams of NVIDIA's and AMD's runtimes that stand behind queues.
#pragma once

#include <cuport/base.hpp>

#include <future>

namespace cuport::backend {

inline bool runs_cuda(const sycl::device& device) {
  return device.get_backend() == sycl::backend::ext_oneapi_cuda;
}

inline bool runs_hip(const sycl::device& device) {
  return device.get_backend() == sycl::backend::ext_oneapi_hip;
}

// Also makes the queue's device the one that this thread's native calls go to.
inline void* native_stream(const sycl::queue& queue) {
  int32_t unused;
  return reinterpret_cast<void*>(queue.getNative(unused));
}

// Work that follows a host function stays with DPC++ until that has run. This waits until all of
// the queue's work is in its native stream, but not until the device has done it.
inline void hand_over(sycl::queue& queue) {
  auto reached = std::make_shared<std::promise<void>>();
  queue.submit([&](sycl::handler& handler) {
    handler.ext_codeplay_enqueue_native_command(
        [=](sycl::interop_handle) { reached->set_value(); });
  });
  reached->get_future().wait();
}

} // namespace cuport::backend
