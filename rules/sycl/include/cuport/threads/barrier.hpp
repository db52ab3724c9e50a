// std::barrier with a scope, for devices.
#pragma once

#include <cuport/async_copy.hpp>
#include <cuport/threads/atomic.hpp>
#include CUPORT_BACKEND(barrier.hpp)

namespace cuport::threads {

struct no_completion {
  void operator()() const {}
};

template <thread_scope Scope, class Completion = no_completion> class barrier {
  atomic<unsigned, Scope> expected, missing, phase;
  [[no_unique_address]] Completion completion;

public:
  using arrival_token = unsigned;

  barrier() = default;
  barrier(std::ptrdiff_t count, Completion completion = {})
      : expected(count), missing(count), phase(0), completion(completion) {}

  friend void init(barrier* b, std::ptrdiff_t count, Completion completion = {}) {
    new (b) barrier(count, completion);
  }

  static constexpr std::ptrdiff_t max() { return INT_MAX; }

  arrival_token arrive(std::ptrdiff_t count = 1) {
    unsigned current = phase.load(memory_order_relaxed);
    if (missing.fetch_sub(count, memory_order_acq_rel) == count) {
      completion();
      missing.store(expected.load(memory_order_relaxed), memory_order_relaxed);
      phase.fetch_add(1, memory_order_release);
    }
    return current;
  }

  void wait(arrival_token arrived_in) const { wait_parity(arrived_in % 2); }

  void wait_parity(bool odd) const {
    if constexpr (!backend::can_spin_in_group)
      sycl::group_barrier(backend::nd_item().get_group());
    while (phase.load(memory_order_relaxed) % 2 == odd) {
    }
    threads::atomic_thread_fence(memory_order_acquire, Scope);
  }

  void arrive_and_wait() { wait(arrive()); }

  void arrive_and_drop() {
    expected.fetch_sub(1, memory_order_relaxed);
    arrive();
  }
};

// These copies are done on return, which is before the barrier's phase can end.
template <class T, class U, class Size, thread_scope Scope, class Completion>
void memcpy_async(T* to, const U* from, Size bytes, barrier<Scope, Completion>&) {
  detail::copy_share<false>(to, from, bytes, 0, 1);
}

template <class Group, class T, class U, class Size, thread_scope Scope, class Completion>
void memcpy_async(const Group& group, T* to, const U* from, Size bytes,
                  barrier<Scope, Completion>&) {
  detail::copy_share<false>(to, from, bytes, group.thread_rank(), group.size());
}

} // namespace cuport::threads
