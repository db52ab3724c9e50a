// Generators that fill arrays, in cuRAND's order: a fixed number of sequences take turns.
#pragma once

#include <cuport/library/forward.hpp>

#include <variant>

#define CUPORT_RNG 1

namespace cuport::rng {

CUPORT_ENUM(status, success = 0, version_mismatch = 100, not_initialized = 101, alloc_failed = 102,
            type_error = 103, out_of_range = 104, length_not_multiple = 105,
            double_precision_required = 106, execution_failed = 201, preexisting_failure = 202,
            initialization_failed = 203, arch_mismatch = 204, internal_error = 999);

// Without cuRAND, the two Mersenne twisters are served by Philox.
CUPORT_ENUM(engine, standard = 100, xorwow = 101, mrg32k3a = 121, mtgp32 = 141, mt19937 = 142,
            philox = 161, quasi = 200, sobol32, scrambled_sobol32, sobol64, scrambled_sobol64);

CUPORT_ENUM(ordering, best = 100, standard = 101, seeded = 102, legacy = 103, dynamic = 104,
            quasi = 201);

// Apart, so that lookup by argument does not add these routines to a program's own overloads.
namespace types {
struct generator_state : vendor::session {
  engine kind;
  bool on_host;
  ordering order = ordering::standard;
  unsigned long long seed = 0;
  // The state of each sequence, made when the first values are asked for.
  std::shared_ptr<void> sequences = {};
  // Where the next value comes from. A new seed does not move it.
  unsigned long long position = 0;
  unsigned dimensions = 1;
};
} // namespace types
using namespace types;

using generator = generator_state*;

namespace detail {

// rocRAND gives other numbers than cuRAND, so on AMD's devices the portable generators serve.
struct family : vendor::family_defaults {
  using status = rng::status;
  static inline const vendor::library nvidia{"cuRAND", "libcurand.so.10", "libcurand"},
      &amd = nvidia;
  static constexpr const char *nvidia_prefix = "curand", *amd_prefix = "";
  static constexpr status no_handle = status::not_initialized, lacking = status::version_mismatch;
};

template <vendor::stem Stem, class T = float> using entry = vendor::entry<family, Stem, T>;

inline constexpr unsigned most_dimensions = 20000;

struct distribution {
  enum { uniform, normal, log_normal, poisson } form;
  double mean = 0, deviation = 1;
};

// Set by the header that comes with the Sobol engines' names, so that other programs need neither
// its kernels nor its table.
using quasi_output = std::variant<unsigned*, unsigned long long*, float*, double*>;
CUPORT_PROCESS_WIDE inline status (*quasi_generator)(generator, quasi_output, size_t, distribution);

inline bool is_quasi(generator g) { return g && g->kind >= engine::quasi; }

inline status create(generator* result, engine kind, bool on_host) {
  constexpr engine known[] = {engine::standard, engine::xorwow,  engine::mrg32k3a,
                              engine::mtgp32,   engine::mt19937, engine::philox};
  bool is_sobol = quasi_generator && kind >= engine::quasi && kind <= engine::scrambled_sobol64;
  if (!is_sobol && !std::ranges::count(known, kind))
    return status::type_error;
  void* native = nullptr;
  if (vendor::serving() == vendor::maker::nvidia && family::nvidia.available())
    if (status failed = on_host ? entry<"CreateGeneratorHost">::call(&native, kind)
                                : entry<"CreateGenerator">::call(&native, kind))
      return failed;
  *result = new generator_state{
      {nullptr, native}, kind == engine::standard ? engine::xorwow : kind, on_host};
  return status::success;
}

template <vendor::stem Stem, class T>
status restart_with(generator g, T generator_state::* setting, T value) {
  if (g)
    g->sequences.reset();
  return vendor::set<family, Stem>(g, setting, value);
}

// For a generator that cuRAND made. One on the host has no stream.
template <vendor::stem Stem, class T = float> status call_native(generator g, auto... arguments) {
  return g->on_host ? entry<Stem, T>::call(g->native, arguments...)
                    : entry<Stem, T>::call(g, arguments...);
}

} // namespace detail

inline status create(generator* result, engine kind) { return detail::create(result, kind, false); }

inline status create_on_host(generator* result, engine kind) {
  return detail::create(result, kind, true);
}

inline status destroy(generator g) {
  if (g && g->native)
    detail::entry<"DestroyGenerator">::call(g->native);
  return cuport::detail::destroy<status>(g);
}

inline status set_stream(generator g, cuport::stream stream) {
  return vendor::set_stream<status>(g, stream);
}

inline status set_seed(generator g, unsigned long long seed) {
  if (detail::is_quasi(g))
    return status::type_error;
  return detail::restart_with<"SetPseudoRandomGeneratorSeed">(g, &generator_state::seed, seed);
}

inline status set_offset(generator g, unsigned long long offset) {
  return detail::restart_with<"SetGeneratorOffset">(g, &generator_state::position, offset);
}

inline status set_ordering(generator g, ordering order) {
  if (detail::is_quasi(g) ? order != ordering::quasi
                          : order < ordering::best || order > ordering::dynamic)
    return status::out_of_range;
  return detail::restart_with<"SetGeneratorOrdering">(g, &generator_state::order, order);
}

inline status set_dimensions(generator g, unsigned count) {
  if (g && !detail::is_quasi(g))
    return status::type_error;
  if (count < 1 || count > detail::most_dimensions)
    return status::out_of_range;
  return detail::restart_with<"SetQuasiRandomGeneratorDimensions">(g, &generator_state::dimensions,
                                                                   count);
}

} // namespace cuport::rng
