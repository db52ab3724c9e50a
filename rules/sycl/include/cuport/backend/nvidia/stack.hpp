// The stack of each thread, whose size only NVIDIA's driver lets a program set.
#pragma once

#include <cuport/backend/nvidia/driver.hpp>

namespace cuport::backend {

// Frames may be larger than nvcc's, so this asks for twice what the program does, if it can.
inline void reserve_stack(sycl::queue& queue, size_t bytes) {
  if (!backend::has_nvidia_driver(queue.get_device()))
    return;
  nvidia_driver driver(queue.get_device());
  if (driver.call("cuCtxSetLimit", 0, 2 * bytes) != status::success)
    driver("cuCtxSetLimit", 0, bytes);
}

} // namespace cuport::backend
