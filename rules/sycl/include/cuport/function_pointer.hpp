// Pointers to device functions. Each holds a number for its function, and a call compares that.
#pragma once

#include <cuport/runtime/dynamic.hpp>

// The functions among which a source's calls choose. It stands last, where all are declared.
#define CUPORT_FUNCTIONS(...)                                                                      \
  template <class> struct cuport_functions : cuport::detail::function_list<__VA_ARGS__> {}
template <class> struct cuport_functions;

// Stands for the functions of one name, among which the pointer's type chooses.
#define CUPORT_OVERLOADS(...)                                                                      \
  []<class Function>(Function*) -> std::integral_constant<Function*, __VA_ARGS__> { return {}; }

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
    if constexpr (std::is_class_v<decltype(First)>) {
      if constexpr (requires { First(pointer); })
        return function_list<decltype(First(pointer))::value, Others...>::call(pointer, given...);
    } else if constexpr (std::is_convertible_v<decltype(First), decltype(pointer)>) {
      if (pointer == numbered_function<First>)
        return backend::call_unseen<Result>([&]() -> Result { return First((T&&)given...); });
    }
    return function_list<Others...>::call(pointer, given...);
  }
};

template <class Result, class... T> struct indirect_call {
  Result (*pointer)(T...);
  Result operator()(T... given) const {
    CUPORT_ON_DEVICE({ return cuport_functions<indirect_call>::call(pointer, given...); })
    CUPORT_ELSE_ON_HOST({ return pointer((T&&)given...); })
  }
};

enum class numbered_for { all, kernels };

template <auto Function, numbered_for Who> constexpr decltype(auto) stand_in();

template <auto Choose, numbered_for Who> struct overloads {
  template <class Function>
    requires std::is_function_v<Function>
  constexpr operator Function&() const {
    return detail::stand_in<decltype(Choose((Function*)nullptr))::value, Who>();
  }
  template <class Function>
    requires std::is_function_v<Function>
  constexpr operator Function*() const {
    return operator Function&();
  }
  constexpr overloads operator&() const { return {}; }
};

template <auto Function, numbered_for Who> constexpr decltype(auto) stand_in() {
  if constexpr (std::is_class_v<decltype(Function)>) {
    return overloads<Function, Who>();
  } else if constexpr (Who == numbered_for::all) {
    return *numbered_function<Function>;
  } else {
    CUPORT_ON_DEVICE({ return *numbered_function<Function>; })
    CUPORT_ELSE_ON_HOST({ return *Function; })
  }
}

} // namespace detail

// Stands for a function where a device is to hold its address.
template <auto Function> constexpr decltype(auto) device_function() {
  return detail::stand_in<Function, detail::numbered_for::all>();
}

// The same in code that the host runs too, and where the host gets the function itself.
template <auto Function> constexpr decltype(auto) function() {
  return detail::stand_in<Function, detail::numbered_for::kernels>();
}

// What to call in the place of a pointer to a function. All else is called as it is.
template <class Callee> constexpr decltype(auto) indirect(Callee&& callee) {
  if constexpr (backend::compiles_kernels &&
                std::is_function_v<std::remove_pointer_t<std::decay_t<Callee>>>)
    return []<class Result, class... T>(Result (*pointer)(T...)) {
      return detail::indirect_call<Result, T...>{pointer};
    }(+callee);
  else
    return std::forward<Callee>(callee);
}

} // namespace cuport
