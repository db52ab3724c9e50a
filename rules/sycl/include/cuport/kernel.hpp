// The running work-item. Ids have 32 bits, as in CUDA, where sycl::nd_item's have 64.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(shape.hpp)

namespace cuport {
namespace types {

struct [[maybe_unused]] work_item {
  backend::block_shape shape = {};

  constexpr work_item(backend::block_shape shape = {}) : shape(shape) {}
  work_item(sycl::nd_item<3>) : shape(backend::flattened_shape()) {}

  unsigned get_local_id(int axis) const {
    unsigned id = backend::nd_item().get_local_id(axis);
    unsigned step = (axis < 2 ? shape[2] : 1) * (axis < 1 ? shape[1] : 1);
    return shape[2] ? unsigned(backend::nd_item().get_local_id(2)) / step % shape[axis] : id;
  }
  unsigned get_local_range(int axis) const {
    return shape[axis] ? shape[axis] : backend::nd_item().get_local_range(axis);
  }
  unsigned get_global_id(int axis) const {
    return get_group(axis) * get_local_range(axis) + get_local_id(axis);
  }
  unsigned get_global_range(int axis) const {
    return get_group_range(axis) * get_local_range(axis);
  }
  static unsigned get_local_linear_id() { return backend::nd_item().get_local_linear_id(); }
  static unsigned get_local_linear_range() { return backend::nd_item().get_local_range().size(); }
  static sycl::group<3> get_group() { return backend::nd_item().get_group(); }
  static unsigned get_group(int axis) { return backend::nd_item().get_group(axis); }
  static unsigned get_group_range(int axis) { return backend::nd_item().get_group_range(axis); }
};

} // namespace types
using types::work_item;

constexpr work_item this_item() {
  return std::is_constant_evaluated() ? work_item() : work_item{backend::flattened_shape()};
}

} // namespace cuport
