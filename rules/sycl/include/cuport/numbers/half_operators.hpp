// The arithmetic of half and bfloat16.
#pragma once

#include <cuport/numbers/half_types.hpp>

namespace cuport::narrow_math {

using narrow_floats::number, narrow_floats::pair;

template <class F> uint16_t bits_of(number<F> x) { return sycl::bit_cast<uint16_t>(x); }
template <class F> uint32_t bits_of(pair<F> x) { return sycl::bit_cast<uint32_t>(x); }

// Applies a function of floats to numbers, or to each half of pairs.
template <class Function, class F, class... More>
number<F> apply(Function f, number<F> a, More... more) {
  return f(float(a), float(more)...);
}

template <class Function, class F, class... More>
pair<F> apply(Function f, pair<F> a, More... more) {
  return {narrow_math::apply(f, a.x, more.x...), narrow_math::apply(f, a.y, more.y...)};
}

template <class T>
concept narrow =
    std::same_as<T, number<typename T::format>> || std::same_as<T, pair<typename T::format>>;

// A float has more than twice the digits, so rounding twice does no harm here.
#define CUPORT_OPERATION(name, for_half, for_bfloat16, expression)                                 \
  template <narrow T> T name(T x, T y) {                                                           \
    CUPORT_ON_NVIDIA(                                                                              \
        if constexpr (nvidia::has<typename T::format>(for_half, for_bfloat16)) return sycl::       \
            bit_cast<T>(nvidia::name(typename T::format(), bits_of(x), bits_of(y))));              \
    return narrow_math::apply([](float a, float b) { return expression; }, x, y);                  \
  }
CUPORT_OPERATION(add, 530, 900, a + b)
CUPORT_OPERATION(subtract, 530, 900, a - b)
CUPORT_OPERATION(multiply, 530, 900, a* b)
CUPORT_OPERATION(add_unfused, 530, 900, a + b)
CUPORT_OPERATION(subtract_unfused, 530, 900, a - b)
CUPORT_OPERATION(multiply_unfused, 530, 900, a* b)
CUPORT_OPERATION(min, 800, 800, a < b || b != b || (a == b && std::signbit(a)) ? a : b)
CUPORT_OPERATION(max, 800, 800, a > b || b != b || (a == b && std::signbit(b)) ? a : b)
#undef CUPORT_OPERATION

template <narrow T> T divide(T x, T y) {
  return narrow_math::apply([](float a, float b) { return a / b; }, x, y);
}

template <narrow T> T fma(T x, T y, T z) {
  CUPORT_ON_NVIDIA(
      if constexpr (nvidia::has<typename T::format>(530, 800)) return sycl::bit_cast<T>(
          nvidia::fma(typename T::format(), bits_of(x), bits_of(y), bits_of(z))));
  // An inexact sum is made odd, so that it cannot look like a tie when it is rounded again.
  auto odd_sum = [](float a, float b, float c) {
    CUPORT_EXACT_FP
    float product = a * b, sum = std::fma(a, b, c);
    float error = std::fabs(product) < std::fabs(c) ? product - (sum - c) : c - (sum - product);
    uint32_t bits = std::bit_cast<uint32_t>(sum);
    if (std::isfinite(error) && error != 0 && bits % 2 == 0)
      bits += (error < 0) == std::signbit(sum) ? 1 : -1;
    return std::bit_cast<float>(bits);
  };
  return narrow_math::apply(odd_sum, x, y, z);
}

template <narrow T> T negate(T x) {
  return sycl::bit_cast<T>(decltype(bits_of(x))(bits_of(x) ^ 0x80008000));
}
template <narrow T> T abs(T x) {
  return sycl::bit_cast<T>(decltype(bits_of(x))(bits_of(x) & 0x7fff7fff));
}

// A comparison of pairs holds if it holds for both halves.
template <class Test, class F> bool holds(Test test, number<F> a, number<F> b) {
  return test(float(a), float(b));
}
template <class Test, class F> bool holds(Test test, pair<F> a, pair<F> b) {
  return holds(test, a.x, b.x) && holds(test, a.y, b.y);
}

template <narrow T> T one() {
  return narrow_math::apply([](float) { return 1.f; }, T());
}

} // namespace cuport::narrow_math

namespace cuport::narrow_floats {

// Templates, so that a program's own operators win over them.
#define CUPORT_ARITHMETIC(T, sign, name)                                                           \
  template <int = 0> T operator sign(T a, T b) { return narrow_math::name(a, b); }                 \
  template <int = 0> T& operator sign##=(T& a, T b) { return a = narrow_math::name(a, b); }
#define CUPORT_STEP(T, sign, name)                                                                 \
  template <int = 0> T& operator sign(T& a) {                                                      \
    return a = narrow_math::name(a, narrow_math::one<T>());                                        \
  }                                                                                                \
  template <int = 0> T operator sign(T& a, int) {                                                  \
    return std::exchange(a, narrow_math::name(a, narrow_math::one<T>()));                          \
  }
#define CUPORT_COMPARISON(T, sign)                                                                 \
  template <int = 0> bool operator sign(T a, T b) {                                                \
    return narrow_math::holds([](float x, float y) { return x sign y; }, a, b);                    \
  }
#define CUPORT_OPERATORS(T)                                                                        \
  CUPORT_ARITHMETIC(T, +, add)                                                                     \
  CUPORT_ARITHMETIC(T, -, subtract)                                                                \
  CUPORT_ARITHMETIC(T, *, multiply)                                                                \
  CUPORT_ARITHMETIC(T, /, divide)                                                                  \
  CUPORT_STEP(T, ++, add)                                                                          \
  CUPORT_STEP(T, --, subtract)                                                                     \
  CUPORT_COMPARISON(T, ==)                                                                         \
  CUPORT_COMPARISON(T, !=)                                                                         \
  CUPORT_COMPARISON(T, <)                                                                          \
  CUPORT_COMPARISON(T, <=)                                                                         \
  CUPORT_COMPARISON(T, >)                                                                          \
  CUPORT_COMPARISON(T, >=)                                                                         \
  template <int = 0> T operator+(T a) { return a; }                                                \
  template <int = 0> T operator-(T a) { return narrow_math::negate(a); }

CUPORT_OPERATORS(number<half_format>)
CUPORT_OPERATORS(number<bfloat16_format>)
CUPORT_OPERATORS(pair<half_format>)
CUPORT_OPERATORS(pair<bfloat16_format>)

#undef CUPORT_OPERATORS
#undef CUPORT_COMPARISON
#undef CUPORT_STEP
#undef CUPORT_ARITHMETIC

} // namespace cuport::narrow_floats
