// AdaptiveCpp has no kernel bundles, and so no names for kernels.
#pragma once

#include <cuport/base.hpp>

namespace sycl {
struct kernel_id {};
} // namespace sycl

namespace cuport::backend {

template <class EntryPoint> sycl::kernel_id kernel_id() { return {}; }

} // namespace cuport::backend
