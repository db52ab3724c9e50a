// Variables that live on each device for as long as the program runs, and copies to and from them.
#pragma once

#include <cuport/runtime/variables.hpp>
#include CUPORT_BACKEND(variable_type.hpp)

namespace cuport {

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
