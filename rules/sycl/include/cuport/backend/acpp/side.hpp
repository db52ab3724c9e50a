// Statements for kernels, and after them those for the host. AdaptiveCpp drops the other side's.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

constexpr bool compiles_kernels = true, compiles_host = true;

} // namespace cuport::backend

#define CUPORT_ON_DEVICE(...)                                                                      \
  if (__acpp_sscp_is_device)                                                                       \
  __VA_ARGS__
#define CUPORT_ELSE_ON_HOST(...) else __VA_ARGS__
