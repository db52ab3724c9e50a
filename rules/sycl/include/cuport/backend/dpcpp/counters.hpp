// Numbers that kernels keep on a device, and that the host never sees.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

inline extension::device_global<unsigned> grid_arrivals;

} // namespace cuport::backend
