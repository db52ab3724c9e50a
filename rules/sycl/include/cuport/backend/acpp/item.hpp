// The running work-item. On the CPU, AdaptiveCpp's sub-groups have one lane, and it miscompiles
// loops beside barriers. So a block runs as a work-group of one, which plays its threads in turns
// (turns.hpp).
#pragma once

#include <sycl/sycl.hpp>

namespace cuport::backend {

// What a kernel sees of a block whose threads take turns.
struct turns {
  enum reason : unsigned { barrier, warp, same_place, end };
  struct request {
    reason why;
    unsigned among;    // a mask of lanes, or the number of threads in the barrier's tile
    unsigned word = 0; // which this lane offers
    int source = 0;    // the lane whose word it takes
  };
  struct reply {
    unsigned present, votes, word;
  };

  unsigned shape[3], id[3];
  bool is_running; // as against a kernel that was launched by hand
  bool has_waited; // Until a thread does, the kernel's own loop runs them one after another.

  // Goes on to the next thread, if there is one.
  bool step() {
    for (int axis = 2; axis >= 0; id[axis--] = 0)
      if (++id[axis] < shape[axis])
        return true;
    return false;
  }
};

// Returns when the others have come.
extern "C" [[clang::convergent]] turns::reply cuport_meet(turns&, turns::request) noexcept;

// Both are of the host's thread, on which a work-group runs from start to end.
extern "C" [[gnu::const]] turns* cuport_own_turns() noexcept;
extern "C" [[gnu::const]] void* cuport_local_bytes(void* key, size_t size,
                                                   size_t alignment) noexcept;

// AdaptiveCpp knows the size when it compiles a kernel, so each kernel keeps one kind of barrier.
inline bool is_alone() {
  return __acpp_sscp_get_local_size_x() * __acpp_sscp_get_local_size_y() *
             __acpp_sscp_get_local_size_z() ==
         1;
}
inline turns* own_turns() {
  return __acpp_sscp_is_device && is_alone() && cuport_own_turns()->is_running ? cuport_own_turns()
                                                                               : nullptr;
}

class running_item : public sycl::nd_item<3> {
  static const sycl::id<3>* origin() {
    static constexpr size_t zeros[3] = {};
    return reinterpret_cast<const sycl::id<3>*>(zeros);
  }

public:
  running_item()
      : nd_item(origin(), hipsycl::sycl::detail::get_group_id<3>(),
                hipsycl::sycl::detail::get_local_id<3>(),
                hipsycl::sycl::detail::get_local_size<3>(),
                hipsycl::sycl::detail::get_grid_size<3>()) {}

  size_t get_local_id(int axis) const {
    return own_turns() ? own_turns()->id[axis] : nd_item::get_local_id(axis);
  }
  size_t get_local_range(int axis) const {
    return own_turns() ? own_turns()->shape[axis] : nd_item::get_local_range(axis);
  }
  size_t get_global_id(int axis) const {
    return get_group(axis) * get_local_range(axis) + get_local_id(axis);
  }
  size_t get_global_range(int axis) const { return get_group_range(axis) * get_local_range(axis); }

  sycl::range<3> get_local_range() const {
    return {get_local_range(0), get_local_range(1), get_local_range(2)};
  }
  size_t get_local_linear_id() const {
    return (get_local_id(0) * get_local_range(1) + get_local_id(1)) * get_local_range(2) +
           get_local_id(2);
  }
  size_t get_global_linear_id() const {
    return (get_global_id(0) * get_global_range(1) + get_global_id(1)) * get_global_range(2) +
           get_global_id(2);
  }
};

inline running_item nd_item() { return {}; }

// Each instance of this function has memory of its own, however often it is called.
template <class Bytes> void* local_bytes() {
  static char key;
  return cuport_local_bytes(&key, sizeof(Bytes), alignof(Bytes));
}

} // namespace cuport::backend
