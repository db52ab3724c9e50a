// What SYCL tells of a device, for `monitor.hpp`.
#pragma once

#include <cuport/device.hpp>
#include <cuport/library/vendor.hpp>

namespace cuport::monitor::detail {

inline int device_count() {
  int count = 0;
  return cuport::get_device_count(&count), count;
}

inline bool has_nvidia_devices() {
  return device_count() && vendor::maker_of() == vendor::maker::nvidia;
}

template <class Facts> Facts read_facts(int index) {
  using namespace sycl::info::device;
  auto& state = cuport::detail::device_at(index);
  Facts found{state.device.get_info<name>(), state.device.get_info<driver_version>()};
  found.megahertz = state.device.get_info<max_clock_frequency>();
  auto* before = std::exchange(cuport::detail::selected, &state);
  cuport::get_memory_info(&found.free, &found.total);
  cuport::detail::selected = before;
  return found;
}

} // namespace cuport::monitor::detail
