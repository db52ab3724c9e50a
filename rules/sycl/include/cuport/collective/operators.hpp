// Function objects, pairs and options that the collectives share.
#pragma once

#include <cuport/parallel/digits.hpp>
#include <cuport/parallel/functional.hpp>
#include <cuport/status.hpp>

#include <limits>

#define CUPORT_COLLECTIVE_VERSION 300000

namespace cuport::collective {

using maximum = parallel::maximum<>;
using minimum = parallel::minimum<>;

// What `using namespace cub` becomes. It is empty, since programs have their own `block_reduce`.
namespace scope {}

struct null_type {};

template <class Key, class Value> struct key_value_pair {
  Key key;
  Value value;
  key_value_pair() = default;
  constexpr key_value_pair(const Key& key, const Value& value) : key(key), value(value) {}
  bool operator==(const key_value_pair&) const = default;
};

// Of two pairs with equal values, these take the one with the lesser key.
struct arg_max {
  template <class Pair> constexpr Pair operator()(const Pair& a, const Pair& b) const {
    return b.value > a.value || (a.value == b.value && b.key < a.key) ? b : a;
  }
};

struct arg_min {
  template <class Pair> constexpr Pair operator()(const Pair& a, const Pair& b) const {
    return b.value < a.value || (a.value == b.value && b.key < a.key) ? b : a;
  }
};

template <class T> struct double_buffer {
  T* d_buffers[2] = {};
  int selector = 0;

  double_buffer() = default;
  constexpr double_buffer(T* current, T* alternate) : d_buffers{current, alternate} {}
  constexpr T* Current() const { return d_buffers[selector]; }
  constexpr T* Alternate() const { return d_buffers[selector ^ 1]; }
};

// Room for a T that is never constructed.
template <class T> struct uninitialized {
  alignas(T) unsigned char bytes[sizeof(T)];
  T& Alias() { return *reinterpret_cast<T*>(bytes); }
};

template <int N> struct log2 {
  static constexpr int VALUE = N <= 1 ? 0 : 32 - __builtin_clz(N - 1);
};

template <int N> struct power_of_two { static constexpr bool VALUE = (N & (N - 1)) == 0; };

// Choices of method, which change no result.
CUPORT_ENUM(method, raking, raking_commutative, raking_memoized, by_warps, sorting, atomic);

// How a block's items are spread over its threads. Only `striped` changes that.
CUPORT_ENUM(access, direct, striped, vectorized, transposed, warp_transposed, time_sliced);

inline status report_failure(status result, const char* file, int line) {
  if (result)
    ::fprintf(stderr, "%s:%d: failed with status %d\n", file, line, int(result));
  return result;
}

namespace detail {
using parallel::detail::digits;
}

} // namespace cuport::collective

#define CUPORT_REPORT_FAILURE(call)                                                                \
  cuport::collective::report_failure(cuport::status(call), __FILE__, __LINE__)
#define CUPORT_EXIT_ON_FAILURE(call)                                                               \
  if (CUPORT_REPORT_FAILURE(call)) {                                                               \
    ::exit(1);                                                                                     \
  }
