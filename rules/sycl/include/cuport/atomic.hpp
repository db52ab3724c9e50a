// Relaxed atomic operations on local or global memory. Each returns the old value.
#pragma once

#include <cuport/backend/shared/atomic.hpp>
#include <cuport/base.hpp>

namespace cuport {
namespace detail {

template <class T>
concept atomic_integer = std::is_integral_v<T> && sizeof(T) >= 4;
template <class T>
concept atomic_number = atomic_integer<T> || std::is_floating_point_v<T>;

// The pointer alone decides the type, and the operand is converted to it.
template <class T> using operand = std::type_identity_t<T>;

} // namespace detail

#define CUPORT_ATOMIC(name, kind, operation)                                                       \
  template <sycl::memory_scope Scope = sycl::memory_scope::device, detail::kind T>                 \
  T name(T* address, detail::operand<T> value) {                                                   \
    return backend::relaxed<Scope>(address).operation(value);                                      \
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

// Of a vector of floats, each element is atomic by itself.
template <sycl::memory_scope Scope = sycl::memory_scope::device, class V>
  requires std::same_as<decltype(V::y), float> && (sizeof(V) == 8 || sizeof(V) == 16)
V atomic_add(V* address, detail::operand<V> value) {
  V old;
  for (size_t i = 0; i < sizeof(V) / sizeof(float); ++i)
    (&old.x)[i] = cuport::atomic_add<Scope>(&address->x + i, (&value.x)[i]);
  return old;
}

template <sycl::memory_scope Scope = sycl::memory_scope::device, detail::atomic_integer T>
T atomic_compare_exchange(T* address, detail::operand<T> expected, detail::operand<T> value) {
  return backend::compare_exchange<Scope>(address, expected, value);
}

// SYCL has no atomics of 16 bits, so this works on the word around the value.
template <sycl::memory_scope Scope = sycl::memory_scope::device, std::same_as<unsigned short> T>
T atomic_compare_exchange(T* address, detail::operand<T> expected, detail::operand<T> value) {
  unsigned half = reinterpret_cast<size_t>(address) / 2 % 2, shift = 16 * half;
  auto next = [=](unsigned word) {
    return T(word >> shift) == expected ? word ^ unsigned(expected ^ value) << shift : word;
  };
  return backend::atomic_update<Scope>(reinterpret_cast<unsigned*>(address - half), next) >> shift;
}

// Counts up, and from `limit` back to 0.
template <sycl::memory_scope Scope = sycl::memory_scope::device>
unsigned atomic_increment(unsigned* address, unsigned limit) {
  return backend::increment<Scope>(address, limit);
}

// Counts down, and from 0 back to `limit`.
template <sycl::memory_scope Scope = sycl::memory_scope::device>
unsigned atomic_decrement(unsigned* address, unsigned limit) {
  return backend::decrement<Scope>(address, limit);
}

} // namespace cuport
