// Names a kernel to the SYCL runtime, for questions about it.
#pragma once

#include <cuport/backend/dpcpp/launch.hpp>

namespace cuport::backend {

template <class Call> sycl::kernel_id kernel_id() {
  constexpr unsigned lanes = Call::needs::lanes ? 32 : header_lanes<Call>;
  return sycl::get_kernel_id<entry_point<Call, true, lanes>>();
}

} // namespace cuport::backend
