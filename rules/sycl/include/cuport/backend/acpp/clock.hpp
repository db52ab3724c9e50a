// The host's steady clock, which kernels on the CPU can read.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

inline long long nanoseconds() {
  timespec now;
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000ll + now.tv_nsec;
}

inline long long cycles() { return nanoseconds(); }

} // namespace cuport::backend
