// Pointers as the numbers that inline PTX takes, and the memory that they point into.
#pragma once

#include <cuport/backend/shared/address.hpp>
#include <cuport/base.hpp>

namespace cuport {

inline size_t local_address(const void* p) { return backend::local_address(p); }
inline void* local_pointer(size_t address) { return backend::from_local_address(address); }
inline size_t global_address(const void* p) { return size_t(p); }
inline void* global_pointer(size_t address) { return (void*)address; }

template <sycl::access::address_space Space> unsigned points_into(const void* p) {
  return sycl::address_space_cast<Space, sycl::access::decorated::no>(
             static_cast<const char*>(p)) != nullptr;
}

} // namespace cuport
