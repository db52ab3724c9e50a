// The function objects that the standard library lacks.
#pragma once

#include <cuport/base.hpp>

#include <functional>
#include <tuple>

namespace cuport::parallel {

template <class T = void> struct maximum {
  constexpr T operator()(const T& a, const T& b) const { return a < b ? b : a; }
};
template <> struct maximum<void> {
  template <class A, class B>
  constexpr std::common_type_t<A, B> operator()(const A& a, const B& b) const {
    return a < b ? b : a;
  }
};

template <class T = void> struct minimum {
  constexpr T operator()(const T& a, const T& b) const { return b < a ? b : a; }
};
template <> struct minimum<void> {
  template <class A, class B>
  constexpr std::common_type_t<A, B> operator()(const A& a, const B& b) const {
    return b < a ? b : a;
  }
};

template <class T = void> struct identity {
  constexpr T operator()(const T& x) const { return x; }
};
template <> struct identity<void> : std::identity {};

template <class T = void> struct square {
  constexpr T operator()(const T& x) const { return x * x; }
};
template <> struct square<void> {
  constexpr auto operator()(const auto& x) const { return x * x; }
};

template <class Argument, class Result> struct unary_function {
  using argument_type = Argument;
  using result_type = Result;
};

template <class First, class Second, class Result> struct binary_function {
  using first_argument_type = First;
  using second_argument_type = Second;
  using result_type = Result;
};

// Calls a function with the members of a tuple.
template <class Function> struct zip_function {
  mutable Function function;
  template <class Tuple> constexpr decltype(auto) operator()(Tuple&& members) const {
    return std::apply(function, std::forward<Tuple>(members));
  }
};

template <class Function> constexpr zip_function<Function> make_zip_function(Function function) {
  return {function};
}

} // namespace cuport::parallel
