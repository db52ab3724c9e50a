// L'Ecuyer's MRG32k3a generator, seeded and split into sequences as cuRAND does.
#pragma once

#include <cuport/rng/state.hpp>

namespace cuport::rng {

namespace types {
struct mrg32k3a {
  unsigned s1[3], s2[3];
  spare_normals spare;
};
} // namespace types
using namespace types;

namespace detail {

inline constexpr unsigned long long mrg_m1 = 4294967087, mrg_m2 = 4294944443;

// Some number of steps of one of the two recurrences.
template <unsigned long long Modulus> struct mrg_jump {
  unsigned long long rows[3][3];

  constexpr void apply(unsigned (&s)[3]) const {
    unsigned a = s[0], b = s[1], c = s[2];
    for (int i = 0; i < 3; ++i)
      s[i] = (rows[i][0] * a % Modulus + rows[i][1] * b % Modulus + rows[i][2] * c) % Modulus;
  }

  constexpr mrg_jump doubled(int times) const {
    mrg_jump jump = *this;
    while (times--) {
      mrg_jump half = jump;
      for (int j = 0; j < 3; ++j) {
        unsigned column[3] = {unsigned(half.rows[0][j]), unsigned(half.rows[1][j]),
                              unsigned(half.rows[2][j])};
        half.apply(column);
        for (int i = 0; i < 3; ++i)
          jump.rows[i][j] = column[i];
      }
    }
    return jump;
  }

  constexpr void repeat(unsigned long long times, unsigned (&s)[3]) const {
    for (mrg_jump jump = *this; times; times >>= 1, jump = jump.doubled(1))
      if (times & 1)
        jump.apply(s);
  }
};

// Skips `count` times 2^Log2 steps.
template <int Log2> void mrg_skip(unsigned long long count, mrg32k3a* state) {
  constexpr auto first =
      mrg_jump<mrg_m1>{{{0, 1, 0}, {0, 0, 1}, {mrg_m1 - 810728, 1403580, 0}}}.doubled(Log2);
  constexpr auto second =
      mrg_jump<mrg_m2>{{{0, 1, 0}, {0, 0, 1}, {mrg_m2 - 1370589, 0, 527612}}}.doubled(Log2);
  first.repeat(count, state->s1);
  second.repeat(count, state->s2);
}

// The next value, from 1 to m1.
inline unsigned mrg_step(mrg32k3a* state) {
  auto &x = state->s1, &y = state->s2;
  unsigned a = (1403580ull * x[1] + 810728 * (mrg_m1 - x[0])) % mrg_m1;
  unsigned b = (527612ull * y[2] + 1370589 * (mrg_m2 - y[0])) % mrg_m2;
  x[0] = x[1], x[1] = x[2], x[2] = a;
  y[0] = y[1], y[1] = y[2], y[2] = b;
  return a > b ? a - b : a + mrg_m1 - b;
}

} // namespace detail

inline unsigned next(mrg32k3a* state) { return detail::mrg_step(state) * 1.000000048662; }

inline void skip(unsigned long long count, mrg32k3a* state) { detail::mrg_skip<0>(count, state); }

inline void skip_subsequences(unsigned long long count, mrg32k3a* state) {
  detail::mrg_skip<76>(count, state);
}

inline void skip_sequences(unsigned long long count, mrg32k3a* state) {
  detail::mrg_skip<127>(count, state);
}

inline void init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                 mrg32k3a* state) {
  using detail::mrg_m1, detail::mrg_m2;
  unsigned long long low = 12345, high = 12345;
  if (seed) {
    low *= unsigned(seed) ^ 0x55555555u;
    high *= unsigned(seed >> 32) ^ 0xaaaaaaaau;
  }
  mrg32k3a start{{unsigned(low % mrg_m1), unsigned(high % mrg_m1), unsigned(low % mrg_m1)},
                 {unsigned(high % mrg_m2), unsigned(low % mrg_m2), unsigned(high % mrg_m2)},
                 {}};
  skip_subsequences(subsequence, &start);
  skip(offset, &start);
  *state = start;
}

} // namespace cuport::rng
