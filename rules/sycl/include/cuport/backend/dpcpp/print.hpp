// Each target's own printf. AMD's needs the literal format at the call, so this is no function.
#pragma once

#include <cuport/base.hpp>

#if defined(__SPIR__)
#define CUPORT_TARGET_PRINTF ::sycl::ext::oneapi::experimental::printf
#elif defined(__SYCL_DEVICE_ONLY__)
#define CUPORT_TARGET_PRINTF __builtin_printf
#else
#define CUPORT_TARGET_PRINTF ::printf
#endif
