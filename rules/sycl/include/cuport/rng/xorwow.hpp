// Marsaglia's XORWOW generator, seeded and split into sequences as cuRAND does.
#pragma once

#include <cuport/rng/state.hpp>

namespace cuport::rng {

namespace types {
struct xorwow {
  unsigned d, v[5];
  spare_normals spare;
};
} // namespace types
using namespace types;

namespace detail {

constexpr void xorshift(unsigned (&v)[5]) {
  unsigned t = v[0] ^ v[0] >> 2;
  v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4];
  v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

// A jump of n steps, as x^n modulo the characteristic polynomial of `xorshift`.
struct xorwow_jump {
  unsigned terms[5];

  // Replaces `value` by the sum of step^k(value) over this polynomial's terms x^k.
  template <class Step> constexpr void evaluate(unsigned (&value)[5], Step step) const {
    unsigned sum[5] = {};
    for (unsigned word : terms)
      for (int bit = 0; bit < 32; ++bit, step(value))
        if (word >> bit & 1)
          sum[0] ^= value[0], sum[1] ^= value[1], sum[2] ^= value[2], sum[3] ^= value[3],
              sum[4] ^= value[4];
    for (int i = 0; i < 5; ++i)
      value[i] = sum[i];
  }

  constexpr void apply(unsigned (&v)[5]) const {
    evaluate(v, [](unsigned(&state)[5]) { xorshift(state); });
  }

  constexpr xorwow_jump doubled() const {
    xorwow_jump square = *this;
    evaluate(square.terms, [](unsigned(&p)[5]) {
      unsigned reduce = 0 - (p[4] >> 31);
      p[4] = (p[4] << 1 | p[3] >> 31) ^ (reduce & 0x00000f0e);
      p[3] = (p[3] << 1 | p[2] >> 31) ^ (reduce & 0x0f3c0035);
      p[2] = (p[2] << 1 | p[1] >> 31) ^ (reduce & 0x00062121);
      p[1] = (p[1] << 1 | p[0] >> 31) ^ (reduce & 0x08610030);
      p[0] = p[0] << 1 ^ (reduce & 0x00060001);
    });
    return square;
  }

  constexpr void repeat(unsigned long long times, unsigned (&v)[5]) const {
    for (xorwow_jump jump = *this; times; jump = jump.doubled()) {
      if (times & 1)
        jump.apply(v);
      if (!(times >>= 1))
        break;
    }
  }
};

// Jumps over 1, 2, 4, ... sequences, which lie 2^67 steps apart.
template <int Count> struct xorwow_sequence_jumps {
  xorwow_jump over[Count] = {{{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}}};
  constexpr xorwow_sequence_jumps() {
    for (int i = 1; i < Count; ++i)
      over[i] = over[i - 1].doubled();
  }
};

inline constexpr unsigned weyl_step = 362437;

} // namespace detail

inline unsigned next(xorwow* state) {
  detail::xorshift(state->v);
  state->d += detail::weyl_step;
  return state->v[4] + state->d;
}

inline void skip(unsigned long long count, xorwow* state) {
  for (unsigned i = 0; i < count % 128; ++i)
    detail::xorshift(state->v);
  detail::xorwow_jump{{0, 0, 0, 0, 1}}.repeat(count / 128, state->v);
  state->d += detail::weyl_step * unsigned(count);
}

template <int Tabled = 20> void skip_sequences(unsigned long long count, xorwow* state) {
  static constexpr detail::xorwow_sequence_jumps<Tabled + 1> jumps;
  for (int i = 0; i < Tabled && count; ++i, count >>= 1)
    if (count & 1)
      jumps.over[i].apply(state->v);
  jumps.over[Tabled].repeat(count, state->v);
}

template <int Tabled = 20>
void init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
          xorwow* state) {
  unsigned low = (unsigned(seed) ^ 0xaad26b49) * 1099087573u;
  unsigned high = (unsigned(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  xorwow start{6615241 + low + high,
               {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
               {}};
  skip_sequences<Tabled>(sequence, &start);
  skip(offset, &start);
  *state = start;
}

} // namespace cuport::rng
