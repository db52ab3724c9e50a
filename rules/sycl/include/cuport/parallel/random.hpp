// Random numbers that are Thrust's own, on the host and in kernels. The standard library's
// distributions give other values, and its engines skip one step at a time.
#pragma once

#include <cuport/special_math.hpp>

#include <limits>

namespace cuport::parallel {

template <std::uint32_t Multiplier> class minimal_standard_engine {
public:
  using result_type = std::uint32_t;
  static constexpr result_type min = 1, max = 2147483646, default_seed = 1;

  constexpr explicit minimal_standard_engine(result_type start = default_seed) { seed(start); }
  constexpr void seed(result_type start = default_seed) {
    state = start % modulus ? start % modulus : 1;
  }
  constexpr result_type operator()() { return state = state * std::uint64_t(Multiplier) % modulus; }

  constexpr void discard(unsigned long long count) {
    for (std::uint64_t factor = Multiplier; count; count >>= 1, factor = factor * factor % modulus)
      if (count & 1)
        state = state * factor % modulus;
  }

  bool operator==(const minimal_standard_engine&) const = default;

private:
  static constexpr result_type modulus = max + 1;
  result_type state;
};

using minstd_rand0 = minimal_standard_engine<16807>;
using minstd_rand = minimal_standard_engine<48271>;

template <class T = double> class uniform_real_distribution {
public:
  using result_type = T;
  constexpr explicit uniform_real_distribution(T low = 0, T high = 1) : low(low), high(high) {}
  constexpr T a() const { return low; }
  constexpr T b() const { return high; }
  constexpr void reset() {}

  template <class Engine> constexpr T operator()(Engine& engine) const {
    T unit = T(engine() - Engine::min) / (1 + T(Engine::max - Engine::min));
    return unit * (high - low) + low;
  }

private:
  T low, high;
};

template <class T = int> class uniform_int_distribution {
public:
  using result_type = T;
  constexpr explicit uniform_int_distribution(T low = 0, T high = std::numeric_limits<T>::max())
      : low(low), high(high) {}
  constexpr T a() const { return low; }
  constexpr T b() const { return high; }
  constexpr void reset() {}

  template <class Engine> constexpr T operator()(Engine& engine) const {
    return T(uniform_real_distribution<double>(low, high + 1.0)(engine));
  }

private:
  T low, high;
};

template <class T = double> class normal_distribution {
public:
  using result_type = T;
  constexpr explicit normal_distribution(T mean = 0, T deviation = 1)
      : centre(mean), deviation(deviation) {}
  constexpr T mean() const { return centre; }
  constexpr T stddev() const { return deviation; }
  constexpr void reset() {}

  // Inverts the distribution function, from whichever tail is nearer.
  template <class Engine> T operator()(Engine& engine) const {
    constexpr auto range = Engine::max - Engine::min;
    constexpr T step = 1.0 / range;
    auto drawn = engine() - Engine::min;
    bool upper = drawn > range / 2;
    T tail = (upper ? range - drawn : drawn) * step + step / 2;
    return centre + deviation * T(upper ? M_SQRT2 : -M_SQRT2) * cuport::erfcinv(2 * tail);
  }

private:
  T centre, deviation;
};

} // namespace cuport::parallel
