// Copying and setting rows that lie a pitch apart.
#pragma once

#include <cuport/backend/acpp/order.hpp>

namespace cuport::backend {

inline void copy_rows(sycl::queue& queue, char* to, size_t to_pitch, const char* from,
                      size_t from_pitch, size_t width, size_t rows) {
  run_on_host(queue, [=] {
    for (size_t row = 0; row < rows; row++)
      ::memmove(to + row * to_pitch, from + row * from_pitch, width);
  });
}

inline void set_rows(sycl::queue& queue, char* to, size_t pitch, int value, size_t width,
                     size_t rows) {
  run_on_host(queue, [=] {
    for (size_t row = 0; row < rows; row++)
      ::memset(to + row * pitch, value, width);
  });
}

} // namespace cuport::backend
