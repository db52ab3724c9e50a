// Math that HIP lacks on the host, or defines for fewer types: its host min and max take only int.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace cuport {

namespace detail {

// The type that C's arithmetic gives two numbers.
template <class A, class B, class R = decltype(+std::declval<A>() + +std::declval<B>())>
using common_number = std::enable_if_t<std::is_arithmetic<R>::value, R>;

template <class T, class = void> constexpr bool is_number = false;
template <class T> constexpr bool is_number<T, decltype(void(common_number<T, T>()))> = true;

template <class T> __host__ __device__ T least(T a, T b) { return b < a ? b : a; }
__host__ __device__ inline float least(float a, float b) { return __builtin_fminf(a, b); }
__host__ __device__ inline double least(double a, double b) { return __builtin_fmin(a, b); }
template <class T> __host__ __device__ T most(T a, T b) { return a < b ? b : a; }
__host__ __device__ inline float most(float a, float b) { return __builtin_fmaxf(a, b); }
__host__ __device__ inline double most(double a, double b) { return __builtin_fmax(a, b); }

} // namespace detail

template <class A, class B, class R = detail::common_number<A, B>>
__host__ __device__ R min(A a, B b) {
  return detail::least(R(a), R(b));
}

template <class A, class B, class R = detail::common_number<A, B>>
__host__ __device__ R max(A a, B b) {
  return detail::most(R(a), R(b));
}

// Where a program says `using namespace std`, its other calls mean the standard library's.
template <class T, class... Less,
          std::enable_if_t<sizeof...(Less) || !detail::is_number<T>, int> = 0>
constexpr const T& min(const T& a, const T& b, Less... less) {
  return std::min(a, b, less...);
}

template <class T, class... Less,
          std::enable_if_t<sizeof...(Less) || !detail::is_number<T>, int> = 0>
constexpr const T& max(const T& a, const T& b, Less... less) {
  return std::max(a, b, less...);
}

template <class T> constexpr T min(std::initializer_list<T> all) { return std::min(all); }
template <class T> constexpr T max(std::initializer_list<T> all) { return std::max(all); }

__host__ __device__ inline unsigned umin(unsigned a, unsigned b) { return b < a ? b : a; }
__host__ __device__ inline unsigned umax(unsigned a, unsigned b) { return a < b ? b : a; }
__host__ __device__ inline long long llmin(long long a, long long b) { return b < a ? b : a; }
__host__ __device__ inline long long llmax(long long a, long long b) { return a < b ? b : a; }
__host__ __device__ inline auto ullmin(unsigned long long a, unsigned long long b) {
  return b < a ? b : a;
}
__host__ __device__ inline auto ullmax(unsigned long long a, unsigned long long b) {
  return a < b ? b : a;
}

template <class = void> __host__ __device__ float rsqrtf(float x) {
#ifdef __HIP_DEVICE_COMPILE__
  return ::rsqrtf(x);
#else
  return 1 / std::sqrt(x);
#endif
}

template <class T, class = detail::common_number<T, T>> __host__ __device__ auto rsqrt(T x) {
  if constexpr (std::is_same<T, float>::value)
    return cuport::rsqrtf(x);
  else
#ifdef __HIP_DEVICE_COMPILE__
    return ::rsqrt(double(x));
#else
    return 1 / std::sqrt(double(x));
#endif
}

// NaN gives 0.
__host__ __device__ inline float saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

} // namespace cuport
