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

// A queue whose work goes to a stream that others own, which may be the default stream.
inline sycl::queue adopt_stream(void* stream, const sycl::context& context,
                                const sycl::device& device) {
  auto rethrow = [](sycl::exception_list errors) { std::rethrow_exception(*errors.begin()); };
  return sycl::detail::make_queue(reinterpret_cast<ur_native_handle_t>(stream), 0, context, &device,
                                  true, sycl::property::queue::in_order(), rethrow,
                                  device.get_backend());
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
