// Time in device code.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(clock.hpp)

namespace cuport {

inline long long cycles() { return backend::cycles(); }
inline long long nanoseconds() { return backend::nanoseconds(); }

// Processor time on the host, as from clock(), and cycles on the device.
inline clock_t ticks() {
#ifdef CUPORT_DEVICE_PASS
  return cycles();
#else
  return ::clock();
#endif
}

} // namespace cuport
