// Pointers to device functions. Each holds a number for its function, and a call compares that.
#pragma once

#include <cuport/runtime/dynamic.hpp>

// The functions among which a source's calls choose. It stands last, where all are declared.
#define CUPORT_FUNCTIONS(...)                                                                      \
  template <class> struct cuport_functions : cuport::detail::function_list<__VA_ARGS__> {}
template <class> struct cuport_functions;

namespace cuport {
namespace detail {

template <auto Function> struct function_name;

template <auto Function>
constexpr auto numbered_function =
    backend::as_pointer<decltype(Function),
                        (backend::key_of<function_name<Function>> >> 20 << 4)>();

template <auto... Functions> struct function_list {
  template <class Result, class... T> static Result call(Result (*)(T...), auto&&...) {
    return give_up<Result>("A kernel called through a pointer to no function in CUPORT_FUNCTIONS.");
  }
};

template <auto First, auto... Others> struct function_list<First, Others...> {
  template <class Result, class... T> static Result call(Result (*pointer)(T...), auto&&... given) {
    if constexpr (std::is_convertible_v<decltype(First), decltype(pointer)>)
      if (pointer == numbered_function<First>)
        return backend::call_unseen<Result>([&]() -> Result { return First((T&&)given...); });
    return function_list<Others...>::call(pointer, given...);
  }
};

template <class Result, class... T> struct indirect_call {
  Result (*pointer)(T...);
  Result operator()(T... given) const {
    return cuport_functions<indirect_call>::call(pointer, given...);
  }
};

} // namespace detail

// Stands for a function where a device is to hold its address.
template <auto Function> constexpr auto& device_function() {
  return *detail::numbered_function<Function>;
}

// The same in code that the host runs too, and where the host gets the function itself.
template <auto Function> constexpr auto& function() {
  if constexpr (detail::in_kernel)
    return device_function<Function>();
  else
    return *Function;
}

// What to call in the place of a pointer to a function. All else is called as it is.
template <class Callee> constexpr decltype(auto) indirect(Callee&& callee) {
  if constexpr (detail::in_kernel &&
                std::is_function_v<std::remove_pointer_t<std::decay_t<Callee>>>)
    return []<class Result, class... T>(Result (*pointer)(T...)) {
      return detail::indirect_call<Result, T...>{pointer};
    }(+callee);
  else
    return std::forward<Callee>(callee);
}

} // namespace cuport
