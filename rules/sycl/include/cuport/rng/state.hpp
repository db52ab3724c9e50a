// What the generators' states have in common.
#pragma once

#include <cuport/vector_types.hpp>

namespace cuport::rng {

// Normal values come in pairs; the second waits here for the next call.
struct spare_normals {
  enum kind : char { none, normal, log_normal };
  kind float_kind, double_kind;
  float as_float;
  double as_double;
};

} // namespace cuport::rng
