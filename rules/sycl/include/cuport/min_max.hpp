// min and max of numbers, which may mix signed with unsigned and float with double.
#pragma once

#include <cuport/base.hpp>

#include <initializer_list>

namespace cuport {

// These are templates so that a program's own overload wins over them.
#define CUPORT_INTEGERS(Result, A, B)                                                              \
  template <int = 0> constexpr Result min(A a, B b) {                                              \
    return static_cast<Result>(b) < static_cast<Result>(a) ? b : a;                                \
  }                                                                                                \
  template <int = 0> constexpr Result max(A a, B b) {                                              \
    return static_cast<Result>(a) < static_cast<Result>(b) ? b : a;                                \
  }
#define CUPORT_SIGNS(T)                                                                            \
  CUPORT_INTEGERS(T, T, T)                                                                         \
  CUPORT_INTEGERS(unsigned T, unsigned T, unsigned T)                                              \
  CUPORT_INTEGERS(unsigned T, unsigned T, T)                                                       \
  CUPORT_INTEGERS(unsigned T, T, unsigned T)
// A NaN loses to a number.
#define CUPORT_REALS(Result, A, B)                                                                 \
  template <int = 0> constexpr Result min(A a, B b) {                                              \
    return std::is_constant_evaluated() ? (b < a ? b : a) : std::fmin(Result(a), Result(b));       \
  }                                                                                                \
  template <int = 0> constexpr Result max(A a, B b) {                                              \
    return std::is_constant_evaluated() ? (a < b ? b : a) : std::fmax(Result(a), Result(b));       \
  }

CUPORT_SIGNS(int)
CUPORT_SIGNS(long)
CUPORT_SIGNS(long long)
CUPORT_REALS(float, float, float)
CUPORT_REALS(double, double, double)
CUPORT_REALS(double, float, double)
CUPORT_REALS(double, double, float)

#undef CUPORT_INTEGERS
#undef CUPORT_SIGNS
#undef CUPORT_REALS

// The forms of std::min and std::max, which `using namespace std` adds to the same call. The empty
// pack makes them lose to those, and to a program's own template, where both are visible.
#define CUPORT_STANDARD(name)                                                                      \
  template <class T, class... None>                                                                \
  constexpr auto name(const T& a, const T& b, None...)                                             \
      ->std::enable_if_t<sizeof...(None) == 0, decltype(void(a < b), a)> {                         \
    return std::name(a, b);                                                                        \
  }                                                                                                \
  template <class T, class Less, class... None>                                                    \
  constexpr auto name(const T& a, const T& b, Less less, None...)->decltype(void(less(a, b)), a) { \
    return std::name(a, b, less);                                                                  \
  }                                                                                                \
  template <class T, class... Less> constexpr T name(std::initializer_list<T> all, Less... less) { \
    return std::name(all, less...);                                                                \
  }

CUPORT_STANDARD(min)
CUPORT_STANDARD(max)

#undef CUPORT_STANDARD

// Both arguments are converted to T first.
template <class T> constexpr T min_as(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max_as(T a, T b) { return a < b ? b : a; }

} // namespace cuport
