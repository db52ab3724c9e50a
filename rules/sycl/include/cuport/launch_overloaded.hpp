// Launches a kernel that only a call can pick: an overload, or a template to be deduced.
#pragma once

#include <cuport/launch.hpp>

namespace cuport {
namespace detail {

// std::nullptr_t may not be part of a kernel's type.
struct null_pointer {
  null_pointer(std::nullptr_t = nullptr) {}
  template <class T> operator T*() const { return nullptr; }
};
template <class T> using passed = std::conditional_t<std::is_null_pointer_v<T>, null_pointer, T>;

// Defined by the headers whose host side must see each kernel's code.
template <class> struct host_reads_kernels;

template <class Body, auto File, class... Needs, class... T>
void launch_body(const auto& config, const T&... arguments) {
  using call = kernel_call<Body, File, passed<T>...>;
  if constexpr (requires { sizeof(host_reads_kernels<Body>); })
    (void)&call::operator();
  detail::launch_of<Needs...>(config, nullptr, call::of(arguments...)).start();
}

} // namespace detail

template <class... Needs, auto File = backend::file_id, class Body, class Config = launch_config,
          class... T>
  requires std::is_class_v<Body>
void launch(Body, const Config& config, T... arguments) {
  detail::launch_body<Body, File, Needs...>(config, arguments...);
}

template <class... Needs, auto File = backend::file_id, class Body, class... T>
  requires std::is_class_v<Body>
void launch(Body, const plain_config& config, T... arguments) {
  detail::launch_body<Body, File, Needs...>(config, arguments...);
}

} // namespace cuport
