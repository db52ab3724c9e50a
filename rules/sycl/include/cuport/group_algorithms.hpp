// Reductions and scans over a tile or a set of lanes.
#pragma once

#include <cuport/partitions.hpp>

namespace cuport::groups {

// `native` is the same operation as a warp can do it in one step, on 32-bit integers.
#define CUPORT_GROUP_OPERATION(name, sycl_name, result)                                            \
  template <class T> struct name {                                                                 \
    using native = sycl::sycl_name<T>;                                                             \
    T operator()(T a, T b) const { return result; }                                                \
  };

CUPORT_GROUP_OPERATION(plus, plus, a + b)
CUPORT_GROUP_OPERATION(less, minimum, b < a ? b : a)
CUPORT_GROUP_OPERATION(greater, maximum, a < b ? b : a)
CUPORT_GROUP_OPERATION(bit_and, bit_and, (a & b))
CUPORT_GROUP_OPERATION(bit_or, bit_or, a | b)
CUPORT_GROUP_OPERATION(bit_xor, bit_xor, a ^ b)

#undef CUPORT_GROUP_OPERATION

template <class Group>
concept several_warps = requires { Group::warps; };

template <class Group, class T, class Operation = plus<T>>
auto inclusive_scan(const Group& group, T value, Operation operation = {}) {
  using result = std::remove_cvref_t<decltype(operation(value, value))>;
  result total = value;
  if constexpr (several_warps<Group>) {
    total = groups::inclusive_scan(tile_of<warp_size>(), total, operation);
    return group.exchange(total, warp_size - 1, [&](result* totals) {
      for (unsigned warp = group.thread_rank() / warp_size; warp-- > 0;)
        total = operation(total, totals[warp]);
      return total;
    });
  } else {
    for (unsigned by = 1; by < group.size(); by *= 2) {
      result earlier = group.shfl_up(total, by);
      if (by <= group.thread_rank())
        total = operation(total, earlier);
    }
    return total;
  }
}

// The first thread gets a value-initialised result.
template <class Group, class T, class Operation = plus<T>>
auto exclusive_scan(const Group& group, T value, Operation operation = {}) {
  auto total = groups::inclusive_scan(group, value, operation);
  using result = decltype(total);
  result earlier = total;
  if constexpr (several_warps<Group>) {
    earlier = tile_of<warp_size>::shfl_up(total, 1);
    earlier = group.exchange(total, warp_size - 1, [&](result* totals) {
      unsigned warp = group.thread_rank() / warp_size;
      return lane_id() == 0 && warp != 0 ? totals[warp - 1] : earlier;
    });
  } else {
    earlier = group.shfl_up(total, 1);
  }
  return group.thread_rank() == 0 ? result() : earlier;
}

template <class Group, class T, class Operation>
auto reduce(const Group& group, T value, Operation operation) {
  using result = std::remove_cvref_t<decltype(operation(value, value))>;
  result total = value;
  if constexpr (several_warps<Group>) {
    total = groups::reduce(tile_of<warp_size>(), total, operation);
    return group.exchange(total, 0, [&](result* totals) {
      return groups::reduce(tile_of<Group::warps>(), totals[lane_id() % Group::warps], operation);
    });
  } else if constexpr (backend::reduces_in_one_step && std::is_integral_v<result> &&
                       sizeof(result) == 4 && requires { typename Operation::native; }) {
    return backend::reduce(group.lanes(), total, typename Operation::native());
  } else if constexpr (std::is_same_v<Group, coalesced_group>) {
    if (group.size() == warp_size)
      return groups::reduce(tile_of<warp_size>(), total, operation);
    return group.shfl(groups::inclusive_scan(group, total, operation), group.size() - 1);
  } else {
#pragma unroll
    for (unsigned by = Group::size() / 2; by != 0; by /= 2)
      total = operation(total, group.shfl_xor(total, by));
    return total;
  }
}

template <class Group, class Function, class... T>
auto invoke_one_broadcast(const Group& group, Function&& function, T&&... arguments) {
  std::remove_cvref_t<std::invoke_result_t<Function, T...>> result = {};
  if (group.thread_rank() == 0)
    result = function(std::forward<T>(arguments)...);
  return group.shfl(result, 0);
}

} // namespace cuport::groups
