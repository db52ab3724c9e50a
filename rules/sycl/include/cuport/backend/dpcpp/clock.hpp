// The device's counters.
#pragma once

#include <cuport/backend/nvidia/select.hpp>

namespace cuport::backend {

// SPIR-V has no clock. This one advances when it is read, so that loops which wait on it end.
inline sycl::ext::oneapi::experimental::device_global<long long> clock_readings;

#if defined(__NVPTX__)

inline long long cycles() { return __nvvm_read_ptx_sreg_clock64(); }

inline long long nanoseconds() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

#else

inline long long cycles() {
#if defined(__AMDGCN__)
  return __builtin_readcyclecounter();
#elif defined(__SYCL_DEVICE_ONLY__)
  using counter =
      sycl::atomic_ref<long long, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  return counter(clock_readings.get()) += 32;
#else
  return ::clock();
#endif
}

inline long long nanoseconds() { return cycles(); }

#endif

} // namespace cuport::backend
