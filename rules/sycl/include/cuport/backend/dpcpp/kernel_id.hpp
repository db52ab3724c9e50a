// Names a kernel to the SYCL runtime, for questions about it.
#pragma once

#include <cuport/backend/dpcpp/launch.hpp>

namespace cuport::backend {

template <class EntryPoint> sycl::kernel_id kernel_id() {
  if constexpr (requires { typename EntryPoint::portable; })
    return sycl::get_kernel_id<typename EntryPoint::portable>();
  else
    return sycl::get_kernel_id<EntryPoint>();
}

} // namespace cuport::backend
