// A number that differs for each compilation, and is the same in all its passes.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

constexpr unsigned long long hash(const char* text, unsigned long long seed) {
  for (; *text; ++text)
    seed = (seed ^ *text) * 1099511628211u;
  return seed;
}

[[maybe_unused]] static char file_marker;

// DPC++ names kernels by their mangled types, so without this in the type, internal kernels of one
// name in two files would be taken for one.
constexpr auto file_id = hash(__builtin_sycl_unique_stable_id(file_marker), 14695981039346656037u);

} // namespace cuport::backend
