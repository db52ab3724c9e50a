// Variables that live on each device for as long as the program runs, and copies to and from them.
#pragma once

#include <cuport/variable_state.hpp>

namespace cuport {
namespace types {

template <class T> struct initialiser {
  T value;
};

template <class T, class Source>
concept initialises =
    std::is_convertible_v<Source, T> || (std::is_array_v<T> && sizeof(Source) == sizeof(T));

#ifdef __SYCL_DEVICE_ONLY__
template <class T, bool Managed = false> class CUPORT_DEVICE_GLOBAL variable {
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
    constexpr size_t alignment = std::max<size_t>(alignof(T), 16);
    return *static_cast<T*>(__builtin_assume_aligned(pointer.get(), alignment));
  }
};
#else
template <class T, bool Managed = false> class variable {
  mutable backend::global_pointer pointer;
  alignas(T) mutable unsigned char stand_in[sizeof(T)];
  detail::variable_state* state;

  void add(const volatile void* value) {
    if (value)
      ::memmove(stand_in, const_cast<const void*>(value), sizeof(T));
    state = detail::add_variable({&pointer, stand_in, sizeof(T), value != nullptr, Managed});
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
  T& get() const { return *static_cast<T*>(Managed ? detail::address_of(*state) : stand_in); }
};
#endif

} // namespace types

template <class T> using device_variable = types::variable<T>;
template <class T> using constant_variable = types::variable<T>;

namespace detail {

inline void* part_of(symbol named, size_t bytes, size_t offset) {
  variable_state& variable = named.find();
  detail::require(offset <= variable.size && bytes <= variable.size - offset);
  return static_cast<char*>(detail::address_of(variable)) + offset;
}

} // namespace detail

inline status copy_to_symbol(detail::symbol to, const void* from, size_t bytes, size_t offset = 0,
                             copy_kind = copy_kind::automatic) {
  return detail::attempt(
      [&] { return cuport::memcpy(detail::part_of(to, bytes, offset), from, bytes); });
}

inline status copy_from_symbol(void* to, detail::symbol from, size_t bytes, size_t offset = 0,
                               copy_kind = copy_kind::automatic) {
  return detail::attempt(
      [&] { return cuport::memcpy(to, detail::part_of(from, bytes, offset), bytes); });
}

inline status copy_to_symbol_async(detail::symbol to, const void* from, size_t bytes,
                                   size_t offset = 0, copy_kind = copy_kind::automatic,
                                   stream s = nullptr) {
  return detail::attempt(
      [&] { return cuport::memcpy_async(detail::part_of(to, bytes, offset), from, bytes, s); });
}

inline status copy_from_symbol_async(void* to, detail::symbol from, size_t bytes, size_t offset = 0,
                                     copy_kind = copy_kind::automatic, stream s = nullptr) {
  return detail::attempt(
      [&] { return cuport::memcpy_async(to, detail::part_of(from, bytes, offset), bytes, s); });
}

inline status get_symbol_address(void** address, detail::symbol named) {
  return detail::answer(address, [&] { return detail::address_of(named.find()); });
}

inline status get_symbol_size(size_t* size, detail::symbol named) {
  return detail::answer(size, [&] { return named.find().size; });
}

} // namespace cuport
