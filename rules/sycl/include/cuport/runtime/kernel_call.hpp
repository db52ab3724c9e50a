// A kernel together with its arguments, in a form that can be copied to a device.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(launch.hpp)

namespace cuport::detail {

// CUDA copies the bytes of an argument, whatever its constructors do.
template <class T> struct argument {
  alignas(T) unsigned char bytes[sizeof(T)];
  static argument of(const T& value) { return *(const argument*)std::addressof(value); }
  T& get() const { return *(T*)bytes; }
};

// A plain value keeps its type, so that the compiler knows its pointers to be global ones.
template <class T>
  requires std::is_trivially_copyable_v<T> && std::is_copy_assignable_v<T>
struct argument<T> {
  T value;
  static argument of(const T& value) { return {value}; }
  const T& get() const { return value; }
};

template <class T> struct argument<T&> {
  T* address;
  static argument of(T& value) { return {std::addressof(value)}; }
  T& get() const { return *address; }
};

// A kernel takes by rvalue reference what only the host can copy.
template <class T> struct argument<T&&> {
  argument<std::remove_const_t<T>> copy;
  static argument of(const T& value) { return {decltype(copy)::of(value)}; }
  T&& get() const { return const_cast<T&&>(copy.get()); }
};

// What the host holds for a parameter until the launch is submitted.
template <class T>
using host_value = std::conditional_t<std::is_rvalue_reference_v<T>, std::remove_cvref_t<T>, T>;

// Converts as a call does. An integer given for a pointer was 0 or NULL.
template <class Parameter, class T> host_value<Parameter> convert(T&& value) {
  if constexpr (std::is_pointer_v<Parameter> && std::is_integral_v<std::remove_reference_t<T>>)
    return nullptr;
  else
    return std::forward<T>(value);
}

template <size_t Index, class T> struct numbered {
  argument<T> held;
};
template <class Body, auto File, class Indices, class... T> struct packed_call;
template <class Body, auto File, size_t... Index, class... T>
struct packed_call<Body, File, std::index_sequence<Index...>, T...> : numbered<Index, T>... {
  static packed_call of(const host_value<T>&... values) { return {{argument<T>::of(values)}...}; }
  void operator()() const { Body()(numbered<Index, T>::held.get()...); }
};

// `File` keeps apart the kernels of different source files.
template <class Body, auto File, class... T>
using kernel_call = packed_call<Body, File, std::index_sequence_for<T...>, T...>;

template <auto Kernel> struct call_of {
  template <class... T> void operator()(T&&... x) const { CUPORT_INLINE_CALL Kernel((T&&)x...); }
};

} // namespace cuport::detail
