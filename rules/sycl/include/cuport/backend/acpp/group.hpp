// The functions on work-groups that migrated code uses. AdaptiveCpp's single-pass mode has only the
// barrier on the CPU, and that knows nothing of turns.
#pragma once

#include <cuport/backend/acpp/item.hpp>

namespace sycl {

namespace khr {
template <int N>
  requires(N == 3)
auto this_nd_item() {
  return cuport::backend::nd_item();
}
} // namespace khr

inline void atomic_fence(memory_order order, memory_scope) {
  if (order != memory_order::relaxed)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

template <int N> void group_barrier(group<N> all, memory_scope scope = memory_scope::work_group) {
  using namespace cuport::backend;
  if (__acpp_sscp_is_host || !is_alone())
    hipsycl::sycl::group_barrier(all, scope);
  else if (turns* block = own_turns())
    cuport_meet(*block, {turns::barrier, 1024});
}

} // namespace sycl

namespace cuport::backend {

// What `operation` makes of the values of the first `count` work-items. `count` may be 0.
template <class T> T fold_first(size_t count, T value, auto operation) {
  struct slots {
    alignas(T) unsigned char bytes[1025 * sizeof(T)];
  };
  T* folded = static_cast<T*>(local_bytes<slots>());
  running_item item;
  folded[item.get_local_linear_id() + 1] = value;
  sycl::group_barrier(item.get_group());
  if (item.get_local_linear_id() == 0)
    for (size_t i = 2; i <= item.get_local_range().size(); i++)
      folded[i] = operation(folded[i - 1], folded[i]);
  sycl::group_barrier(item.get_group());
  T result = folded[count];
  sycl::group_barrier(item.get_group());
  return result;
}

} // namespace cuport::backend

namespace sycl {

template <class T> T group_broadcast(group<3>, T value) {
  return cuport::backend::fold_first(1, value, [](T first, T) { return first; });
}

template <class T> T reduce_over_group(group<3>, T value, auto operation) {
  return cuport::backend::fold_first(cuport::backend::nd_item().get_local_range().size(), value,
                                     operation);
}

template <class T, class Operation>
T exclusive_scan_over_group(group<3>, T value, Operation operation) {
  size_t before = cuport::backend::nd_item().get_local_linear_id();
  T result = cuport::backend::fold_first(before, value, operation);
  return before ? result : known_identity_v<Operation, T>;
}

inline bool any_of_group(group<3> all, bool holds) {
  return sycl::reduce_over_group(all, int(holds), std::bit_or<int>());
}

} // namespace sycl
