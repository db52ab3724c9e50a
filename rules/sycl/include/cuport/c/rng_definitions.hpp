// Defines the functions of rng.h. Any number of a program's C++ files may include it.
#pragma once

#include <cuport/backend/shared/attributes.hpp>
#include <cuport/c/rng.h>

CUPORT_RNG_FUNCTIONS(CUPORT_C_DEFINITION)
