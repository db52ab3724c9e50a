// Defines the functions of blas.h. Any number of a program's C++ files may include it.
#pragma once

#include <cuport/c/blas.h>
#include CUPORT_BACKEND(attributes.hpp)

CUPORT_BLAS_FUNCTIONS(CUPORT_C_DEFINITION)
