// AdaptiveCpp's atomic_ref does not convert an operand to its own type, as SYCL's does.
#pragma once

#include <sycl/sycl.hpp>

namespace sycl {

template <class T, memory_order Order, memory_scope Scope,
          access::address_space Space = access::address_space::generic_space>
struct atomic_ref : hipsycl::sycl::atomic_ref<T, Order, Scope, Space> {
  using base = hipsycl::sycl::atomic_ref<T, Order, Scope, Space>;
  using base::base, base::operator=;
  using operand = std::conditional_t<std::is_pointer_v<T>, ptrdiff_t, T>;

#define CUPORT_FETCH(name)                                                                         \
  T name(operand x, memory_order order = Order, memory_scope scope = Scope) const {                \
    return base::name(x, order, scope);                                                            \
  }
  CUPORT_FETCH(fetch_add)
  CUPORT_FETCH(fetch_sub)
  CUPORT_FETCH(fetch_and)
  CUPORT_FETCH(fetch_or)
  CUPORT_FETCH(fetch_xor)
  CUPORT_FETCH(fetch_min)
  CUPORT_FETCH(fetch_max)
#undef CUPORT_FETCH
};

} // namespace sycl
