// Generators that fill arrays, in cuRAND's order: a fixed number of sequences take turns.
#pragma once

#include <cuport/library/call.hpp>

#define CUPORT_RNG 1

namespace cuport::rng {

CUPORT_ENUM(status, success = 0, version_mismatch = 100, not_initialized = 101, alloc_failed = 102,
            type_error = 103, out_of_range = 104, length_not_multiple = 105,
            double_precision_required = 106, execution_failed = 201, preexisting_failure = 202,
            initialization_failed = 203, arch_mismatch = 204, internal_error = 999);

// The two Mersenne twisters are served by Philox.
CUPORT_ENUM(engine, standard = 100, xorwow = 101, mrg32k3a = 121, mtgp32 = 141, mt19937 = 142,
            philox = 161);

CUPORT_ENUM(ordering, best = 100, standard = 101, seeded = 102, legacy = 103, dynamic = 104);

// Apart, so that lookup by argument does not add these routines to a program's own overloads.
namespace types {
struct generator_state {
  engine kind;
  bool on_host;
  cuport::stream stream = nullptr;
  ordering order = ordering::standard;
  unsigned long long seed = 0;
  // The state of each sequence, made when the first values are asked for.
  std::shared_ptr<void> sequences = {};
  // Where the next value comes from. A new seed does not move it.
  unsigned long long position = 0;
};
} // namespace types
using namespace types;

using generator = generator_state*;

namespace detail {

inline status create(generator* result, engine kind, bool on_host) {
  for (engine known : {engine::standard, engine::xorwow, engine::mrg32k3a, engine::mtgp32,
                       engine::mt19937, engine::philox})
    if (kind == known) {
      *result = new generator_state{kind == engine::standard ? engine::xorwow : kind, on_host};
      return status::success;
    }
  return status::type_error;
}

template <class T> status restart_with(generator g, T generator_state::*setting, T value) {
  if (!g)
    return status::not_initialized;
  g->*setting = value;
  g->sequences.reset();
  return status::success;
}

} // namespace detail

inline status create(generator* result, engine kind) { return detail::create(result, kind, false); }

inline status create_on_host(generator* result, engine kind) {
  return detail::create(result, kind, true);
}

inline status destroy(generator g) { return cuport::detail::destroy<status>(g); }

inline status set_stream(generator g, cuport::stream stream) {
  return cuport::detail::set<status>(g, &generator_state::stream, stream);
}

inline status set_seed(generator g, unsigned long long seed) {
  return detail::restart_with(g, &generator_state::seed, seed);
}

inline status set_offset(generator g, unsigned long long offset) {
  return detail::restart_with(g, &generator_state::position, offset);
}

inline status set_ordering(generator g, ordering order) {
  if (order < ordering::best || order > ordering::dynamic)
    return status::out_of_range;
  return detail::restart_with(g, &generator_state::order, order);
}

} // namespace cuport::rng
