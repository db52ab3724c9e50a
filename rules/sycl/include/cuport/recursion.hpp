// Calls by which device functions reach themselves.
#pragma once

#include <cuport/runtime/dynamic.hpp>
#include <cuport/backend/nvidia/stack.hpp>

// More nested calls than this fail the kernel. On NVIDIA, `limit::stack_size` is the bound.
#ifndef CUPORT_RECURSION_DEPTH
#define CUPORT_RECURSION_DEPTH 2048
#endif

#define CUPORT_RECURSE(...) cuport::detail::recurse([&]() -> decltype(auto) { return __VA_ARGS__; })

namespace cuport::detail {

// Counts a work-item's nested calls in local memory. Nothing clears that, so the count starts at an
// unlikely number, and all others stand for 0.
class nesting {
  static constexpr unsigned zero = 0xdb3c9a71, overrun = zero - 1;
  struct counts {
    unsigned of[1024];
  };
  unsigned& count = static_cast<counts*>(backend::local_bytes<counts>())
                        ->of[backend::nd_item().get_local_linear_id()];

public:
  // Once a work-item has gone too deep it enters no more, or a tree of calls would never end.
  bool enter() {
    bool has_failed = count == overrun && first_fault.get().code != 0;
    unsigned depth = count - zero <= CUPORT_RECURSION_DEPTH ? count - zero : 0;
    count = has_failed || depth == CUPORT_RECURSION_DEPTH ? overrun : zero + depth + 1;
    return count != overrun;
  }
  ~nesting() { count -= count != overrun; }
};

template <class Result, class Call> Result counted(Call& call) {
  nesting level;
  if (level.enter())
    return backend::call_again<Result>(std::move(call));
  return give_up<Result>("A kernel's calls nest deeper than CUPORT_RECURSION_DEPTH.");
}

template <class Call, class Result = std::invoke_result_t<Call>>
constexpr Result recurse(Call call) {
  if constexpr (in_kernel && !backend::guards_stack)
    if (!std::is_constant_evaluated())
      return detail::counted<Result>(call);
  return backend::call_unseen<Result>(std::move(call));
}

struct stack_preparation final : preparation {
  size_t wanted(const device_state& at) override { return settings_of(at).limits[limit::stack_size]; }
  void prepare(stream_state& s, size_t bytes) override { backend::reserve_stack(s.queue, bytes); }
};
inline const stack_preparation& stacks_prepared = detail::observe(new stack_preparation);

} // namespace cuport::detail
