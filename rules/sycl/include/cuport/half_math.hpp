// Functions of half and bfloat16. Each takes either type; a name with a 2 takes pairs.
#pragma once

#include <cuport/half.hpp>
#include <cuport/math.hpp>

namespace cuport::narrow_math {

template <class T>
concept of_bfloat16 = std::same_as<T, bfloat16> || std::same_as<T, bfloat16x2> ||
    std::same_as<T, bfloat16_raw> || std::same_as<T, bfloat16x2_raw>;

// Other arguments, such as floats, are converted to the type that these pick.
template <class... A>
using format_for = std::conditional_t<(of_bfloat16<A> || ...), bfloat16_format, half_format>;
template <class... A> using number_for = number<format_for<A...>>;
template <class... A> using pair_for = pair<format_for<A...>>;

template <class T> T saturate(T x) {
  return narrow_math::apply([](float a) { return cuport::saturate(a); }, x);
}
template <class T> T relu(T x) {
  return narrow_math::apply([](float a) { return a <= 0 ? 0 : a; }, x);
}

template <class T> T keep_nan(T result, T x, T y) {
  return narrow_math::apply([](float r, float a, float b) { return a != a || b != b ? NAN : r; },
                            result, x, y);
}

} // namespace cuport::narrow_math

namespace cuport::fp16 {

// Defines `name` for numbers and `name2` for pairs, as an expression of a, b and c.
#define CUPORT_ONE(name, kind, ...)                                                                \
  template <class A> auto name(A x) {                                                              \
    narrow_math::kind##_for<A> a = x;                                                              \
    return __VA_ARGS__;                                                                            \
  }
#define CUPORT_TWO(name, kind, ...)                                                                \
  template <class A, class B = A> auto name(A x, B y) {                                            \
    narrow_math::kind##_for<A, B> a = x, b = y;                                                    \
    return __VA_ARGS__;                                                                            \
  }
#define CUPORT_THREE(name, kind, ...)                                                              \
  template <class A, class B = A, class C = A> auto name(A x, B y, C z) {                          \
    narrow_math::kind##_for<A, B, C> a = x, b = y;                                                 \
    decltype(a) c = z;                                                                             \
    return __VA_ARGS__;                                                                            \
  }
#define CUPORT_BOTH(ARITY, name, ...)                                                              \
  CUPORT_##ARITY(name, number, __VA_ARGS__) CUPORT_##ARITY(name##2, pair, __VA_ARGS__)

// Two integers give their average, rounded down.
template <class A, class B = A> auto add(A x, B y) {
  if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
    return int((int64_t(int(x)) + int(y)) >> 1);
  } else {
    narrow_math::number_for<A, B> a = x, b = y;
    return a + b;
  }
}

CUPORT_TWO(add2, pair, a + b)
CUPORT_BOTH(TWO, subtract, a - b)
CUPORT_BOTH(TWO, multiply, a* b)
CUPORT_BOTH(TWO, divide, a / b)
CUPORT_BOTH(TWO, add_unfused, narrow_math::add_unfused(a, b))
CUPORT_BOTH(TWO, subtract_unfused, narrow_math::subtract_unfused(a, b))
CUPORT_BOTH(TWO, multiply_unfused, narrow_math::multiply_unfused(a, b))
CUPORT_BOTH(TWO, add_saturated, narrow_math::saturate(a + b))
CUPORT_BOTH(TWO, subtract_saturated, narrow_math::saturate(a - b))
CUPORT_BOTH(TWO, multiply_saturated, narrow_math::saturate(a* b))
CUPORT_BOTH(TWO, min, narrow_math::min(a, b))
CUPORT_BOTH(TWO, max, narrow_math::max(a, b))
CUPORT_BOTH(TWO, min_or_nan, narrow_math::keep_nan(narrow_math::min(a, b), a, b))
CUPORT_BOTH(TWO, max_or_nan, narrow_math::keep_nan(narrow_math::max(a, b), a, b))
CUPORT_BOTH(THREE, fma, narrow_math::fma(a, b, c))
CUPORT_BOTH(THREE, fma_saturated, narrow_math::saturate(narrow_math::fma(a, b, c)))
CUPORT_BOTH(THREE, fma_relu, narrow_math::relu(narrow_math::fma(a, b, c)))
CUPORT_BOTH(ONE, negate, -a)
CUPORT_BOTH(ONE, abs, narrow_math::abs(a))

CUPORT_THREE(complex_fma, pair,
             decltype(a)(fma(-a.y, b.y, fma(a.x, b.x, c.x)), fma(a.y, b.x, fma(a.x, b.y, c.y))))

CUPORT_ONE(is_nan, number, a != a)
CUPORT_ONE(is_nan2, pair, decltype(a)(a.x != a.x, a.y != a.y))
CUPORT_ONE(is_infinite, number, std::isinf(float(a)) ? (float(a) < 0 ? -1 : 1) : 0)

// Of pairs, a comparison gives 1 or 0 in each half, a mask of 16 bits for each, or one answer.
#define CUPORT_COMPARISON(name, ...)                                                               \
  CUPORT_TWO(name, number, bool(__VA_ARGS__))                                                      \
  CUPORT_TWO(name##2, pair, decltype(a)(float(name(a.x, b.x)), float(name(a.y, b.y))))             \
  CUPORT_TWO(mask_##name, pair, name(a.x, b.x) * 0xffffu | name(a.y, b.y) * 0xffff0000u)           \
  CUPORT_TWO(both_##name, pair, name(a.x, b.x) && name(a.y, b.y))

CUPORT_COMPARISON(equal, a == b)
CUPORT_COMPARISON(not_equal, a<b || a> b)
CUPORT_COMPARISON(less, a < b)
CUPORT_COMPARISON(less_equal, a <= b)
CUPORT_COMPARISON(greater, a > b)
CUPORT_COMPARISON(greater_equal, a >= b)
CUPORT_COMPARISON(nan_or_equal, !(a < b || a > b))
CUPORT_COMPARISON(nan_or_not_equal, a != b)
CUPORT_COMPARISON(nan_or_less, !(a >= b))
CUPORT_COMPARISON(nan_or_less_equal, !(a > b))
CUPORT_COMPARISON(nan_or_greater, !(a <= b))
CUPORT_COMPARISON(nan_or_greater_equal, !(a < b))

// In these, the pair's form ends in _pair, since exp2 and log2 are taken.
#define CUPORT_FUNCTION(name, ...)                                                                 \
  CUPORT_ONE(name, number, narrow_math::apply([](float v) { return __VA_ARGS__; }, a))             \
  CUPORT_ONE(name##_pair, pair, decltype(a)(name(a.x), name(a.y)))

CUPORT_FUNCTION(ceil, std::ceil(v))
CUPORT_FUNCTION(floor, std::floor(v))
CUPORT_FUNCTION(trunc, std::trunc(v))
CUPORT_FUNCTION(rint, std::rint(v))
CUPORT_FUNCTION(reciprocal, fast_divide(1, v))
CUPORT_FUNCTION(sqrt, fast_sqrt(v))
CUPORT_FUNCTION(rsqrt, sycl::rsqrt(v))
CUPORT_FUNCTION(sin, std::sin(v))
CUPORT_FUNCTION(cos, std::cos(v))
CUPORT_FUNCTION(exp, fast_exp(v))
CUPORT_FUNCTION(exp2, fast_exp2(v))
CUPORT_FUNCTION(exp10, fast_exp10(v))
CUPORT_FUNCTION(log, fast_log(v))
CUPORT_FUNCTION(log2, fast_log2(v))
CUPORT_FUNCTION(log10, fast_log10(v))
CUPORT_FUNCTION(tanh, std::tanh(v))
CUPORT_FUNCTION(fast_tanh, cuport::fast_tanh(v))

#undef CUPORT_FUNCTION
#undef CUPORT_COMPARISON
#undef CUPORT_BOTH
#undef CUPORT_THREE
#undef CUPORT_TWO
#undef CUPORT_ONE

} // namespace cuport::fp16
