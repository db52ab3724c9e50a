// A work-item's ids and ranges as whole values. They are const, so that `T&` binds to them.
#pragma once

#include <cuport/dims.hpp>
#include <cuport/kernel.hpp>
#include <cuport/vector_types.hpp>

namespace cuport {

inline const uint3 local_id(work_item item) {
  return {item.get_local_id(2), item.get_local_id(1), item.get_local_id(0)};
}

inline const uint3 group_id(work_item item) {
  return {item.get_group(2), item.get_group(1), item.get_group(0)};
}

inline const dims local_range(work_item item) {
  return {item.get_local_range(2), item.get_local_range(1), item.get_local_range(0)};
}

inline const dims group_range(work_item item) {
  return {item.get_group_range(2), item.get_group_range(1), item.get_group_range(0)};
}

} // namespace cuport
