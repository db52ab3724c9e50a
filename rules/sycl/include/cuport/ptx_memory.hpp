// PTX's addresses, ordered accesses and asynchronous copies.
#pragma once

#include <cuport/address.hpp>
#include <cuport/cache.hpp>
#include <cuport/vector_types.hpp>

namespace cuport::ptx {

// `base` is a pointer or a number.
template <class T> T* at(auto base, int offset = 0) { return (T*)((char*)base + offset); }
template <class T> T* local_at(auto base, int offset = 0) {
  return (T*)local_pointer(size_t(base) + offset);
}

// Orders what happens while it lives.
class fences {
  sycl::memory_order order;
  sycl::memory_scope scope;

public:
  fences(sycl::memory_order order, sycl::memory_scope scope) : order(order), scope(scope) {
    if (order == sycl::memory_order::release || order == sycl::memory_order::acq_rel)
      sycl::atomic_fence(sycl::memory_order::acq_rel, scope);
  }

  ~fences() {
    if (order == sycl::memory_order::acquire || order == sycl::memory_order::acq_rel)
      sycl::atomic_fence(sycl::memory_order::acq_rel, scope);
  }
};

template <class T> T ordered_load(T* from, sycl::memory_order order, sycl::memory_scope scope) {
  fences around(order, scope);
  return cuport::load_volatile(from);
}

template <class T>
void ordered_store(T* to, std::type_identity_t<T> value, sycl::memory_order order,
                   sycl::memory_scope scope) {
  fences around(order, scope);
  cuport::store_volatile(to, value);
}

// Bytes after the first `present` are set to 0. Other vendors' devices copy at once.
template <unsigned Bytes> void copy_async(char* to, const char* from, unsigned present = Bytes) {
  CUPORT_ON_NVIDIA_FROM(800, return nvidia::copy_async<Bytes>(local_address(to), from, present));
  if (present >= Bytes)
    ::memcpy(std::assume_aligned<Bytes>(to), std::assume_aligned<Bytes>(from), Bytes);
  else
    for (unsigned i = 0; i < Bytes; i++)
      to[i] = i < present ? from[i] : 0;
}

inline void commit_copies() { CUPORT_ON_NVIDIA_FROM(800, nvidia::commit_copies()); }
template <unsigned Pending> void wait_for_copies() {
  CUPORT_ON_NVIDIA_FROM(800, nvidia::wait_for_copies<Pending>());
}

inline void wait_for_all_copies() {
  commit_copies();
  wait_for_copies<0>();
}

} // namespace cuport::ptx
