/* Random numbers in bulk, for C. */
#pragma once

#include <cuport/c/declare.h>

#ifdef __cplusplus
extern "C++" {
#include <cuport/rng/generate.hpp>
}
#endif

/* clang-format off */
CUPORT_C_TYPE(cuport_rng_generator, struct cuport_rng_state*, cuport::rng::generator)
CUPORT_C_TYPE(cuport_rng_status, int, cuport::rng::status)
CUPORT_C_TYPE(cuport_rng_engine, int, cuport::rng::engine)

CUPORT_C_CONSTANT(cuport_rng_status_success, 0, cuport::rng::status::success)
CUPORT_C_CONSTANT(cuport_rng_engine_standard, 100, cuport::rng::engine::standard)
CUPORT_C_CONSTANT(cuport_rng_engine_xorwow, 101, cuport::rng::engine::xorwow)
CUPORT_C_CONSTANT(cuport_rng_engine_mrg32k3a, 121, cuport::rng::engine::mrg32k3a)
CUPORT_C_CONSTANT(cuport_rng_engine_philox, 161, cuport::rng::engine::philox)

#define CUPORT_RNG_FUNCTIONS(X) \
  X(cuport_rng_status, cuport_rng_create, (cuport_rng_generator*, cuport_rng_engine), \
    cuport::rng::create) \
  X(cuport_rng_status, cuport_rng_destroy, (cuport_rng_generator), cuport::rng::destroy) \
  X(cuport_rng_status, cuport_rng_set_stream, (cuport_rng_generator, cuport_stream), \
    cuport::rng::set_stream) \
  X(cuport_rng_status, cuport_rng_set_seed, (cuport_rng_generator, unsigned long long), \
    cuport::rng::set_seed) \
  X(cuport_rng_status, cuport_rng_set_offset, (cuport_rng_generator, unsigned long long), \
    cuport::rng::set_offset) \
  X(cuport_rng_status, cuport_rng_generate, (cuport_rng_generator, unsigned*, size_t), \
    cuport::rng::generate) \
  X(cuport_rng_status, cuport_rng_uniform_float, (cuport_rng_generator, float*, size_t), \
    cuport::rng::generate_uniform) \
  X(cuport_rng_status, cuport_rng_normal_float, (cuport_rng_generator, float*, size_t, float, \
    float), cuport::rng::generate_normal) \
  X(cuport_rng_status, cuport_rng_uniform_double, (cuport_rng_generator, double*, size_t), \
    cuport::rng::generate_uniform) \
  X(cuport_rng_status, cuport_rng_normal_double, (cuport_rng_generator, double*, size_t, double, \
    double), cuport::rng::generate_normal)
/* clang-format on */

CUPORT_RNG_FUNCTIONS(CUPORT_C_FUNCTION)
