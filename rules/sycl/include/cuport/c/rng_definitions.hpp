// Defines the functions of rng.h. Any number of a program's C++ files may include it.
#pragma once

#include <cuport/c/rng.h>
#include CUPORT_BACKEND(attributes.hpp)

CUPORT_RNG_FUNCTIONS(CUPORT_C_DEFINITION)
