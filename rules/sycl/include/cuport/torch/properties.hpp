// The properties of PyTorch's devices.
#pragma once

#include <cuport/device_properties.hpp>
#include <cuport/torch/check.hpp>
#include <cuport/torch/guard.h>

namespace cuport::torch {

inline device_properties* properties(c10::DeviceIndex device = -1) {
  static detail::per_device<std::once_flag> asked;
  static detail::per_device<device_properties> all;
  int index = device < 0 ? current_device() : device;
  std::call_once(asked.at(index), [&] { check(get_device_properties(&all[index], index)); });
  return &all[index];
}

} // namespace cuport::torch
