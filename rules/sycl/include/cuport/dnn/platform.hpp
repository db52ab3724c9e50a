// What the layers that SYCL and HIP share ask of SYCL.
#pragma once

#ifdef __ADAPTIVECPP__
#error "cuDNN calls compile only with DPC++."
#endif

#include <cuport/library/call.hpp>
#include <cuport/library/vendor.hpp>

#define CUPORT_DNN_DEVICE

namespace cuport::dnn::detail {

using lane = sycl::queue;
using float16 = sycl::half;

template <class Kernel> void for_each(lane& on, size_t count, const Kernel& kernel) {
  constexpr size_t group = 256;
  on.parallel_for(sycl::nd_range<1>((count + group - 1) / group * group, group),
                  [=](sycl::nd_item<1> item) {
                    if (item.get_global_id(0) < count)
                      kernel(item.get_global_id(0));
                  });
}

inline std::shared_ptr<void> allocate(size_t bytes) {
  return cuport::detail::shared_device_memory(bytes);
}

template <class Action> void enqueue(stream s, Action action) {
  cuport::detail::enqueue(s, node_type::library, action);
}

inline void wait(stream s) { cuport::detail::wait(cuport::detail::locate(s)); }

// Waits for the lane's work. False if the process is ending, when nothing is to be freed.
inline bool finish(lane& on) { return !cuport::detail::exiting && (on.wait(), true); }

// With all of the lane's work in it.
inline void* native_stream(lane& on) {
  if (cuport::detail::has_host_work)
    backend::hand_over(on);
  return backend::native_stream(on);
}

} // namespace cuport::dnn::detail
