// Makes a device the current one for as long as an object lives.
#pragma once

#include <cuport/device.hpp>

namespace cuport::collective {

class device_guard {
public:
  explicit device_guard(int device) {
    cuport::get_device(&before);
    cuport::set_device(device);
  }
  device_guard(const device_guard&) = delete;
  ~device_guard() { cuport::set_device(before); }

private:
  int before = 0;
};

} // namespace cuport::collective
