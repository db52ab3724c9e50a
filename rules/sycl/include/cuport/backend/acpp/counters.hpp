// Numbers that kernels keep on a device, and that the host never sees.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

struct counter {
  unsigned value = 0;
  unsigned& get() { return value; }
};
CUPORT_PROCESS_WIDE inline counter grid_arrivals;

} // namespace cuport::backend
