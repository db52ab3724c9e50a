// One pass compiles for the host and for kernels, so no `#if` can tell them apart. A source that
// tests __CUDA_ARCH__ would take the host's branch in its kernels, and is refused instead.
#pragma once

#pragma clang system_header

#define CUPORT_NO_PASS                                                                             \
  "AdaptiveCpp has no device pass. --acpp rewrites tests of __CUDA_ARCH__ around statements only"
#define __SYCL_DEVICE_ONLY__ 1
#define CUPORT_DEVICE_CAPABILITY 1
#pragma clang deprecated(__SYCL_DEVICE_ONLY__, CUPORT_NO_PASS)
#pragma clang deprecated(CUPORT_DEVICE_CAPABILITY, CUPORT_NO_PASS)
#undef CUPORT_NO_PASS

// The first gives the cause. The second holds in system headers too.
#pragma clang diagnostic error "-Wdeprecated-pragma"
#pragma GCC poison __SYCL_DEVICE_ONLY__ CUPORT_DEVICE_CAPABILITY
