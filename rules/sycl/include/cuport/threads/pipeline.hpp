// A queue of batches of copies, in which every thread both produces and consumes.
#pragma once

#include <cuport/async_copy.hpp>
#include <cuport/kernel.hpp>
#include <cuport/threads/scope.hpp>

namespace cuport::threads {

// The block's barrier keeps the stages in step, so they need no state.
template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state {};

template <thread_scope Scope> struct pipeline {
  static_assert(Scope == thread_scope_thread || Scope == thread_scope_block);
  unsigned pending = 0; // batches committed and not yet waited for

  void producer_acquire() {}

  void producer_commit() {
    commit_copies();
    ++pending;
  }

  void consumer_wait() {
    pending -= pending != 0;
    wait_for_copies(pending);
    meet();
  }

  void consumer_release() { meet(); }
  bool quit() { return true; }

private:
  static void meet() {
    if constexpr (Scope == thread_scope_block)
      sycl::group_barrier(this_item().get_group());
  }
};

inline pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class Block, thread_scope Scope, unsigned char Stages>
pipeline<Scope> make_pipeline(const Block& block, pipeline_shared_state<Scope, Stages>*) {
  block.sync();
  return {};
}

template <unsigned char Latest>
void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>& p) {
  wait_for_copies(Latest);
  p.pending = std::min<unsigned>(p.pending, Latest);
}

template <class T, class U, class Size, thread_scope Scope>
void memcpy_async(T* to, const U* from, Size bytes, pipeline<Scope>&) {
  detail::copy_share<true>(to, from, bytes, 0, 1);
}

template <class Group, class T, class U, class Size, thread_scope Scope>
void memcpy_async(const Group& group, T* to, const U* from, Size bytes, pipeline<Scope>&) {
  detail::copy_share<true>(to, from, bytes, group.thread_rank(), group.size());
}

} // namespace cuport::threads
