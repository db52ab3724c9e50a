// Statements for kernels, and after them those for the host. Each pass compiles only its own.
#pragma once

namespace cuport::backend {

#ifdef __SYCL_DEVICE_ONLY__
constexpr bool compiles_kernels = true, compiles_host = false;
#define CUPORT_DEVICE_PASS
#define CUPORT_ON_DEVICE(...) __VA_ARGS__
#define CUPORT_ELSE_ON_HOST(...)
#else
constexpr bool compiles_kernels = false, compiles_host = true;
#define CUPORT_ON_DEVICE(...)
#define CUPORT_ELSE_ON_HOST(...) __VA_ARGS__
#endif

} // namespace cuport::backend
