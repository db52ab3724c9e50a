// Fills arrays from a generator.
#pragma once

#include <cuport/rng/distributions.hpp>
#include <cuport/rng/generator.hpp>

namespace cuport::rng {

namespace detail {

// Philox gives four values a turn, and a turn that one call leaves unfinished is the next call's.
template <class State>
constexpr unsigned positions_per_turn = std::is_same_v<State, philox> ? 4 : 1;

template <class State> unsigned sequence_count(generator g) {
  if (std::is_same_v<State, philox>)
    return 65536;
  return std::is_same_v<State, mrg32k3a> && g->order != ordering::legacy ? 81920 : 4096;
}

template <class Body> void for_sequences(generator g, unsigned count, Body body) {
  if (g->on_host)
    for (unsigned i = 0; i < count; ++i)
      body(i);
  else
    cuport::queue(g->stream).parallel_for(count, [=](sycl::id<1> i) { body(unsigned(i[0])); });
}

template <class State> State* started(generator g) {
  if (g->sequences)
    return static_cast<State*>(g->sequences.get());
  unsigned count = sequence_count<State>(g);
  if (g->on_host)
    g->sequences = std::shared_ptr<State[]>(new State[count]);
  else
    g->sequences = cuport::detail::shared_device_memory(count * sizeof(State));
  auto states = static_cast<State*>(g->sequences.get());
  constexpr unsigned width = positions_per_turn<State>;
  unsigned long long seed = g->seed, turns = g->position / width;
  for_sequences(g, count, [=](unsigned i) {
    init(seed, i, (turns / count + (i < turns % count)) * width, states + i);
  });

  return states;
}

// `draw(state, values)` makes `Drawn` values.
template <class State, unsigned Drawn, class T, class Draw>
void fill_from(generator g, T* out, size_t n, Draw draw) {
  constexpr unsigned positions = positions_per_turn<State>, width = std::max(positions, Drawn);
  State* states = started<State>(g);
  unsigned count = sequence_count<State>(g), first = g->position / positions % count;
  size_t begin = g->position % positions, end = begin + n;
  for_sequences(g, std::min<size_t>(count, (end + width - 1) / width), [=](unsigned i) {
    State& kept = states[(first + i) % count];
    State state = kept;
    for (size_t at = size_t(i) * width; at < end; at += size_t(count) * width) {
      T values[width];
      State after = state;
      for (unsigned k = 0; k < width; k += Drawn)
        draw(&after, values + k);
      for (unsigned k = 0; k < width; ++k)
        if (at + k >= begin && at + k < end)
          out[at + k - begin] = values[k];
      if (at + width <= end)
        state = after;
    }
    kept = state;
  });
  g->position += n / (width / positions);
}

status attempt(generator g, auto action) try {
  return g ? action() : status::not_initialized;
} catch (const std::bad_alloc&) {
  return status::alloc_failed;
} catch (const sycl::exception&) {
  return status::execution_failed;
}

template <class Body> status with_engine(generator g, Body body) {
  return detail::attempt(g, [&] {
    if (g->kind == engine::xorwow)
      body(xorwow{});
    else if (g->kind == engine::mrg32k3a)
      body(mrg32k3a{});
    else
      body(philox{});
    return status::success;
  });
}

// `more` are the arguments that cuRAND's function has after the count.
template <vendor::stem Stem, auto Form, unsigned Drawn, class T, class Draw>
status fill(generator g, T* out, size_t n, Draw draw, auto... more) {
  if (g && g->native)
    return detail::call_native<Stem, T>(g, out, n, more...);
  if (is_quasi(g))
    return detail::attempt(g, [&] { return quasi_generator(g, out, n, {Form, more...}); });
  if (g && n % Drawn && (g->kind == engine::xorwow || g->kind == engine::mrg32k3a))
    return status::length_not_multiple;
  return with_engine(g, [&]<class State>(State) {
    if (n)
      fill_from<State, Drawn>(g, out, n, draw);
  });
}

template <class T, class State> auto normal_pair(State* state) {
  if constexpr (std::is_same_v<T, float>)
    return normal2(state);
  else
    return normal2_double(state);
}

} // namespace detail

// These are templates so that only the ones in use add kernels to a program.

template <int = 0> status generate_seeds(generator g) {
  if (g && g->native)
    return detail::call_native<"GenerateSeeds">(g);
  if (detail::is_quasi(g))
    return status::success;
  return detail::with_engine(g, [&]<class State>(State) { detail::started<State>(g); });
}

template <int = 0> status generate(generator g, unsigned* out, size_t n) {
  return detail::fill<"Generate", detail::distribution::uniform, 1>(
      g, out, n, [](auto* state, unsigned* value) { *value = next(state); });
}

// Only the 64-bit Sobol engines give these.
inline status generate_wide(generator g, unsigned long long* out, size_t n) {
  if (g && g->native)
    return detail::call_native<"GenerateLongLong">(g, out, n);
  return detail::attempt(g, [&] {
    return detail::is_quasi(g) ? detail::quasi_generator(g, out, n, {detail::distribution::uniform})
                               : status::type_error;
  });
}

template <class T> status generate_uniform(generator g, T* out, size_t n) {
  return detail::fill<"GenerateUniform GenerateUniformDouble - -", detail::distribution::uniform,
                      1>(g, out, n, [](auto* state, T* value) {
    if constexpr (std::is_same_v<T, float>)
      *value = uniform(state);
    else
      *value = detail::fine_uniform(state);
  });
}

template <class T>
status generate_normal(generator g, T* out, size_t n, std::type_identity_t<T> mean,
                       std::type_identity_t<T> deviation) {
  return detail::fill<"GenerateNormal GenerateNormalDouble - -", detail::distribution::normal, 2>(
      g, out, n,
      [=](auto* state, T* values) {
        auto z = detail::normal_pair<T>(state);
        values[0] = mean + deviation * z.x;
        values[1] = mean + deviation * z.y;
      },
      mean, deviation);
}

template <class T>
status generate_log_normal(generator g, T* out, size_t n, std::type_identity_t<T> mean,
                           std::type_identity_t<T> deviation) {
  return detail::fill<"GenerateLogNormal GenerateLogNormalDouble - -",
                      detail::distribution::log_normal, 2>(
      g, out, n,
      [=](auto* state, T* values) {
        auto z = detail::normal_pair<T>(state);
        values[0] = sycl::exp(mean + deviation * z.x);
        values[1] = sycl::exp(mean + deviation * z.y);
      },
      mean, deviation);
}

template <int = 0> status generate_poisson(generator g, unsigned* out, size_t n, double mean) {
  if (!(mean > 0))
    return status::out_of_range;
  return detail::fill<"GeneratePoisson", detail::distribution::poisson, 1>(
      g, out, n, [=](auto* state, unsigned* value) { *value = poisson(state, mean); }, mean);
}

} // namespace cuport::rng
