// Copying and setting rows that lie a pitch apart. These are templates because they bring kernels
// with them, which only a program that calls them should pay for.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

template <class Queue>
void copy_rows(Queue& queue, char* to, size_t to_pitch, const char* from, size_t from_pitch,
               size_t width, size_t rows) {
  if (rows == 1 || (to_pitch == width && from_pitch == width))
    backend::memcpy(queue, to, from, width * rows);
  else
    queue.ext_oneapi_memcpy2d(to, to_pitch, from, from_pitch, width, rows);
}

template <class Queue>
void set_rows(Queue& queue, char* to, size_t pitch, int value, size_t width, size_t rows) {
  if (rows == 1 || pitch == width)
    backend::memset(queue, to, value, width * rows);
  else
    queue.ext_oneapi_memset2d(to, pitch, value, width, rows);
}

} // namespace cuport::backend
