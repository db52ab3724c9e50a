// The direction numbers of Sobol sequences, and generators that fill arrays from them.
#pragma once

#include <cuport/rng/generator.hpp>
#include <cuport/rng/sobol.hpp>
#include <cuport/rng/sobol_seeds.hpp>

#include <random>

namespace cuport::rng {

CUPORT_ENUM(direction_set, plain32 = 101, scrambled32, plain64, scrambled64);

namespace detail {

template <class Word> CUPORT_PROCESS_WIDE Word* all_directions() {
  static Word* const table = [] {
    constexpr int width = 8 * sizeof(Word);
    auto read = [at = size_t(0)](int bits) mutable {
      Word value = 0;
      for (; bits > 0; --bits, ++at)
        value = value << 1 | ((sobol_seeds[at / 6] - '0') >> (5 - at % 6) & 1);
      return value;
    };
    Word* all = new Word[most_dimensions * width];
    int degree = 0;
    for (Word* v = all; v < all + most_dimensions * width; v += width) {
      degree += v > all && read(1);
      Word terms = read(degree - 1);
      for (int k = 0; k < width; ++k) {
        if (k < degree || !degree) {
          v[k] = (read(degree ? k : 0) << 1 | 1) << (width - 1 - k);
          continue;
        }
        v[k] = v[k - degree] ^ v[k - degree] >> degree;
        for (int back = 1; back < degree; ++back)
          v[k] ^= (terms >> (degree - 1 - back) & 1) * v[k - back];
      }
    }
    return all;
  }();
  return table;
}

template <class Word> CUPORT_PROCESS_WIDE Word* all_scrambles() {
  static Word* const table = [] {
    Word* all = new Word[most_dimensions];
    std::generate_n(all, most_dimensions, std::mt19937_64());
    return all;
  }();
  return table;
}

// The values of each dimension lie together.
template <class Word, class T> void fill_quasi(generator g, T* out, size_t n, distribution shape) {
  constexpr int width = 8 * sizeof(Word);
  size_t each = n / g->dimensions, numbers = g->dimensions * width;
  if (!g->sequences) {
    std::vector<Word> table(all_directions<Word>(), all_directions<Word>() + numbers);
    table.resize(numbers + g->dimensions);
    if (g->kind == engine::scrambled_sobol32 || g->kind == engine::scrambled_sobol64)
      std::copy_n(all_scrambles<Word>(), g->dimensions, &table[numbers]);
    size_t bytes = table.size() * sizeof(Word);
    g->sequences = g->on_host ? std::shared_ptr<void>(::malloc(bytes), ::free)
                              : cuport::detail::shared_device_memory(bytes);
    cuport::queue().memcpy(g->sequences.get(), table.data(), bytes).wait_and_throw();
  }
  auto draw = [=, table = static_cast<const Word*>(g->sequences.get()), start = g->position,
               form = shape.form, mean = T(shape.mean), deviation = T(shape.deviation)](size_t at) {
    size_t dimension = at / each;
    Word bits = table[numbers + dimension] ^
                sobol_point<Word>(table + dimension * width, start + at % each);
    if constexpr (std::is_integral_v<T>) {
      out[at] = bits;
    } else if (form == distribution::uniform) {
      out[at] = quasi_uniform<T>(bits);
    } else {
      T value = mean + deviation * quasi_normal<T>(bits);
      out[at] = form == distribution::normal ? value : sycl::exp(value);
    }
  };
  for (size_t at = 0; g->on_host && at < n; ++at)
    draw(at);
  if (!g->on_host)
    cuport::queue(g->stream).parallel_for(n, [=](sycl::id<1> at) { draw(at[0]); });
  g->position += each;
}

inline status generate_quasi(generator g, quasi_output to, size_t n, distribution shape) {
  if (n % g->dimensions)
    return status::length_not_multiple;
  return std::visit(
      [&]<class T>(T* out) {
        bool is_wide = g->kind >= engine::sobol64;
        if (std::is_integral_v<T> &&
            (shape.form != distribution::uniform || is_wide != (sizeof(T) == 8)))
          return status::type_error;
        is_wide ? fill_quasi<unsigned long long>(g, out, n, shape)
                : fill_quasi<unsigned>(g, out, n, shape);
        return status::success;
      },
      to);
}

inline const bool has_quasi = (quasi_generator = generate_quasi);

} // namespace detail

// The scrambled sets are the plain ones: only the constants below scramble.
template <class Word, size_t Width>
status get_directions(Word (**table)[Width], direction_set set) {
  if (set < direction_set::plain32 || set > direction_set::scrambled64 ||
      (set >= direction_set::plain64) != (Width == 64))
    return status::out_of_range;
  *table = reinterpret_cast<Word(*)[Width]>(detail::all_directions<Word>());
  return status::success;
}

template <class Word> status get_scrambles(Word** table) {
  *table = detail::all_scrambles<Word>();
  return status::success;
}

} // namespace cuport::rng
