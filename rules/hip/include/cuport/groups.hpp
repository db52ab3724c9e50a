// Collectives of cooperative groups, for tiles of up to 32 threads and for coalesced groups.
#pragma once

#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>

namespace cuport::groups {

#define CUPORT_OPERATOR(name, expression)                                                          \
  template <class T> struct name {                                                                 \
    __device__ T operator()(T a, T b) const { return expression; }                                 \
  };
CUPORT_OPERATOR(plus, a + b)
CUPORT_OPERATOR(less, b < a ? b : a)
CUPORT_OPERATOR(greater, a < b ? b : a)
CUPORT_OPERATOR(bit_and, (a & b))
CUPORT_OPERATOR(bit_or, a | b)
CUPORT_OPERATOR(bit_xor, a ^ b)
#undef CUPORT_OPERATOR

namespace detail {

// HIP's groups shuffle numbers only.
template <class T, class Shuffle> __device__ T by_words(T value, Shuffle shuffle) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int& word : words)
    word = shuffle(word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

} // namespace detail

template <class Group, class T, class Combine = plus<T>>
__device__ T inclusive_scan(const Group& group, T value, Combine combine = {}) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    T before = detail::by_words(value, [&](int word) { return group.shfl_up(word, step); });
    if (group.thread_rank() >= step)
      value = combine(before, value);
  }
  return value;
}

template <class Group, class T, class Combine = plus<T>>
__device__ T exclusive_scan(const Group& group, T value, Combine combine = {}) {
  T through = groups::inclusive_scan(group, value, combine);
  T before = detail::by_words(through, [&](int word) { return group.shfl_up(word, 1); });
  return group.thread_rank() == 0 ? T{} : before;
}

template <class Group, class T, class Combine>
__device__ T reduce(const Group& group, T value, Combine combine) {
  T through = groups::inclusive_scan(group, value, combine);
  return detail::by_words(through, [&](int word) { return group.shfl(word, group.size() - 1); });
}

} // namespace cuport::groups
