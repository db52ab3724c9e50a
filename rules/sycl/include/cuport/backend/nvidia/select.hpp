// Selects NVIDIA's own instructions in the device pass for its GPUs.
#pragma once

#include <cuport/base.hpp>

#ifdef __NVPTX__
// A statement that other targets leave out.
#define CUPORT_ON_NVIDIA(...) __VA_ARGS__
// The same, from a compute capability on, written as in 800.
#define CUPORT_ON_NVIDIA_FROM(capability, ...)                                                     \
  if constexpr (__SYCL_CUDA_ARCH__ >= capability) {                                                \
    __VA_ARGS__;                                                                                   \
  }
#define CUPORT_FOR_NVIDIA true
#else
#define CUPORT_FOR_NVIDIA false
#define CUPORT_ON_NVIDIA(...)
#define CUPORT_ON_NVIDIA_FROM(capability, ...)
#endif
