// Defines the functions of fft.h. Any number of a program's C++ files may include it.
#pragma once

#include <cuport/c/fft.h>
#include CUPORT_BACKEND(attributes.hpp)

CUPORT_FFT_FUNCTIONS(CUPORT_C_DEFINITION)
