// The size of a grid or a block. x varies fastest, and is SYCL's dimension 2.
#pragma once

#include <concepts>

namespace cuport {
namespace vectors {
template <class T, int N, int Align, class Lookup> struct vector_of;
}
namespace types {

struct dims {
  unsigned x = 1, y = 1, z = 1;
  constexpr dims() = default;
  // A template, since nvcc lets braces narrow an int.
  template <std::convertible_to<unsigned> X, class Y = unsigned, class Z = unsigned>
  constexpr dims(X x, Y y = 1, Z z = 1) : x(x), y(y), z(z) {}
  template <class L> using uint3 = vectors::vector_of<unsigned, 3, 4, L>;
  template <class L> constexpr dims(uint3<L> v) : x(v.x), y(v.y), z(v.z) {}
  template <class L> constexpr operator uint3<L>() const { return {x, y, z}; }
};

} // namespace types
using types::dims;
} // namespace cuport
