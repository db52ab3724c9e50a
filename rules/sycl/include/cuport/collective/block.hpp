// What the collectives of a whole block share.
#pragma once

#include <cuport/collective/operators.hpp>
#include <cuport/kernel.hpp>
#include <cuport/local.hpp>

namespace cuport::collective::detail {

inline int thread_rank() { return this_item().get_local_linear_id(); }
inline void barrier() { sycl::group_barrier(this_item().get_group()); }

// Holds local memory for `Count` values: the program's, or else its own.
template <class T, int Count> class with_storage {
public:
  using TempStorage = uninitialized<T[Count]>;

  with_storage() : with_storage(local_variable<TempStorage, with_storage>::get()) {}
  with_storage(TempStorage& storage) : slots(storage.Alias()) {}

protected:
  T* slots;
};

// The operator that SYCL's group algorithms know this one as, or void.
template <class T, class Op> auto known_operator() {
  auto is = []<template <class> class Name>() {
    return std::is_same_v<Op, Name<void>> || std::is_same_v<Op, Name<T>>;
  };
  if constexpr (!std::is_arithmetic_v<T> || sizeof(T) < 4)
    return;
  else if constexpr (is.template operator()<std::plus>())
    return sycl::plus<T>();
  else if constexpr (is.template operator()<parallel::maximum>())
    return sycl::maximum<T>();
  else if constexpr (is.template operator()<parallel::minimum>())
    return sycl::minimum<T>();
}

template <class T, class Op> using known_t = decltype(known_operator<T, Op>());
template <class T, class Op> constexpr bool is_known = !std::is_void_v<known_t<T, Op>>;

template <class T, int N, class Op> T fold(const T (&items)[N], Op& op) {
  T sum = items[0];
  for (int i = 1; i < N; ++i)
    sum = op(sum, items[i]);
  return sum;
}

} // namespace cuport::collective::detail
