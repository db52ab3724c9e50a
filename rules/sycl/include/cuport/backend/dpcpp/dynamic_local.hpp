// Leads from any function to the local memory that the launch asked for.
#pragma once

#pragma clang system_header // allows sycl_global_var

#include <cuport/backend/dpcpp/launch.hpp>

namespace cuport::backend {

#if defined(__NVPTX__) || defined(__AMDGCN__)
// These targets place an array of unknown size at the start of a kernel's only local accessor.
extern "C" __attribute__((sycl_global_var, address_space(3), aligned(128))) char cuport_dynamic[];

inline void* dynamic_local_bytes() { return (void*)cuport_dynamic; }
#elif defined(__SYCL_DEVICE_ONLY__)
inline void* dynamic_local_bytes() {
  return __builtin_assume_aligned((char*)*&dynamic_local_start, 16);
}
#else
inline void* dynamic_local_bytes() { return nullptr; }
#endif

} // namespace cuport::backend
