// Defines the functions of fft.h. Any number of a program's C++ files may include it.
#pragma once

#include <cuport/backend/shared/attributes.hpp>
#include <cuport/c/fft.h>

CUPORT_FFT_FUNCTIONS(CUPORT_C_DEFINITION)
