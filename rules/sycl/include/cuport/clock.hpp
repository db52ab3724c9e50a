// Time in device code.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(clock.hpp)
#include CUPORT_BACKEND(side.hpp)

namespace cuport {

inline long long cycles() { return backend::cycles(); }
inline long long nanoseconds() { return backend::nanoseconds(); }

// Processor time on the host, as from clock(), and cycles on the device.
inline clock_t ticks() {
  CUPORT_ON_DEVICE({ return cycles(); })
  CUPORT_ELSE_ON_HOST({ return ::clock(); })
}

} // namespace cuport
