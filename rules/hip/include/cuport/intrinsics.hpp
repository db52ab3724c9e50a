// Integer and memory intrinsics that HIP lacks, or gives another result type.
#pragma once

#include <hip/hip_runtime.h>

#include <type_traits>

namespace cuport {

// HIP's results are unsigned, so that a difference of two is never negative.
__host__ __device__ inline int popc(unsigned x) { return __builtin_popcount(x); }
__host__ __device__ inline int popcll(unsigned long long x) { return __builtin_popcountll(x); }
__host__ __device__ inline int ffs(int x) { return __builtin_ffs(x); }
__host__ __device__ inline int ffsll(long long x) { return __builtin_ffsll(x); }

__host__ __device__ inline unsigned umul24(unsigned a, unsigned b) {
  return (a & 0xffffff) * (b & 0xffffff);
}

// Averages, without overflow.
__host__ __device__ inline int rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__host__ __device__ inline unsigned uhadd(unsigned a, unsigned b) {
  return (a & b) + ((a ^ b) >> 1);
}
__host__ __device__ inline unsigned urhadd(unsigned a, unsigned b) {
  return (a | b) - ((a ^ b) >> 1);
}

// The dot product of four bytes, plus `sum`.
__host__ __device__ inline int dp4a(char4 a, char4 b, int sum) {
  using byte = signed char;
  return sum + byte(a.x) * byte(b.x) + byte(a.y) * byte(b.y) + byte(a.z) * byte(b.z) +
         byte(a.w) * byte(b.w);
}
__host__ __device__ inline unsigned dp4a(uchar4 a, uchar4 b, unsigned sum) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
__host__ __device__ inline int dp4a(int a, int b, int sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<signed char>(a >> shift) * static_cast<signed char>(b >> shift);
  return sum;
}
__host__ __device__ inline unsigned dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum += (a >> shift & 0xff) * (b >> shift & 0xff);
  return sum;
}

// Loads and stores whose cache hint has no portable form.
template <class T> __device__ T load(const T* from) { return *from; }
template <class T> __device__ void store(T* to, std::common_type_t<T> value) { *to = value; }

// A load that sees what other blocks have written, and a store that they see.
template <class T> __device__ T load_coherent(const T* from) {
  if constexpr (std::is_scalar<T>::value) {
    return *const_cast<const volatile T*>(from);
  } else {
    __threadfence();
    return *from;
  }
}

template <class T> __device__ void store_coherent(T* to, std::common_type_t<T> value) {
  if constexpr (std::is_scalar<T>::value) {
    *const_cast<volatile T*>(to) = value;
  } else {
    *to = value;
    __threadfence();
  }
}

// Each step lasts up to 64 cycles.
__device__ inline void nanosleep(unsigned nanoseconds) {
  for (unsigned steps = (nanoseconds < 1000000 ? nanoseconds : 1000000) / 40 + 1; steps--;)
    __builtin_amdgcn_s_sleep(1);
}

} // namespace cuport
