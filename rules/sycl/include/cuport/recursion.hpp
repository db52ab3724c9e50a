// Calls by which device functions reach themselves.
#pragma once

#include <cuport/backend/nvidia/stack.hpp>
#include <cuport/runtime/dynamic.hpp>

#ifdef __ADAPTIVECPP__
#error "AdaptiveCpp cannot compile recursion in kernels."
#endif

// More nested calls than this fail the kernel. On NVIDIA, `limit::stack_size` is the bound.
#ifndef CUPORT_RECURSION_DEPTH
#define CUPORT_RECURSION_DEPTH 2048
#endif

#define CUPORT_RECURSE(...) cuport::detail::recurse([&]() -> decltype(auto) { return __VA_ARGS__; })

namespace cuport::detail {

// Each work-item's nested calls. Work-items that share a place and run at once count together.
inline device_variable<unsigned[1 << 20]> nesting_depths;

template <class Result, class Call> Result counted(Call& call) {
  struct level {
    shared_word<unsigned> depth;
    ~level() { depth.fetch_sub(1); }
  };
  size_t own = backend::nd_item().get_global_linear_id() % std::size(nesting_depths.get());
  level here{shared_word<unsigned>(nesting_depths.get()[own])};
  if (here.depth.fetch_add(1) < CUPORT_RECURSION_DEPTH)
    return backend::call_again<Result>(std::move(call));
  here.depth.fetch_or(1 << 30); // It enters no more calls, or a tree of them would never end.
  return give_up<Result>("A kernel's calls nest deeper than CUPORT_RECURSION_DEPTH.");
}

template <class Call, class Result = std::invoke_result_t<Call>>
constexpr Result recurse(Call call) {
  if constexpr (backend::compiles_kernels && !backend::guards_stack)
    if (!std::is_constant_evaluated())
      return detail::counted<Result>(call);
  return backend::call_unseen<Result>(std::move(call));
}

struct stack_preparation final : preparation {
  size_t wanted(const device_state& at) override {
    return settings_of(at).limits[limit::stack_size];
  }
  void prepare(stream_state& s, size_t bytes) override { backend::reserve_stack(s.queue, bytes); }
};
inline const stack_preparation& stacks_prepared = detail::observe(new stack_preparation);

} // namespace cuport::detail
