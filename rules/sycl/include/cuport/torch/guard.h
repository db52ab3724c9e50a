// PyTorch's current device. The CPU counts as device 0, and a CPU tensor's -1 stands for it too.
#pragma once

#include <cuport/torch/device.h>

#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>

namespace cuport::torch {

inline c10::impl::VirtualGuardImpl devices() { return device_type(); }

inline c10::DeviceIndex device_count() { return devices().deviceCount(); }
inline bool is_available() { return device_count() > 0; }

inline c10::DeviceIndex current_device() {
  return std::max<c10::DeviceIndex>(devices().getDevice().index(), 0);
}

inline c10::Device device_or_current(c10::DeviceIndex index) {
  return torch::device(index < 0 ? current_device() : index);
}

inline void set_device(c10::DeviceIndex index) { devices().setDevice(torch::device(index)); }

inline void synchronize(c10::DeviceIndex index = -1) {
  if (device_type() != c10::DeviceType::CPU)
    devices().synchronizeDevice(torch::device_or_current(index).index());
}

// Makes a device current until its own end.
class device_guard {
  c10::OptionalDeviceGuard guard;

public:
  device_guard() = default;
  explicit device_guard(std::optional<c10::Device> device) { device ? set_device(*device) : void(); }
  explicit device_guard(std::optional<c10::DeviceIndex> at) { at ? set_index(*at) : void(); }
  explicit device_guard(c10::Device device) { set_device(device); }
  explicit device_guard(c10::DeviceIndex index) { set_index(index); }

  void set_device(c10::Device device) {
    TORCH_CHECK(torch::on_device(device), "kernels run on ", device_type(), ", not on ", device);
    guard.reset_device(device);
  }
  void reset_device(c10::Device device) { set_device(device); }
  void set_index(c10::DeviceIndex index) { set_device(torch::device(index)); }
};

} // namespace cuport::torch
