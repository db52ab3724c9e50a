// The class of device variables. Each pass has its own, and both start with the same pointer.
#pragma once

#include <cuport/runtime/variables.hpp>

namespace cuport::types {

#ifdef __SYCL_DEVICE_ONLY__
template <class T, bool Managed = false, class Slot = void> class CUPORT_DEVICE_GLOBAL variable {
  backend::global_pointer pointer;

public:
  constexpr variable() = default;
  constexpr variable(const initialiser<T>&) {}
  constexpr variable(std::nullptr_t) {}
  template <class Source>
    requires initialises<T, Source>
  constexpr variable(Source&&) {}
  variable(const variable&) = delete;

  T& get() const {
    if constexpr (requires { Slot::address(); })
      return *static_cast<T*>(Slot::address());
    constexpr size_t alignment = std::max<size_t>(alignof(T), 16);
    return *static_cast<T*>(__builtin_assume_aligned(pointer.get(), alignment));
  }
};
#else
template <class T, bool Managed = false, class Slot = void> class variable {
  mutable backend::global_pointer pointer;
  alignas(T) mutable unsigned char stand_in[sizeof(T)];
  detail::variable_state* state;

  void add(const volatile void* value) {
    if (value)
      ::memmove(stand_in, const_cast<const void*>(value), sizeof(T));
    const char* name = nullptr;
    if constexpr (!std::is_void_v<Slot>)
      name = Slot::name();
    state = detail::add_variable({&pointer, stand_in, sizeof(T), value != nullptr, Managed, name});
  }

public:
  variable() {
    if constexpr (std::is_trivially_default_constructible_v<std::remove_cv_t<T>>)
      add(nullptr);
    else
      add(new (stand_in) initialiser<T>());
  }
  variable(const initialiser<T>& value) { add(&value); }
  variable(std::nullptr_t) { add(nullptr); }
  template <class Source>
    requires initialises<T, Source>
  variable(Source&& source) {
    if constexpr (std::is_array_v<T>) {
      add(&source);
    } else {
      T value = std::forward<Source>(source);
      add(std::addressof(value));
    }
  }
  variable(const variable&) = delete;

  // Unless the variable is managed, the host sees a stand-in that only the functions below accept.
  T& get() const { return *static_cast<T*>(Managed ? detail::place_of(*state).address : stand_in); }
};
#endif

} // namespace cuport::types
