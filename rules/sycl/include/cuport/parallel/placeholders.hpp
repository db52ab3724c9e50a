// Function objects written as expressions, such as `_1 * 2 + _2`.
#pragma once

#include <tuple>

namespace cuport::parallel::placeholders {

template <class Function> struct expression;

template <class T> constexpr bool is_expression = false;
template <class Function> constexpr bool is_expression<expression<Function>> = true;

template <class T> constexpr decltype(auto) evaluate(const T& operand, auto&&... arguments) {
  if constexpr (is_expression<T>)
    return operand(arguments...);
  else
    return operand;
}

template <class Function> struct expression {
  Function function;

  constexpr decltype(auto) operator()(auto&&... arguments) const { return function(arguments...); }

  template <class T> constexpr auto operator=(T right) const {
    auto assign = [left = *this, right](auto&... x) { return left(x...) = evaluate(right, x...); };
    return expression<decltype(assign)>{assign};
  }
};
template <class Function> expression(Function) -> expression<Function>;

template <int Position> struct argument {
  constexpr auto& operator()(auto&... all) const { return std::get<Position>(std::tie(all...)); }
};

inline constexpr expression<argument<0>> _1{};
inline constexpr expression<argument<1>> _2{};
inline constexpr expression<argument<2>> _3{};
inline constexpr expression<argument<3>> _4{};

#define CUPORT_BINARY(op)                                                                          \
  template <class A, class B>                                                                      \
  requires(is_expression<A> || is_expression<B>) constexpr auto operator op(A a, B b) {            \
    return expression{[=](auto&... x) { return evaluate(a, x...) op evaluate(b, x...); }};         \
  }
#define CUPORT_ARITHMETIC(op) CUPORT_BINARY(op) CUPORT_BINARY(op## =)
#define CUPORT_UNARY(op)                                                                           \
  template <class Function> constexpr auto operator op(expression<Function> a) {                   \
    return expression{[=](auto&... x) { return op a(x...); }};                                     \
  }

// clang-format off
CUPORT_ARITHMETIC(+) CUPORT_ARITHMETIC(-) CUPORT_ARITHMETIC(*) CUPORT_ARITHMETIC(/)
CUPORT_ARITHMETIC(%) CUPORT_ARITHMETIC(&) CUPORT_ARITHMETIC(|) CUPORT_ARITHMETIC(^)
CUPORT_ARITHMETIC(<<) CUPORT_ARITHMETIC(>>)
CUPORT_BINARY(==) CUPORT_BINARY(!=) CUPORT_BINARY(<) CUPORT_BINARY(>) CUPORT_BINARY(<=)
CUPORT_BINARY(>=) CUPORT_BINARY(&&) CUPORT_BINARY(||)
CUPORT_UNARY(-) CUPORT_UNARY(+) CUPORT_UNARY(!) CUPORT_UNARY(~) CUPORT_UNARY(++) CUPORT_UNARY(--)
// clang-format on

#undef CUPORT_UNARY
#undef CUPORT_ARITHMETIC
#undef CUPORT_BINARY

} // namespace cuport::parallel::placeholders
