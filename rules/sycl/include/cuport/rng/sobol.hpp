// Sobol sequences in kernels. A state follows one dimension.
#pragma once

#include <cuport/rng/distributions.hpp>
#include <cuport/special_math.hpp>

namespace cuport::rng {

using directions32 = unsigned[32];
using directions64 = unsigned long long[64];

namespace types {
// Scrambling flips the same bits of every value.
template <class Word, bool Scrambled = false> struct sobol {
  Word i, x, c;
  Word direction_vectors[8 * sizeof(Word)];
};
} // namespace types

using sobol32 = sobol<unsigned>;
using sobol64 = sobol<unsigned long long>;
using scrambled_sobol32 = sobol<unsigned, true>;
using scrambled_sobol64 = sobol<unsigned long long, true>;

namespace detail {

// The point at `position`, in the order of the Gray code.
template <class Word> Word sobol_point(const Word* directions, Word position) {
  Word x = 0;
  for (Word gray = position ^ position >> 1; gray; gray &= gray - 1)
    x ^= directions[sycl::ctz(gray)];
  return x;
}

template <class T, class Word> T quasi_uniform(Word bits) {
  if constexpr (std::is_same_v<T, float>)
    return unit_float(bits >> (8 * sizeof bits - 32));
  else if constexpr (sizeof bits == 4)
    return (bits + 1.0) * 0x1p-32;
  else
    return (bits >> 11) * 0x1p-53 + 0x1p-54;
}

// The inverse of the distribution function, taken in the nearer tail.
template <class T, class Word> T quasi_normal(Word bits) {
  constexpr int width = std::min<int>(8 * sizeof bits, std::is_same_v<T, float> ? 32 : 53);
  unsigned long long kept = bits >> (8 * sizeof bits - width), count = 1ull << width;
  bool is_upper = kept > count / 2;
  T tail = ((is_upper ? count - 1 - kept : kept) + T(0.5)) / count;
  return (is_upper ? 1 : -1) * T(1.4142135623730951) * cuport::erfcinv(2 * tail);
}

} // namespace detail

template <class Word, bool Scrambled>
void skip(std::type_identity_t<Word> count, sobol<Word, Scrambled>* state) {
  state->i += count;
  state->x = state->c ^ detail::sobol_point(state->direction_vectors, state->i);
}

template <class Word, bool Scrambled>
void init(const Word* directions, std::type_identity_t<Word> scramble,
          std::type_identity_t<Word> offset, sobol<Word, Scrambled>* state) {
  std::copy_n(directions, 8 * sizeof(Word), state->direction_vectors);
  state->i = 0, state->c = scramble;
  rng::skip(offset, state);
}

template <class Word>
void init(const Word* directions, std::type_identity_t<Word> offset, sobol<Word>* state) {
  rng::init(directions, 0, offset, state);
}

template <class Word, bool Scrambled> Word next(sobol<Word, Scrambled>* state) {
  Word step =
      state->direction_vectors[std::min<Word>(sycl::ctz(Word(~state->i++)), 8 * sizeof(Word) - 1)];
  return std::exchange(state->x, state->x ^ step);
}

#define CUPORT_QUASI(T, suffix)                                                                    \
  template <class Word, bool S> T uniform##suffix(sobol<Word, S>* state) {                         \
    return detail::quasi_uniform<T>(rng::next(state));                                             \
  }                                                                                                \
  template <class Word, bool S> T normal##suffix(sobol<Word, S>* state) {                          \
    return detail::quasi_normal<T>(rng::next(state));                                              \
  }                                                                                                \
  template <class Word, bool S> T log_normal##suffix(sobol<Word, S>* state, T mean, T deviation) { \
    return sycl::exp(mean + deviation * rng::normal##suffix(state));                               \
  }
CUPORT_QUASI(float, )
CUPORT_QUASI(double, _double)
#undef CUPORT_QUASI

} // namespace cuport::rng
