// Names the host or a device as a place for memory.
#pragma once

#include <cuport/base.hpp>

namespace cuport {

CUPORT_ENUM(location_type, invalid, device, host, host_numa, host_numa_current);

namespace types {
struct memory_location {
  location_type type;
  int id;
};
} // namespace types
using types::memory_location;

} // namespace cuport
