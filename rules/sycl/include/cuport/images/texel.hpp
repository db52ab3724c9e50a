// Terms that hardware and software fetches share.
#pragma once

#include <cuport/images/types.hpp>

namespace cuport::detail {

// The bits of four channels, each a float or a 32-bit integer.
struct texel {
  unsigned channel[4];
};

enum class shape { line, plane, volume, cube, line_layers, plane_layers, cube_layers };

struct point {
  float x, y = 0, z = 0;
  int layer = 0;
};

template <class T> T texel_as(texel t) {
  using component = typename texel_traits<T>::component;
  static_assert(sizeof(component) <= 4 && std::is_arithmetic_v<component>,
                "a texel has 1, 2 or 4 floats, or integers of at most 32 bits");
  auto at = [&](int i) {
    if constexpr (std::is_floating_point_v<component>)
      return sycl::bit_cast<float>(t.channel[i]);
    else
      return component(t.channel[i]);
  };
  if constexpr (texel_traits<T>::count == 1)
    return T{at(0)};
  else if constexpr (texel_traits<T>::count == 2)
    return T{at(0), at(1)};
  else
    return T{at(0), at(1), at(2), at(3)};
}

} // namespace cuport::detail
