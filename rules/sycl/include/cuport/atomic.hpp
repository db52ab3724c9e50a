// Relaxed atomic operations on local or global memory. Each returns the old value.
#pragma once

#include <cuport/base.hpp>

namespace cuport {
namespace detail {

template <class T>
concept atomic_integer = std::is_integral_v<T> && sizeof(T) >= 4;
template <class T>
concept atomic_number = atomic_integer<T> || std::is_floating_point_v<T>;

// The pointer alone decides the type, and the operand is converted to it.
template <class T> using operand = std::type_identity_t<T>;

template <sycl::memory_scope Scope, class T> auto relaxed(T* address) {
  return sycl::atomic_ref<T, sycl::memory_order::relaxed, Scope>(*address);
}

// Replaces the value by `next(value)`.
template <sycl::memory_scope Scope, class T, class Next> T atomic_update(T* address, Next next) {
  auto target = detail::relaxed<Scope>(address);
  T old = target.load();
  while (!target.compare_exchange_weak(old, next(old))) {
  }
  return old;
}

} // namespace detail

#define CUPORT_ATOMIC(name, kind, operation)                                                       \
  template <sycl::memory_scope Scope = sycl::memory_scope::device, detail::kind T>                 \
  T name(T* address, detail::operand<T> value) {                                                   \
    return detail::relaxed<Scope>(address).operation(value);                                       \
  }

CUPORT_ATOMIC(atomic_add, atomic_number, fetch_add)
CUPORT_ATOMIC(atomic_sub, atomic_integer, fetch_sub)
CUPORT_ATOMIC(atomic_exchange, atomic_number, exchange)
CUPORT_ATOMIC(atomic_min, atomic_integer, fetch_min)
CUPORT_ATOMIC(atomic_max, atomic_integer, fetch_max)
CUPORT_ATOMIC(atomic_and, atomic_integer, fetch_and)
CUPORT_ATOMIC(atomic_or, atomic_integer, fetch_or)
CUPORT_ATOMIC(atomic_xor, atomic_integer, fetch_xor)

#undef CUPORT_ATOMIC

template <sycl::memory_scope Scope = sycl::memory_scope::device, detail::atomic_integer T>
T atomic_compare_exchange(T* address, detail::operand<T> expected, detail::operand<T> value) {
  detail::relaxed<Scope>(address).compare_exchange_strong(expected, value);
  return expected;
}

// SYCL has no atomics of 16 bits, so this works on the word around the value.
template <sycl::memory_scope Scope = sycl::memory_scope::device, std::same_as<unsigned short> T>
T atomic_compare_exchange(T* address, detail::operand<T> expected, detail::operand<T> value) {
  unsigned half = reinterpret_cast<size_t>(address) / 2 % 2, shift = 16 * half;
  auto next = [=](unsigned word) {
    return T(word >> shift) == expected ? word ^ unsigned(expected ^ value) << shift : word;
  };
  return detail::atomic_update<Scope>(reinterpret_cast<unsigned*>(address - half), next) >> shift;
}

// Counts up, and from `limit` back to 0.
template <sycl::memory_scope Scope = sycl::memory_scope::device>
unsigned atomic_increment(unsigned* address, unsigned limit) {
  if (limit == UINT_MAX)
    return detail::relaxed<Scope>(address).fetch_add(1);
  return detail::atomic_update<Scope>(address, [=](unsigned n) { return n >= limit ? 0 : n + 1; });
}

// Counts down, and from 0 back to `limit`.
template <sycl::memory_scope Scope = sycl::memory_scope::device>
unsigned atomic_decrement(unsigned* address, unsigned limit) {
  return detail::atomic_update<Scope>(
      address, [=](unsigned n) { return n == 0 || n > limit ? limit : n - 1; });
}

} // namespace cuport
