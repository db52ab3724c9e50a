// Finds the running work-item without a parameter.
#pragma once

#include <cuport/base.hpp>

// The lanes of a sub-group on Intel devices, in programs that use warps. 64 is there for tests.
#ifndef CUPORT_SUB_GROUP_SIZE
#define CUPORT_SUB_GROUP_SIZE 32
#endif

namespace cuport::backend {

// warp.hpp and dynamic_local.hpp switch these on, so that other programs pay for neither.
template <class> inline constexpr bool uses_warps = false;
template <class> inline constexpr bool uses_dynamic_local = false;

inline sycl::nd_item<3> nd_item() { return sycl::ext::oneapi::this_work_item::get_nd_item<3>(); }

// Sub-groups of SPIR devices need not span the rows of a work-group, as warps do. So a launch may
// turn the block into one row, and it passes the block's true shape as the global offset.
inline unsigned true_local_range([[maybe_unused]] int dimension) {
#ifdef __SPIR__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  return nd_item().get_offset()[dimension];
#pragma clang diagnostic pop
#else
  return 0;
#endif
}

template <class Program> bool flattened() {
  return uses_warps<Program> && true_local_range(2) != 0 &&
         true_local_range(2) != nd_item().get_local_range(2);
}

} // namespace cuport::backend
