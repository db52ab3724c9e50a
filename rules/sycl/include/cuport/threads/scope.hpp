// The sets of threads that an atomic, a barrier or a pipeline is shared by.
#pragma once

#include <cuport/base.hpp>

#include <atomic>

namespace cuport::threads {

enum thread_scope {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread = 10
};

using std::memory_order;
using std::memory_order_acq_rel, std::memory_order_acquire, std::memory_order_consume;
using std::memory_order_relaxed, std::memory_order_release, std::memory_order_seq_cst;

constexpr sycl::memory_scope sycl_scope(thread_scope scope) {
  return scope == thread_scope_system   ? sycl::memory_scope::system
         : scope == thread_scope_device ? sycl::memory_scope::device
                                        : sycl::memory_scope::work_group;
}

inline void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
  if (order == memory_order_seq_cst)
    sycl::atomic_fence(sycl::memory_order::seq_cst, sycl_scope(scope));
  else if (order != memory_order_relaxed)
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl_scope(scope));
}

} // namespace cuport::threads
