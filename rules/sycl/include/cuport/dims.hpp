// The size of a grid or a block. x varies fastest, and is SYCL's dimension 2.
#pragma once

#include <cuport/vector_types.hpp>

namespace cuport {
namespace types {

template <class T>
concept dimension = std::is_convertible_v<T, unsigned>;

struct dims {
  unsigned x = 1, y = 1, z = 1;

  constexpr dims() = default;
  // A template, since nvcc lets braces narrow an int.
  template <dimension X, dimension Y = unsigned, dimension Z = unsigned>
  constexpr dims(X x, Y y = 1, Z z = 1) : x(x), y(y), z(z) {}
  constexpr dims(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

} // namespace types
using types::dims;
} // namespace cuport
