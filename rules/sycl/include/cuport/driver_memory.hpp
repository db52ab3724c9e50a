// The driver API's memory, where a device address is an integer.
#pragma once

#include <cuport/driver.hpp>
#include <cuport/host_memory.hpp>
#include <cuport/memory_pool.hpp>
#include <cuport/pitched.hpp>

namespace cuport::driver {

using address = unsigned long long;

inline void* pointer_to(address a) { return reinterpret_cast<void*>(a); }

// Runs a call that gives a pointer, and hands that on as an address.
template <class Call> result address_from(address* found, Call call) {
  return driver::result_of([&] {
    detail::require(found != nullptr);
    void* pointer = nullptr;
    status outcome = call(&pointer);
    *found = reinterpret_cast<address>(pointer);
    return outcome;
  });
}

// Runs a call that allocates, and gives the memory to the current context.
template <class Call> status allocate_in_context(void** pointer, Call call) {
  status outcome = call(pointer);
  if (std::lock_guard lock(owned_memory().mutex); !outcome && !context_stack.empty())
    owned_memory().owners[*pointer] = context_stack.back();
  return outcome;
}

template <class Call> result allocation_from(address* made, Call call) {
  return driver::address_from(made, [&](void** p) { return driver::allocate_in_context(p, call); });
}

inline constexpr auto get_memory_info = as_driver<cuport::get_memory_info>;
inline constexpr auto free_host = as_driver<cuport::free_host>;
inline constexpr auto register_host = as_driver<cuport::register_host>;
inline constexpr auto unregister_host = as_driver<cuport::unregister_host>;

inline result malloc(address* made, size_t bytes) {
  if (bytes == 0)
    return result::invalid_value;
  return driver::allocation_from(made, [&](void** p) { return cuport::malloc(p, bytes); });
}

inline result malloc_shared(address* made, size_t bytes, unsigned flags) {
  return driver::allocation_from(made,
                                 [&](void** p) { return cuport::malloc_shared(p, bytes, flags); });
}

inline result malloc_pitch(address* made, size_t* pitch, size_t width, size_t height, unsigned) {
  return driver::allocation_from(
      made, [&](void** p) { return cuport::malloc_pitch(p, pitch, width, height); });
}

inline result malloc_async(address* made, size_t bytes, stream s) {
  return driver::address_from(made, [&](void** p) { return cuport::malloc_async(p, bytes, s); });
}

inline result malloc_host(void** made, size_t bytes, unsigned flags = host_flags::none) {
  return driver::result_of([&] {
    return driver::allocate_in_context(
        made, [&](void** p) { return cuport::malloc_host(p, bytes, flags); });
  });
}

inline result get_device_address(address* found, void* on_host, unsigned flags) {
  return driver::address_from(
      found, [&](void** p) { return cuport::get_device_pointer(p, on_host, flags); });
}

inline result free(address a) { return as_driver<cuport::free>(pointer_to(a)); }

inline result free_async(address a, stream s) {
  return as_driver<cuport::free_async>(pointer_to(a), s);
}

// An end of a copy: a device address or a host pointer.
struct place {
  place(address a) : pointer(pointer_to(a)) {}
  place(const void* p) : pointer(const_cast<void*>(p)) {}
  void* pointer;
};

inline result memcpy(place to, place from, size_t bytes) {
  return driver::result_of([&] { return cuport::memcpy(to.pointer, from.pointer, bytes); });
}

inline result memcpy_async(place to, place from, size_t bytes, stream s) {
  return driver::result_of(
      [&] { return cuport::memcpy_async(to.pointer, from.pointer, bytes, s); });
}

inline result memcpy_peer(address to, context to_context, address from, context from_context,
                          size_t bytes) {
  if (!to_context || !from_context)
    return result::invalid_context;
  return as_driver<cuport::memcpy_peer>(pointer_to(to), to_context->device, pointer_to(from),
                                        from_context->device, bytes);
}

template <class T>
result fill(address to, std::type_identity_t<T> value, size_t count, stream s, bool async) {
  return driver::result_of([&] {
    memory_type type = detail::type_of(pointer_to(to));
    detail::require(type != memory_type::unregistered && to % sizeof(T) == 0);
    detail::submit(s, node_type::set, async, !async && type != memory_type::device,
                   [=](sycl::queue& queue) { queue.fill(pointer_to(to), value, count); });
  });
}

template <class T> result fill(address to, std::type_identity_t<T> value, size_t count) {
  return driver::fill<T>(to, value, count, nullptr, false);
}

template <class T>
result fill_async(address to, std::type_identity_t<T> value, size_t count, stream s) {
  return driver::fill<T>(to, value, count, s, true);
}

} // namespace cuport::driver
