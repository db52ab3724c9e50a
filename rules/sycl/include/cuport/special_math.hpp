// Inverse error functions, the normal distribution, Bessel functions and norms.
#pragma once

#include <cuport/backend/nvidia/special_math.hpp>

// Defines name and namef, as templates so that a program's own overload wins over them.
#define CUPORT_SPECIAL_AS(Real, name, function, parameters, arguments)                             \
  namespace cuport::special_##Real {                                                               \
    using T = Real;                                                                                \
    template <int = 0> T name parameters { return backend::special::function arguments; }          \
  }                                                                                                \
  namespace cuport {                                                                               \
  using special_##Real::name;                                                                      \
  }
#define CUPORT_SPECIAL(name, parameters, arguments)                                                \
  CUPORT_SPECIAL_BACKEND(name, parameters, arguments)                                              \
  CUPORT_SPECIAL_AS(double, name, name, parameters, arguments)                                     \
  CUPORT_SPECIAL_AS(float, name##f, name, parameters, arguments)
// The plain name also takes a float, and then gives one.
#define CUPORT_OVERLOADED(name, parameters, arguments)                                             \
  CUPORT_SPECIAL(name, parameters, arguments)                                                      \
  CUPORT_SPECIAL_AS(float, name, name, parameters, arguments)

CUPORT_OVERLOADED(rcbrt, (T x), (x))
CUPORT_SPECIAL(rhypot, (T x, T y), (x, y))
CUPORT_SPECIAL(norm3d, (T x, T y, T z), (x, y, z))
CUPORT_SPECIAL(rnorm3d, (T x, T y, T z), (x, y, z))
CUPORT_SPECIAL(norm4d, (T x, T y, T z, T w), (x, y, z, w))
CUPORT_SPECIAL(rnorm4d, (T x, T y, T z, T w), (x, y, z, w))
CUPORT_OVERLOADED(erfcx, (T x), (x))
CUPORT_OVERLOADED(erfinv, (T x), (x))
CUPORT_OVERLOADED(erfcinv, (T x), (x))
CUPORT_OVERLOADED(normcdf, (T x), (x))
CUPORT_OVERLOADED(normcdfinv, (T x), (x))
CUPORT_OVERLOADED(j0, (T x), (x))
CUPORT_OVERLOADED(j1, (T x), (x))
CUPORT_OVERLOADED(jn, (int n, T x), (n, x))
CUPORT_OVERLOADED(y0, (T x), (x))
CUPORT_OVERLOADED(y1, (T x), (x))
CUPORT_OVERLOADED(yn, (int n, T x), (n, x))
CUPORT_OVERLOADED(cyl_bessel_i0, (T x), (x))
CUPORT_OVERLOADED(cyl_bessel_i1, (T x), (x))

#undef CUPORT_OVERLOADED
#undef CUPORT_SPECIAL
#undef CUPORT_SPECIAL_AS

namespace cuport {

template <class T> T norm(int count, const T* values) {
  T largest = 0, sum = 0;
  for (int i = 0; i < count; i++)
    largest = std::fmax(largest, std::fabs(values[i]));
  if (std::isinf(largest))
    return largest;
  // Scaling by a power of two is exact, and keeps the squares in range.
  constexpr T far = sizeof(T) == 4 ? 0x1p45 : 0x1p400;
  T scale = largest > far ? 1 / (far * far) : largest < 1 / far ? far * far : 1;
  for (int i = 0; i < count; i++)
    sum += (values[i] * scale) * (values[i] * scale);
  return std::sqrt(sum) / scale;
}

template <class T> T rnorm(int count, const T* values) { return 1 / cuport::norm(count, values); }

} // namespace cuport
