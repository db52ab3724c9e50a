// Defines the functions of blas.h. Any number of a program's C++ files may include it.
#pragma once

#include <cuport/backend/shared/attributes.hpp>
#include <cuport/c/blas.h>

CUPORT_BLAS_FUNCTIONS(CUPORT_C_DEFINITION)
