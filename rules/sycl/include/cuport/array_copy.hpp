// Copies of boxes, to and from arrays or pitched memory.
#pragma once

#include <cuport/array.hpp>

namespace cuport {

namespace types {
// An array's position is in texels, and so is the extent if either end is an array.
struct copy_3d_parameters {
  array srcArray;
  position srcPos;
  pitched_pointer srcPtr;
  array dstArray;
  position dstPos;
  pitched_pointer dstPtr;
  cuport::extent extent;
  copy_kind kind;
};
} // namespace types
using types::copy_3d_parameters;

namespace detail {

// One end of a copy, with x in bytes.
struct box_end {
  const_array in_array;
  pitched_pointer memory;
  position at;

  static box_end of(const_array a, size_t x, size_t y) {
    detail::require(a != nullptr, status::invalid_resource_handle);
    return {a, a->memory, {x, y, 0}};
  }

  static box_end of(const void* pointer, size_t pitch, size_t rows) {
    return {nullptr, rows_at(pointer, pitch, rows), {}};
  }

  static box_end of(const_array a, pitched_pointer memory, position at) {
    detail::require(!a != !memory.ptr);
    return a ? box_end{a, a->memory, {at.x * texel_bytes(a->format), at.y, at.z}}
             : box_end{nullptr, memory, at};
  }

  bool holds(extent size) const {
    if (!in_array)
      return true;
    extent room = in_array->size;
    return at.x + size.width <= room.width * texel_bytes(in_array->format) &&
           at.y + size.height <= std::max<size_t>(room.height, 1) &&
           at.z + size.depth <= std::max<size_t>(room.depth, 1);
  }

  void* native_array() const { return in_array ? in_array->native : nullptr; }
  memory_type type() const { return in_array ? memory_type::device : detail::type_of(memory.ptr); }
  pitched_pointer start() const {
    return rows_at(address_in(memory, at), memory.pitch, memory.ysize);
  }

  backend::nvidia::copy_end native() const {
    return {native_array(), memory, at, type() == memory_type::unregistered};
  }
};

template <int = 0>
status copy_between(box_end to, box_end from, extent size, stream s, bool async) {
  if (detail::is_empty(size))
    return status::success;
  detail::require(to.holds(size) && from.holds(size));
  if (!to.native_array() && !from.native_array())
    return detail::copy_box(to.start(), from.start(), size, s, async);
  auto copy = [box = backend::nvidia::box_copy{from.native(), to.native(), size},
               device = detail::locate(s).device.device] { box.run(device); };
  if (async && (detail::locate(s).capture || !detail::blocks(to.type(), from.type()))) {
    detail::enqueue(s, node_type::copy, detail::host_work(copy));
  } else {
    detail::wait(detail::locate(s));
    copy();
  }
  return status::success;
}

template <int = 0> status copy_3d(const copy_3d_parameters* p, stream s, bool async) {
  return detail::attempt([&] {
    detail::require(p != nullptr);
    extent size = p->extent;
    if (const_array a = p->dstArray ? p->dstArray : p->srcArray)
      size.width *= texel_bytes(a->format);
    return detail::copy_between(box_end::of(p->dstArray, p->dstPtr, p->dstPos),
                                box_end::of(p->srcArray, p->srcPtr, p->srcPos), size, s, async);
  });
}

template <int = 0>
status copy_rows(const_array a, size_t x, size_t y, const void* pointer, size_t pitch, size_t width,
                 size_t height, bool into_array, stream s, bool async) {
  return detail::attempt([&] {
    detail::require(width <= pitch, status::invalid_pitch_value);
    box_end inside = box_end::of(a, x, y), outside = box_end::of(pointer, pitch, height);
    return detail::copy_between(into_array ? inside : outside, into_array ? outside : inside,
                                {width, height, 1}, s, async);
  });
}

// A run of bytes that starts at (x, y) and goes on through the next rows.
template <int = 0>
status copy_run(const_array a, size_t x, size_t y, const void* pointer, size_t bytes,
                bool into_array, stream s, bool async) {
  return detail::attempt([&] {
    detail::require(a != nullptr, status::invalid_resource_handle);
    size_t row = a->size.width * texel_bytes(a->format);
    detail::require(x < row && y * row + x + bytes <= row * std::max<size_t>(a->size.height, 1));
    for (auto next = static_cast<const char*>(pointer), end = next + bytes; next != end; x = 0) {
      size_t width = std::min<size_t>(row - x, end - next);
      size_t rows = width == row ? (end - next) / row : 1;
      status result = detail::copy_rows(a, x, y, next, width, width, rows, into_array, s, async);
      detail::require(result == status::success, result);
      next += width * rows;
      y += rows;
    }
  });
}

} // namespace detail

template <int = 0> status memcpy_3d(const copy_3d_parameters* parameters) {
  return detail::copy_3d(parameters, nullptr, false);
}

template <int = 0>
status memcpy_3d_async(const copy_3d_parameters* parameters, stream s = nullptr) {
  return detail::copy_3d(parameters, s, true);
}

// In these, x and the width are in bytes.

template <int = 0>
status memcpy_2d_to_array(array to, size_t x, size_t y, const void* from, size_t pitch,
                          size_t width, size_t height, copy_kind) {
  return detail::copy_rows(to, x, y, from, pitch, width, height, true, nullptr, false);
}

template <int = 0>
status memcpy_2d_to_array_async(array to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, copy_kind, stream s = nullptr) {
  return detail::copy_rows(to, x, y, from, pitch, width, height, true, s, true);
}

template <int = 0>
status memcpy_2d_from_array(void* to, size_t pitch, const_array from, size_t x, size_t y,
                            size_t width, size_t height, copy_kind) {
  return detail::copy_rows(from, x, y, to, pitch, width, height, false, nullptr, false);
}

template <int = 0>
status memcpy_2d_from_array_async(void* to, size_t pitch, const_array from, size_t x, size_t y,
                                  size_t width, size_t height, copy_kind, stream s = nullptr) {
  return detail::copy_rows(from, x, y, to, pitch, width, height, false, s, true);
}

template <int = 0>
status memcpy_2d_between_arrays(array to, size_t to_x, size_t to_y, const_array from, size_t from_x,
                                size_t from_y, size_t width, size_t height,
                                copy_kind = copy_kind::device_to_device) {
  return detail::attempt([&] {
    return detail::copy_between(detail::box_end::of(to, to_x, to_y),
                                detail::box_end::of(from, from_x, from_y), {width, height, 1},
                                nullptr, false);
  });
}

template <int = 0>
status memcpy_to_array(array to, size_t x, size_t y, const void* from, size_t bytes, copy_kind) {
  return detail::copy_run(to, x, y, from, bytes, true, nullptr, false);
}

template <int = 0>
status memcpy_to_array_async(array to, size_t x, size_t y, const void* from, size_t bytes,
                             copy_kind, stream s = nullptr) {
  return detail::copy_run(to, x, y, from, bytes, true, s, true);
}

template <int = 0>
status memcpy_from_array(void* to, const_array from, size_t x, size_t y, size_t bytes, copy_kind) {
  return detail::copy_run(from, x, y, to, bytes, false, nullptr, false);
}

template <int = 0>
status memcpy_from_array_async(void* to, const_array from, size_t x, size_t y, size_t bytes,
                               copy_kind, stream s = nullptr) {
  return detail::copy_run(from, x, y, to, bytes, false, s, true);
}

} // namespace cuport
