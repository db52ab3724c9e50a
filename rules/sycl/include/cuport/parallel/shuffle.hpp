// Random permutations. For a given engine they are not the ones that Thrust gives.
#pragma once

#include <cuport/parallel/loop.hpp>

namespace cuport::parallel {

namespace detail {

// A Feistel network, applied again until its result is below `size`.
struct random_permutation {
  template <class Engine> random_permutation(index size, Engine& engine) : size(size) {
    while (index(1) << 2 * half_bits < size)
      ++half_bits;
    for (unsigned& key : keys)
      key = engine();
  }

  index operator()(index i) const {
    std::uint64_t mask = (std::uint64_t(1) << half_bits) - 1;
    do {
      std::uint64_t left = i >> half_bits, right = i & mask;
      for (unsigned key : keys) {
        std::uint64_t mixed = (right + key) * 0x9e3779b97f4a7c15;
        left =
            std::exchange(right, (left ^ (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 32) & mask);
      }
      i = left << half_bits | right;
    } while (i >= size);
    return i;
  }

  index size;
  int half_bits = 2;
  unsigned keys[12];
};

} // namespace detail

template <class In, class Out, class Engine>
void shuffle_copy(policy auto where, In first, In last, Out out, Engine&& engine) {
  detail::for_n(where, last - first,
                [=, source = detail::random_permutation(last - first, engine)](detail::index i) {
                  detail::at(out, i) = detail::at(first, source(i));
                });
}

template <class In, class Out, class Engine>
requires(!policy<In>) void shuffle_copy(In first, In last, Out out, Engine&& engine) {
  parallel::shuffle_copy(detail::policy_for<In, Out>(), first, last, out, engine);
}

template <class In, class Engine>
void shuffle(policy auto where, In first, In last, Engine&& engine) {
  auto serially = [&] {
    for (detail::index n = last - first; n > 1; --n)
      detail::exchange(first, n - 1, first, engine() % n);
  };
  detail::dispatch(where, serially, [&](auto& queue) {
    cuport::detail::scratch<detail::value_t<In>> values(queue, last - first);
    detail::copy_n(where, first, last - first, values.get());
    parallel::shuffle_copy(where, values.get(), values.get() + (last - first), first, engine);
  });
}

template <class In, class Engine> void shuffle(In first, In last, Engine&& engine) {
  parallel::shuffle(detail::policy_for<In>(), first, last, engine);
}

} // namespace cuport::parallel
