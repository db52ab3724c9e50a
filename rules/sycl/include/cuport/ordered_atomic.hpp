// Atomic operations that take their memory order and scope as arguments.
#pragma once

#include <cuport/base.hpp>

namespace cuport::ordered {

using order = sycl::memory_order;
using scope = sycl::memory_scope;

template <class T> auto ref(T* address) {
  using value = std::remove_cv_t<T>;
  return sycl::atomic_ref<value, order::relaxed, scope::device>(*const_cast<value*>(address));
}

// SYCL has no atomics narrower than 32 bits; a volatile access of those is whole on every device.
template <class T> std::remove_cv_t<T> load(T* address, order o, scope s = scope::system) {
  if constexpr (sizeof(T) >= 4) {
    return ordered::ref(address).load(o, s);
  } else {
    std::remove_cv_t<T> value = *const_cast<volatile T*>(address);
    sycl::atomic_fence(o, s);
    return value;
  }
}

template <class T>
void store(T* address, std::remove_cv_t<T> value, order o, scope s = scope::system) {
  if constexpr (sizeof(T) >= 4) {
    ordered::ref(address).store(value, o, s);
  } else {
    sycl::atomic_fence(o, s);
    *const_cast<volatile T*>(address) = value;
  }
}

template <class T>
T fetch_add(T* address, std::remove_cv_t<T> value, order o, scope s = scope::system) {
  return ordered::ref(address).fetch_add(value, o, s);
}

template <class T>
T exchange(T* address, std::remove_cv_t<T> value, order o, scope s = scope::system) {
  return ordered::ref(address).exchange(value, o, s);
}

} // namespace cuport::ordered
