// For kernels in which some work-items finish early, yet must still reach every barrier.
#pragma once

#include <cuport/kernel.hpp>
#include CUPORT_BACKEND(barrier.hpp)
#include <cuport/backend/shared/exit.hpp>

namespace cuport {

// Whether any work-item of the group is `active`. All must call it.
inline bool any_active(bool active) {
  if constexpr (backend::counts_at_barriers)
    return backend::barrier_count(active) != 0;
  else
    return sycl::any_of_group(this_item().get_group(), active);
}

// The same where no work-item has finished early. A GPU then lets each go its own way, as CUDA
// does.
inline bool any_remain(bool active) {
  return backend::barriers_skip_finished_items ? active : any_active(active);
}

// A value that only active work-items work out.
template <class Compute> auto if_active(bool active, Compute compute) {
  using T = decltype(compute());
  if (active)
    return compute();
  if constexpr (std::is_default_constructible_v<T>)
    return T();
  else
    return __builtin_bit_cast(T, std::array<char, sizeof(T)>());
}

// An object that only active work-items look for. The others must not use what they get.
template <class Find> auto& refer_if(bool active, Find find) {
  return *(active ? &find() : nullptr);
}

// For a value that every work-item helps to compute.
template <class T, class Value> void assign_if(bool active, T& target, const Value& value) {
  if (active)
    target = value;
}

} // namespace cuport
