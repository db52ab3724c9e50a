// Half-precision functions that HIP lacks, in every release or before ROCm 6, or rounds otherwise.
#pragma once

#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <type_traits>

namespace cuport {

template <class T> __device__ T hmax(T a, T b) { return T(__builtin_fmaxf(float(a), float(b))); }
template <class T> __device__ T hmin(T a, T b) { return T(__builtin_fminf(float(a), float(b))); }

template <class Pair> __device__ Pair hmax2(Pair a, Pair b) { return __hmax2(a, b); }
template <class Pair> __device__ Pair hmin2(Pair a, Pair b) { return __hmin2(a, b); }

__device__ inline __half2 hmax2(__half2 a, __half2 b) {
  return {hmax(__low2half(a), __low2half(b)), hmax(__high2half(a), __high2half(b))};
}

__device__ inline __half2 hmin2(__half2 a, __half2 b) {
  return {hmin(__low2half(a), __low2half(b)), hmin(__high2half(a), __high2half(b))};
}

__host__ __device__ inline __half double2half(double x) {
  _Float16 nearest = static_cast<_Float16>(x);
  __half_raw raw;
  __builtin_memcpy(&raw, &nearest, sizeof raw);
  return raw;
}

} // namespace cuport
