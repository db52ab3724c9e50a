// The Philox 4x32-10 generator of Salmon, Moraes, Dror and Shaw.
#pragma once

#include <cuport/rng/state.hpp>

namespace cuport::rng {

namespace types {
struct philox {
  uint4 block;
  unsigned long long counter, sequence, key;
  unsigned used;
  spare_normals spare;
};
} // namespace types
using namespace types;

inline uint4 philox_block(uint4 counter, uint2 key) {
  for (int round = 0; round < 10; ++round, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
    unsigned long long a = 0xd2511f53ull * counter.x, b = 0xcd9e8d57ull * counter.z;
    counter = {unsigned(b >> 32) ^ counter.y ^ key.x, unsigned(b),
               unsigned(a >> 32) ^ counter.w ^ key.y, unsigned(a)};
  }
  return counter;
}

namespace detail {

inline void skip_blocks(unsigned long long count, philox& s) {
  s.counter += count;
  s.sequence += s.counter < count;
  s.block = philox_block({unsigned(s.counter), unsigned(s.counter >> 32), unsigned(s.sequence),
                          unsigned(s.sequence >> 32)},
                         {unsigned(s.key), unsigned(s.key >> 32)});
}

} // namespace detail

inline unsigned next(philox* state) {
  uint4 b = state->block;
  unsigned used = state->used;
  state->used = (used + 1) % 4;
  if (used == 3)
    detail::skip_blocks(1, *state);
  return used == 0 ? b.x : used == 1 ? b.y : used == 2 ? b.z : b.w;
}

inline uint4 next4(philox* state) {
  uint4 a = state->block;
  detail::skip_blocks(1, *state);
  uint4 b = state->block;
  for (unsigned i = 0; i < state->used; ++i)
    a = {a.y, a.z, a.w, b.x}, b = {b.y, b.z, b.w, 0};
  return a;
}

inline void skip(unsigned long long count, philox* state) {
  unsigned used = state->used + count % 4;
  state->used = used % 4;
  detail::skip_blocks(count / 4 + used / 4, *state);
}

inline void skip_sequences(unsigned long long count, philox* state) {
  state->sequence += count;
  detail::skip_blocks(0, *state);
}

inline void init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                 philox* state) {
  *state = {{}, 0, sequence, seed, 0, {}};
  skip(offset, state);
}

} // namespace cuport::rng
