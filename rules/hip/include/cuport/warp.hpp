// Warps of 32 lanes with 32-bit masks. A wavefront of 64 lanes holds two, which do not interact.
#pragma once

#include <hip/hip_runtime.h>

#include <type_traits>

namespace cuport {

constexpr int warp_size = 32;

namespace detail {

__device__ inline unsigned lane() { return __lane_id() % 32; }
__device__ inline unsigned first_lane() { return __lane_id() & 32; }

// Narrow integers are promoted, and in ROCm 5 the indices of a thread are no integers until then.
template <class T, bool = std::is_convertible<T, unsigned>::value && std::is_empty<T>::value>
struct lane_value {
  using type = T;
};
template <class T> struct lane_value<T, true> {
  using type = unsigned;
};
template <class T> using lane_value_t = typename lane_value<T>::type;

template <class T> __device__ T from_lane(T value, unsigned source) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int& word : words)
    word = __shfl(word, static_cast<int>(first_lane() + source));
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

template <class T, class Combine> __device__ T fold(unsigned mask, T value, Combine combine) {
  if (mask == ~0u) {
    for (unsigned step = 16; step != 0; step /= 2)
      value = combine(value, from_lane(value, lane() ^ step));
    return value;
  }
  T result = from_lane(value, __builtin_ctz(mask));
  while (mask &= mask - 1)
    result = combine(result, from_lane(value, __builtin_ctz(mask)));
  return result;
}

} // namespace detail

__device__ inline unsigned ballot(int predicate) {
  return static_cast<unsigned>(__ballot(predicate) >> detail::first_lane());
}
__device__ inline unsigned activemask() { return ballot(1); }
__device__ inline int any(int predicate) { return ballot(predicate) != 0; }
__device__ inline int all(int predicate) { return ballot(!predicate) == 0; }

__device__ inline unsigned ballot_sync(unsigned mask, int predicate) {
  return ballot(predicate) & mask;
}
__device__ inline int any_sync(unsigned mask, int predicate) {
  return ballot_sync(mask, predicate) != 0;
}
__device__ inline int all_sync(unsigned mask, int predicate) { return !any_sync(mask, !predicate); }
__device__ inline int uni_sync(unsigned mask, int predicate) {
  return all_sync(mask, predicate) | all_sync(mask, !predicate);
}

// Lanes run in step, so only the compiler's and the memory's order have to be kept.
__device__ inline void syncwarp(unsigned = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <class T, class R = detail::lane_value_t<T>>
__device__ R shfl(T value, int source, int width = warp_size) {
  return detail::from_lane<R>(value, (detail::lane() & -width) | (source & (width - 1)));
}

template <class T, class R = detail::lane_value_t<T>>
__device__ R shfl_up(T value, unsigned delta, int width = warp_size) {
  unsigned lane = detail::lane(), step = delta % 32;
  return detail::from_lane<R>(value, (lane & (width - 1)) >= step ? lane - step : lane);
}

template <class T, class R = detail::lane_value_t<T>>
__device__ R shfl_down(T value, unsigned delta, int width = warp_size) {
  unsigned lane = detail::lane(), source = lane + delta % 32;
  return detail::from_lane<R>(value, source <= (lane | (width - 1)) ? source : lane);
}

template <class T, class R = detail::lane_value_t<T>>
__device__ R shfl_xor(T value, int bits, int width = warp_size) {
  unsigned lane = detail::lane(), source = lane ^ (bits & 31);
  return detail::from_lane<R>(value, source <= (lane | (width - 1)) ? source : lane);
}

template <class T> __device__ auto shfl_sync(unsigned, T value, int source, int width = warp_size) {
  return cuport::shfl(value, source, width);
}

template <class T>
__device__ auto shfl_up_sync(unsigned, T value, unsigned delta, int width = warp_size) {
  return cuport::shfl_up(value, delta, width);
}

template <class T>
__device__ auto shfl_down_sync(unsigned, T value, unsigned delta, int width = warp_size) {
  return cuport::shfl_down(value, delta, width);
}

template <class T>
__device__ auto shfl_xor_sync(unsigned, T value, int bits, int width = warp_size) {
  return cuport::shfl_xor(value, bits, width);
}

// Values match if their bits do.
template <class T> __device__ unsigned match_any_sync(unsigned mask, T value) {
  detail::lane_value_t<T> own = value;
  static_assert(sizeof(own) <= sizeof(unsigned long long), "values have at most 64 bits");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &own, sizeof(own));
  unsigned peers = 0;
  for (unsigned rest = mask & activemask(); rest != 0; rest &= rest - 1)
    if (detail::from_lane(bits, __builtin_ctz(rest)) == bits)
      peers |= rest & -rest;
  return peers;
}

template <class T> __device__ unsigned match_all_sync(unsigned mask, T value, int* all_match) {
  *all_match = (mask & activemask()) == match_any_sync(mask, value);
  return *all_match ? mask : 0;
}

#define CUPORT_WARP_REDUCTION(name, expression)                                                    \
  template <class T> __device__ auto name(unsigned mask, T value) {                                \
    auto combine = [](auto a, auto b) { return expression; };                                      \
    return detail::fold(mask & activemask(), +value, combine);                                     \
  }
CUPORT_WARP_REDUCTION(reduce_add_sync, a + b)
CUPORT_WARP_REDUCTION(reduce_min_sync, b < a ? b : a)
CUPORT_WARP_REDUCTION(reduce_max_sync, a < b ? b : a)
CUPORT_WARP_REDUCTION(reduce_and_sync, (a & b))
CUPORT_WARP_REDUCTION(reduce_or_sync, a | b)
CUPORT_WARP_REDUCTION(reduce_xor_sync, a ^ b)
#undef CUPORT_WARP_REDUCTION

} // namespace cuport
