// Turns a call in the style of cublas.h into one to the routine that takes a handle.
#pragma once

#include <cctype>
#include <tuple>
#include <type_traits>

namespace cuport::detail {

// Holds an argument as the parameter `P` wants it: an option for a letter, a pointer to a factor.
template <class Options, class P> struct adapted {
  template <class Given> adapted(Given given) {
    if constexpr (std::is_enum_v<P>)
      passed = Options::from_letter(P(), std::toupper(given));
    else if constexpr (!std::is_pointer_v<P> || std::is_convertible_v<Given, P>)
      passed = given;
    else if constexpr (!std::is_const_v<std::remove_pointer_t<P>>)
      passed = nullptr;
    else
      factor = given, passed = &factor;
  }
  adapted(const adapted&) = delete;

  std::remove_cv_t<std::remove_pointer_t<P>> factor;
  P passed;
};

// `Library` gives the handle, reads letters, and keeps the status. A result is returned.
template <class Library, class Status, class Handle, class... P, class... Given>
auto call_with_shared_handle(Status (*routine)(Handle, P...), Given... given) {
  auto call = [&](auto... all) {
    Library::keep(routine(Library::handle(), adapted<Library, P>(all).passed...));
  };
  constexpr std::size_t count = sizeof...(Given);
  if constexpr (count == sizeof...(P)) {
    call(given...);
  } else if constexpr (count + 2 == sizeof...(P)) { // trmm, which works in place
    std::tuple arguments{given...};
    call(given..., std::get<count - 2>(arguments), std::get<count - 1>(arguments));
  } else {
    std::remove_pointer_t<std::tuple_element_t<count, std::tuple<P...>>> result{};
    call(given..., &result);
    return result;
  }
}

} // namespace cuport::detail
