// Uniform, normal, log-normal and Poisson values. Each takes as many integers from its generator
// as cuRAND's does, and combines them in the same way. Uniform values lie in (0, 1].
#pragma once

#include <cuport/rng/mrg32k3a.hpp>
#include <cuport/rng/philox.hpp>
#include <cuport/rng/xorwow.hpp>

namespace cuport::rng {

namespace detail {

inline float unit_float(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }

// A value with 53 random bits, from two integers.
template <class State> double fine_uniform(State* state) {
  unsigned long long low = next(state), high = next(state);
  return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}
inline double fine_uniform(mrg32k3a* state) { return mrg_step(state) * 2.3283065498378288e-10; }

// The spare value if it is of the wanted kind, or else the first of a new pair.
template <class T, class Draw>
T one_of_pair(spare_normals::kind& held, T& spare, spare_normals::kind wanted, Draw draw) {
  if (held == wanted) {
    held = spare_normals::none;
    return spare;
  }
  auto pair = draw();
  held = wanted, spare = pair.y;
  return pair.x;
}

} // namespace detail

template <class State> float uniform(State* state) { return detail::unit_float(next(state)); }
inline float uniform(mrg32k3a* state) { return detail::fine_uniform(state); }

template <class State> double uniform_double(State* state) { return detail::fine_uniform(state); }
inline double uniform_double(philox* state) { return (next(state) + 1.0) * 0x1p-32; }

inline float4 uniform4(philox* state) {
  using detail::unit_float;
  uint4 bits = next4(state);
  return {unit_float(bits.x), unit_float(bits.y), unit_float(bits.z), unit_float(bits.w)};
}

inline double2 uniform2_double(philox* state) {
  return {detail::fine_uniform(state), detail::fine_uniform(state)};
}

inline double4 uniform4_double(philox* state) {
  double2 a = uniform2_double(state), b = uniform2_double(state);
  return {a.x, a.y, b.x, b.y};
}

template <class State> float2 normal2(State* state) {
  float radius = sycl::sqrt(-2 * sycl::log(uniform(state)));
  float half_turns = 2 * uniform(state);
  return {radius * sycl::sinpi(half_turns), radius * sycl::cospi(half_turns)};
}

template <class State> double2 normal2_double(State* state) {
  double radius = sycl::sqrt(-2 * sycl::log(detail::fine_uniform(state)));
  double half_turns = 2 * detail::fine_uniform(state);
  return {radius * sycl::sinpi(half_turns), radius * sycl::cospi(half_turns)};
}

template <class State> float normal(State* state) {
  return detail::one_of_pair(state->spare.float_kind, state->spare.as_float, spare_normals::normal,
                             [&] { return normal2(state); });
}

template <class State> double normal_double(State* state) {
  return detail::one_of_pair(state->spare.double_kind, state->spare.as_double,
                             spare_normals::normal, [&] { return normal2_double(state); });
}

inline float4 normal4(philox* state) {
  float2 a = normal2(state), b = normal2(state);
  return {a.x, a.y, b.x, b.y};
}

inline double4 normal4_double(philox* state) {
  double2 a = normal2_double(state), b = normal2_double(state);
  return {a.x, a.y, b.x, b.y};
}

template <class State> float2 log_normal2(State* state, float mean, float deviation) {
  float2 z = normal2(state);
  return {sycl::exp(mean + deviation * z.x), sycl::exp(mean + deviation * z.y)};
}

template <class State> double2 log_normal2_double(State* state, double mean, double deviation) {
  double2 z = normal2_double(state);
  return {sycl::exp(mean + deviation * z.x), sycl::exp(mean + deviation * z.y)};
}

template <class State> float log_normal(State* state, float mean, float deviation) {
  return detail::one_of_pair(state->spare.float_kind, state->spare.as_float,
                             spare_normals::log_normal,
                             [&] { return log_normal2(state, mean, deviation); });
}

template <class State> double log_normal_double(State* state, double mean, double deviation) {
  return detail::one_of_pair(state->spare.double_kind, state->spare.as_double,
                             spare_normals::log_normal,
                             [&] { return log_normal2_double(state, mean, deviation); });
}

inline float4 log_normal4(philox* state, float mean, float deviation) {
  float2 a = log_normal2(state, mean, deviation), b = log_normal2(state, mean, deviation);
  return {a.x, a.y, b.x, b.y};
}

// The distribution is cuRAND's, but the values are not.
template <class State> unsigned poisson(State* state, double mean) {
  if (mean < 10) {
    unsigned count = 0;
    for (double rest = sycl::exp(mean); (rest *= uniform_double(state)) > 1;)
      ++count;
    return count;
  }
  // Hörmann's transformed rejection.
  double b = 0.931 + 2.53 * sycl::sqrt(mean), a = 0.02483 * b - 0.059;
  while (true) {
    double u = uniform_double(state) - 0.5, v = uniform_double(state), edge = 0.5 - sycl::fabs(u);
    double k = sycl::floor((2 * a / edge + b) * u + mean + 0.43);
    double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (edge > 0 && k >= 0 &&
        sycl::log(v * hat) <= k * sycl::log(mean) - mean - sycl::lgamma(k + 1))
      return k;
  }
}

inline uint4 poisson4(philox* state, double mean) {
  return {poisson(state, mean), poisson(state, mean), poisson(state, mean), poisson(state, mean)};
}

} // namespace cuport::rng
