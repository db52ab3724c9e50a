// Atomic operations on plain pointers, with an order and a scope as arguments.
#pragma once

#include <cuport/threads/atomic.hpp>

namespace cuport::threads {

template <class T, class Action> auto with_atomic(T* address, thread_scope scope, Action action) {
  if (scope == thread_scope_system)
    return action(atomic_ref<T, thread_scope_system>(*address));
  if (scope == thread_scope_device)
    return action(atomic_ref<T, thread_scope_device>(*address));
  return action(atomic_ref<T, thread_scope_block>(*address));
}

template <class T>
auto atomic_load(T* address, memory_order order, thread_scope scope = thread_scope_system) {
  return threads::with_atomic(address, scope, [=](auto target) { return target.load(order); });
}

#define CUPORT_ATOMIC_FUNCTION(operation)                                                          \
  template <class T>                                                                               \
  auto atomic_##operation(T* address, std::remove_cv_t<T> value, memory_order order,               \
                          thread_scope scope = thread_scope_system) {                              \
    return threads::with_atomic(address, scope,                                                    \
                                [=](auto target) { return target.operation(value, order); });      \
  }

CUPORT_ATOMIC_FUNCTION(store)
CUPORT_ATOMIC_FUNCTION(exchange)
CUPORT_ATOMIC_FUNCTION(fetch_add)
CUPORT_ATOMIC_FUNCTION(fetch_sub)
CUPORT_ATOMIC_FUNCTION(fetch_and)
CUPORT_ATOMIC_FUNCTION(fetch_or)
CUPORT_ATOMIC_FUNCTION(fetch_xor)
CUPORT_ATOMIC_FUNCTION(fetch_min)
CUPORT_ATOMIC_FUNCTION(fetch_max)

#undef CUPORT_ATOMIC_FUNCTION

template <class T>
bool atomic_compare_exchange(T* address, T* expected, std::type_identity_t<T> value, bool /*weak*/,
                             memory_order order, memory_order on_failure,
                             thread_scope scope = thread_scope_system) {
  return threads::with_atomic(address, scope, [=](auto target) {
    return target.compare_exchange_strong(*expected, value, order, on_failure);
  });
}

} // namespace cuport::threads
