// For kernels in which some work-items finish early, yet must still reach every barrier.
#pragma once

#include <cuport/kernel.hpp>
#include CUPORT_BACKEND(exit.hpp)

namespace cuport {

// Whether to go on into the last barriers of a kernel, for the sake of the items that are `active`.
inline bool any_remain(bool active) {
  if constexpr (backend::barriers_skip_finished_items)
    return active;
  else
    return sycl::any_of_group(this_item().get_group(), active);
}

// An initialiser that only active work-items evaluate.
template <class Compute> auto if_active(bool active, Compute compute) {
  return active ? compute() : decltype(compute()){};
}

// For a value that every work-item helps to compute.
template <class T, class Value> void assign_if(bool active, T& target, const Value& value) {
  if (active)
    target = value;
}

} // namespace cuport
