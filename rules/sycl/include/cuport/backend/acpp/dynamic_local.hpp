// Leads from any function to the local memory that the launch asked for.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

// The launch's only local accessor lies at its start.
inline void* dynamic_local_bytes() {
  return __acpp_sscp_is_device ? (void*)__acpp_sscp_get_dynamic_local_memory() : nullptr;
}

} // namespace cuport::backend
