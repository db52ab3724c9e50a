// Memory in rows and slices: allocating, copying and setting it.
#pragma once

#include <cuport/transfer.hpp>
#include CUPORT_BACKEND(rows.hpp)

namespace cuport {
namespace types {

struct extent {
  size_t width, height, depth;
};

struct position {
  size_t x, y, z;
};

struct pitched_pointer {
  void* ptr;
  size_t pitch, xsize, ysize;
};

} // namespace types
using types::extent;
using types::pitched_pointer;
using types::position;

constexpr extent make_extent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}

constexpr position make_position(size_t x, size_t y, size_t z) { return {x, y, z}; }

constexpr pitched_pointer make_pitched_pointer(void* pointer, size_t pitch, size_t width,
                                               size_t height) {
  return {pointer, pitch, width, height};
}

namespace detail {

constexpr size_t pitch_for(size_t width) { return (width + 511) / 512 * 512; }

constexpr bool is_empty(extent size) { return !size.width || !size.height || !size.depth; }

constexpr pitched_pointer rows_at(const void* pointer, size_t pitch, size_t rows) {
  return {const_cast<void*>(pointer), pitch, pitch, rows};
}

inline char* address_in(pitched_pointer memory, position at) {
  return static_cast<char*>(memory.ptr) + (at.z * memory.ysize + at.y) * memory.pitch + at.x;
}

// Slices with no rows between them are done as one.
inline extent joined(extent size, size_t to_rows, size_t from_rows) {
  bool gapless = to_rows == size.height && from_rows == size.height;
  return gapless ? extent{size.width, size.height * size.depth, 1} : size;
}

// Whether the call has to wait for a copy between the two.
inline bool must_wait(memory_type to, memory_type from, bool async) {
  return async ? detail::blocks(to, from)
               : to != memory_type::device || from != memory_type::device;
}

template <class Work> void submit(stream s, node_type type, bool async, bool wait, Work work) {
  if (async && (!wait || detail::locate(s).capture))
    return detail::enqueue(s, type, work);
  work(detail::ordered_queue(detail::locate(s)));
  if (wait)
    detail::wait(detail::locate(s));
}

template <int = 0>
status copy_box(pitched_pointer to, pitched_pointer from, extent size, stream s, bool async) {
  return detail::attempt<true>([&] {
    if (detail::is_empty(size))
      return;
    detail::require(to.ptr && from.ptr);
    detail::require(size.width <= to.pitch && size.width <= from.pitch,
                    status::invalid_pitch_value);
    size = detail::joined(size, to.ysize, from.ysize);
    bool wait = detail::must_wait(detail::type_of(to.ptr), detail::type_of(from.ptr), async);
    detail::submit(s, node_type::copy, async, wait, [=](sycl::queue& queue) {
      for (size_t z = 0; z < size.depth; ++z)
        backend::copy_rows(queue, address_in(to, {0, 0, z}), to.pitch, address_in(from, {0, 0, z}),
                           from.pitch, size.width, size.height);
    });
  });
}

template <int = 0>
status set_box(pitched_pointer to, int value, extent size, stream s, bool async) {
  return detail::attempt<true>([&] {
    if (detail::is_empty(size))
      return;
    memory_type type = detail::type_of(to.ptr);
    detail::require(type != memory_type::unregistered);
    detail::require(size.width <= to.pitch || size.height * size.depth == 1);
    size = detail::joined(size, to.ysize, to.ysize);
    bool wait = !async && type != memory_type::device;
    detail::submit(s, node_type::set, async, wait, [=](sycl::queue& queue) {
      for (size_t z = 0; z < size.depth; ++z)
        backend::set_rows(queue, address_in(to, {0, 0, z}), to.pitch, value, size.width,
                          size.height);
    });
  });
}

} // namespace detail

template <class T> status malloc_pitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return detail::attempt([&] {
    detail::require(pitch != nullptr);
    *pitch = detail::pitch_for(width);
    return cuport::malloc(pointer, *pitch * height);
  });
}

inline status malloc_3d(pitched_pointer* memory, extent size) {
  return detail::attempt([&] {
    detail::require(memory != nullptr);
    *memory = {nullptr, 0, size.width, size.height};
    return cuport::malloc_pitch(&memory->ptr, &memory->pitch, size.width, size.height * size.depth);
  });
}

template <int = 0>
status memcpy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                 size_t height, copy_kind = copy_kind::automatic) {
  return detail::copy_box(detail::rows_at(to, to_pitch, height),
                          detail::rows_at(from, from_pitch, height), {width, height, 1}, nullptr,
                          false);
}

template <int = 0>
status memcpy_2d_async(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, copy_kind, stream s = nullptr) {
  return detail::copy_box(detail::rows_at(to, to_pitch, height),
                          detail::rows_at(from, from_pitch, height), {width, height, 1}, s, true);
}

template <int = 0>
status memset_2d(void* to, size_t pitch, int value, size_t width, size_t height) {
  return detail::set_box(detail::rows_at(to, pitch, height), value, {width, height, 1}, nullptr,
                         false);
}

template <int = 0>
status memset_2d_async(void* to, size_t pitch, int value, size_t width, size_t height,
                       stream s = nullptr) {
  return detail::set_box(detail::rows_at(to, pitch, height), value, {width, height, 1}, s, true);
}

template <int = 0> status memset_3d(pitched_pointer to, int value, extent size) {
  return detail::set_box(to, value, size, nullptr, false);
}

template <int = 0>
status memset_3d_async(pitched_pointer to, int value, extent size, stream s = nullptr) {
  return detail::set_box(to, value, size, s, true);
}

} // namespace cuport
