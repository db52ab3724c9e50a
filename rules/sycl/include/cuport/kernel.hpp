// The running work-item. Ids have 32 bits, as in CUDA, where sycl::nd_item's have 64.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(work_item.hpp)

namespace cuport {
namespace types {

// Two members are templates so that they see what the whole file includes.
struct [[maybe_unused]] work_item {
  template <class Program = void> static unsigned get_local_id(int dimension) {
    if (!backend::flattened<Program>())
      return backend::nd_item().get_local_id(dimension);
    unsigned id = backend::nd_item().get_local_id(2);
    if (dimension < 2)
      id /= backend::true_local_range(2);
    if (dimension < 1)
      return id / backend::true_local_range(1);
    return id % backend::true_local_range(dimension);
  }

  template <class Program = void> static unsigned get_local_range(int dimension) {
    // Testing `range` itself keeps the optimiser from choosing between the addresses of two SPIR-V
    // built-ins, which crashes the device's compiler.
    unsigned range = backend::uses_warps<Program> ? backend::true_local_range(dimension) : 0;
    return range ? range : backend::nd_item().get_local_range(dimension);
  }

  static unsigned get_local_linear_id() {
    auto item = backend::nd_item();
    unsigned row = item.get_local_id(0) * item.get_local_range(1) + item.get_local_id(1);
    return row * item.get_local_range(2) + item.get_local_id(2);
  }

  static unsigned get_local_linear_range() { return get_group().get_local_linear_range(); }
  static unsigned get_group(int dimension) { return backend::nd_item().get_group(dimension); }
  static sycl::group<3> get_group() { return backend::nd_item().get_group(); }

  static unsigned get_group_range(int dimension) {
    return backend::nd_item().get_group_range(dimension);
  }
};

} // namespace types
using types::work_item;

constexpr work_item this_item() { return {}; }

} // namespace cuport
