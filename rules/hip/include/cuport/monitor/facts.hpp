// What HIP tells of a device, for `monitor.hpp`.
#pragma once

#include <hip/hip_runtime.h>

#include <string>

namespace cuport::monitor::detail {

inline int device_count() {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess ? count : 0;
}

inline bool has_nvidia_devices() { return false; }

template <class Facts> Facts read_facts(int index) {
  hipDeviceProp_t device{};
  int driver = 0, before = 0;
  (void)hipGetDeviceProperties(&device, index), (void)hipDriverGetVersion(&driver);
  Facts found{device.name, std::to_string(driver)};
  found.megahertz = device.clockRate / 1000;
  (void)hipGetDevice(&before), (void)hipSetDevice(index);
  (void)hipMemGetInfo(&found.free, &found.total), (void)hipSetDevice(before);
  return found;
}

} // namespace cuport::monitor::detail
