// Addresses in local memory as 32-bit numbers.
#pragma once

#include <cuport/local.hpp>

namespace cuport::backend {

#if defined(__NVPTX__) || defined(__AMDGCN__)

using local_byte = __attribute__((opencl_local)) char;

inline unsigned local_address(const void* p) { return size_t((local_byte*)(char*)p); }
inline void* from_local_address(unsigned address) { return (char*)(local_byte*)size_t(address); }

#else

inline unsigned local_address(const void* p) { return size_t(p); }

// All of a work-group's local memory lies near any one variable in it, which gives the upper bits.
inline void* from_local_address(unsigned address) {
  size_t anchor = size_t(&local_variable<int, struct address_anchor>::get());
  return (void*)(anchor + int(address - unsigned(anchor)));
}

#endif

} // namespace cuport::backend
