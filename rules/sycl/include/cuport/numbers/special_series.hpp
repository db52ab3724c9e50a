// Portable forms of the special functions, for targets whose vendor library is not at hand.
#pragma once

#include <cuport/backend/shared/attributes.hpp>
#include <cuport/base.hpp>

#include <numbers>

namespace cuport::series {

using std::numbers::inv_sqrtpi_v, std::numbers::pi, std::numbers::sqrt2_v;

template <class T> T rcbrt(T x) { return 1 / std::cbrt(x); }
template <class T> T rhypot(T x, T y) { return 1 / std::hypot(x, y); }
template <class T> T norm3d(T x, T y, T z) { return std::hypot(std::hypot(x, y), z); }
template <class T> T norm4d(T x, T y, T z, T w) { return std::hypot(norm3d(x, y, z), w); }
template <class T> T rnorm3d(T x, T y, T z) { return 1 / norm3d(x, y, z); }
template <class T> T rnorm4d(T x, T y, T z, T w) { return 1 / norm4d(x, y, z, w); }

template <class T> T erfcx(T x) {
  CUPORT_EXACT_FP
  if (x < -27)
    return INFINITY;
  if (x < 8) {
    T square = x * x;
    return std::exp(square) * (1 + std::fma(x, x, -square)) * std::erfc(x);
  }
  T sum = 1;
  for (int k = 20; k > 0; k--)
    sum = 1 - sum * T(2 * k - 1) / (2 * x * x);
  return sum * inv_sqrtpi_v<T> / x;
}

// The inverse of erf to three digits, from log(1 - y * y). Newton's method does the rest.
template <class T> T erfinv_estimate(T logarithm) {
  T b = T(4.3307) + logarithm / 2, c = -logarithm / T(0.147);
  T root = std::sqrt(b * b + c);
  return std::sqrt(b > 0 ? c / (root + b) : root - b);
}

template <class T> T erfinv_centre(T y) {
  T x = std::copysign(erfinv_estimate(std::log1p(-y * y)), y);
  for (int step = 0; step < 3; step++)
    x -= (std::erf(x) - y) * std::exp(x * x) / (2 * inv_sqrtpi_v<T>);
  return x;
}

template <class T> T erfcinv_tail(T y) {
  if (y == 0)
    return INFINITY;
  T x = erfinv_estimate(std::log(y * (2 - y)));
  for (int step = 0; step < 3; step++) {
    T scaled = erfcx(x);
    x += (std::log(scaled) - x * x - std::log(y)) * scaled / (2 * inv_sqrtpi_v<T>);
  }
  return x;
}

template <class T> T erfinv(T y) {
  T size = std::fabs(y);
  return size <= T(0.5) ? erfinv_centre(y) : std::copysign(erfcinv_tail(1 - size), y);
}

template <class T> T erfcinv(T y) { return y < T(0.5) ? erfcinv_tail(y) : erfinv(1 - y); }
template <class T> T normcdf(T x) { return std::erfc(-x / sqrt2_v<T>) / 2; }
template <class T> T normcdfinv(T p) { return 0 - sqrt2_v<T> * erfcinv(2 * p); }

// Bessel functions of the first and second kind.
struct bessel {
  double j, y;
};

inline constexpr double far_argument = 25;

// Hankel's expansion, for orders 0 and 1.
inline bessel bessel_far(int order, double x) {
  if (std::isinf(x))
    return {0, 0};
  double p = 1, q = 0, term = 1;
  for (int k = 1; k < 24; k++) {
    term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
    (k % 2 ? q : p) += k & 2 ? -term : term;
  }
  double sum = std::sin(x) + std::cos(x), difference = std::sin(x) - std::cos(x);
  double c = order ? difference : sum, s = order ? -sum : difference;
  return {(p * c - q * s) / std::sqrt(pi * x), (p * s + q * c) / std::sqrt(pi * x)};
}

// Miller's downward recurrence, with Neumann's series for y, which holds for orders 0 and 1.
inline bessel bessel_near(int order, double x) {
  double logarithm = std::log(x / 2) + std::numbers::egamma;
  if (x < 1e-10)
    return {std::pow(x / 2, order) / std::tgamma(order + 1.0),
            2 / pi * (order ? -1 / x : logarithm)};
  int reach = std::max(order, int(x));
  double above = 0, here = 1, wanted = 0, total = 0, even = 0, odd = 0;
  for (int n = reach + 20 + int(std::sqrt(40.0 * reach)); n > 0; n--) {
    double below = 2 * n / x * here - above;
    if (n == order)
      wanted = here;
    if (n % 2 == 0) {
      double weight = (n % 4 ? -2.0 : 2.0) / n;
      total += 2 * here;
      even += weight * here;
      odd += weight * (below - above);
    }
    above = here;
    here = below;
    if (std::fabs(here) > 0x1p500) {
      constexpr double down = 0x1p-500;
      above *= down, here *= down, wanted *= down, total *= down, even *= down, odd *= down;
    }
  }
  total += here;
  double y = order ? logarithm * above - here / x + odd : logarithm * here - 2 * even;
  return {(order ? wanted : here) / total, 2 / pi * y / total};
}

inline bessel bessel_of(int order, double x) {
  if (order < 0 || !(x >= 0))
    return {NAN, NAN};
  auto first = [x](int n) { return x > far_argument ? bessel_far(n, x) : bessel_near(n, x); };
  if (order < 2)
    return first(order);
  bessel below = first(0), here = first(1);
  for (int n = 1; n < order && !std::isinf(here.y); n++) {
    bessel above{2 * n / x * here.j - below.j, 2 * n / x * here.y - below.y};
    below = here;
    here = above;
  }
  // Upwards, j is stable only while the order is below the argument.
  return {order < x ? here.j : bessel_near(order, x).j, here.y};
}

template <class T> T jn(int n, T x) {
  return bessel_of(n, std::fabs(x)).j * (x < 0 && n % 2 ? -1 : 1);
}
template <class T> T yn(int n, T x) { return bessel_of(n, x).y; }
template <class T> T j0(T x) { return series::jn(0, x); }
template <class T> T j1(T x) { return series::jn(1, x); }
template <class T> T y0(T x) { return series::yn(0, x); }
template <class T> T y1(T x) { return series::yn(1, x); }

// For orders 0 and 1.
inline double modified_bessel(int order, double x) {
  if (std::isinf(x))
    return x;
  double sum = 1, term = 1;
  if (x > far_argument) {
    for (int k = 1; k < 24; k++)
      sum += term *= ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x);
    return std::exp(x / 2) * sum / std::sqrt(2 * pi * x) * std::exp(x / 2);
  }
  for (int k = 1; k < 48; k++)
    sum += term *= x * x / (4 * k * (k + order));
  return order ? sum * x / 2 : sum;
}

template <class T> T cyl_bessel_i0(T x) { return modified_bessel(0, std::fabs(x)); }
template <class T> T cyl_bessel_i1(T x) {
  return std::copysign(modified_bessel(1, std::fabs(x)), x);
}

} // namespace cuport::series
