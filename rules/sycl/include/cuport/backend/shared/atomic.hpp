// Atomic operations that SYCL lacks, or surrounds with fences that CUDA's do not have.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

template <sycl::memory_scope Scope, class T> auto relaxed(T* address) {
  return sycl::atomic_ref<T, sycl::memory_order::relaxed, Scope>(*address);
}

// Returns the old value.
template <sycl::memory_scope Scope, class T> T compare_exchange(T* address, T expected, T value) {
#ifdef __NVPTX__
  if constexpr (Scope != sycl::memory_scope::system) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
  }
#endif
  backend::relaxed<Scope>(address).compare_exchange_strong(expected, value);
  return expected;
}

// Replaces the value by `next(value)`, and returns the old one.
template <sycl::memory_scope Scope, class T, class Next> T atomic_update(T* address, Next next) {
  T old = backend::relaxed<Scope>(address).load(), assumed;
  do {
    assumed = old;
    old = backend::compare_exchange<Scope>(address, assumed, T(next(assumed)));
  } while (old != assumed);
  return old;
}

template <sycl::memory_scope Scope> unsigned increment(unsigned* address, unsigned limit) {
#ifdef __NVPTX__
  if constexpr (Scope != sycl::memory_scope::system)
    return __nvvm_atom_inc_gen_ui(address, limit);
#endif
  if (limit == UINT_MAX)
    return backend::relaxed<Scope>(address).fetch_add(1);
  return backend::atomic_update<Scope>(address, [=](unsigned n) { return n >= limit ? 0 : n + 1; });
}

template <sycl::memory_scope Scope> unsigned decrement(unsigned* address, unsigned limit) {
#ifdef __NVPTX__
  if constexpr (Scope != sycl::memory_scope::system)
    return __nvvm_atom_dec_gen_ui(address, limit);
#endif
  return backend::atomic_update<Scope>(address,
                                       [=](unsigned n) { return n - 1 >= limit ? limit : n - 1; });
}

} // namespace cuport::backend
