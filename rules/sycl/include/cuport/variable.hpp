// Variables that live on each device for as long as the program runs, and copies to and from them.
#pragma once

#include <cuport/runtime/variables.hpp>

namespace cuport {
namespace types {

template <class T> struct initialiser {
  T value;
};

template <class T, class Source>
concept initialises =
    std::is_convertible_v<Source, T> || (std::is_array_v<T> && sizeof(Source) == sizeof(T));

#ifdef CUPORT_DEVICE_PASS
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

} // namespace types

template <class T> using device_variable = types::variable<T>;

// With a `Tag` of its own it is in constant memory on NVIDIA, and no other file can declare it.
template <class T, class Tag = void, auto File = backend::file_id>
using constant_variable = types::variable<
    T, false, std::conditional_t<std::is_void_v<Tag>, void, backend::constant_slot<T, Tag, File>>>;

namespace detail {

inline void* part_of(symbol named, size_t bytes, size_t offset) {
  variable_state& variable = named.find();
  detail::require(offset <= variable.size && bytes <= variable.size - offset);
  return static_cast<char*>(detail::place_of(variable).address) + offset;
}

// Follows a write. Returns whether there were any.
inline bool update_mirrors(symbol named, stream s) {
  variable_state& variable = named.find();
  const variable_state::place& place = detail::place_of(variable);
  for (void* mirror : place.mirrors)
    detail::enqueue(s, node_type::copy, detail::copy_work(mirror, place.address, variable.size));
  return !place.mirrors.empty();
}

} // namespace detail

inline status copy_to_symbol(detail::symbol to, const void* from, size_t bytes, size_t offset = 0,
                             copy_kind = copy_kind::automatic) {
  return detail::attempt([&] {
    status written = cuport::memcpy(detail::part_of(to, bytes, offset), from, bytes);
    if (detail::update_mirrors(to, nullptr))
      cuport::queue().wait_and_throw();
    return written;
  });
}

inline status copy_from_symbol(void* to, detail::symbol from, size_t bytes, size_t offset = 0,
                               copy_kind = copy_kind::automatic) {
  return detail::attempt(
      [&] { return cuport::memcpy(to, detail::part_of(from, bytes, offset), bytes); });
}

inline status copy_to_symbol_async(detail::symbol to, const void* from, size_t bytes,
                                   size_t offset = 0, copy_kind = copy_kind::automatic,
                                   stream s = nullptr) {
  return detail::attempt([&] {
    status written = cuport::memcpy_async(detail::part_of(to, bytes, offset), from, bytes, s);
    detail::update_mirrors(to, s);
    return written;
  });
}

inline status copy_from_symbol_async(void* to, detail::symbol from, size_t bytes, size_t offset = 0,
                                     copy_kind = copy_kind::automatic, stream s = nullptr) {
  return detail::attempt(
      [&] { return cuport::memcpy_async(to, detail::part_of(from, bytes, offset), bytes, s); });
}

inline status get_symbol_address(void** address, detail::symbol named) {
  return detail::answer(address, [&] { return detail::expose(named.find()); });
}

inline status get_symbol_size(size_t* size, detail::symbol named) {
  return detail::answer(size, [&] { return named.find().size; });
}

} // namespace cuport
