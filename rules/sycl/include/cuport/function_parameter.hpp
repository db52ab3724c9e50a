// Parameters that were pointers to functions, and now take a callee that the compiler can follow.
#pragma once

#include <type_traits>

// Stands for all the functions of a name.
#define CUPORT_NAMED(...)                                                                          \
  cuport::named([](auto&&... cuport_x) -> decltype(auto) {                                         \
    return __VA_ARGS__(decltype(cuport_x)(cuport_x)...);                                           \
  })

namespace cuport {

template <class Call> struct named : Call {
  using is_named = void;
  constexpr named(Call call) : Call(call) {}
};

// What the pointer would have taken.
template <class T>
concept function_value = requires { typename T::is_named; } || requires(T value) {
  requires std::is_function_v<std::remove_pointer_t<decltype(+value)>>;
};

namespace detail {
template <class Callee, class Result, class... T> struct typed_callee {
  Callee callee;
  constexpr Result operator()(T... given) const { return Result(callee((T&&)given...)); }
  constexpr typed_callee operator*() const { return *this; }
};
template <class Callee, class Result, class... T>
typed_callee<Callee, Result, T...> typed_as(Result (*)(T...));
} // namespace detail

// A callee whose arguments and result are converted as a call through `Pointer` converts them.
template <class Pointer, class Callee> constexpr auto as(Callee callee) {
  if constexpr (std::is_pointer_v<Callee>)
    return callee;
  else
    return decltype(detail::typed_as<Callee>(std::decay_t<Pointer>())){callee};
}

} // namespace cuport
