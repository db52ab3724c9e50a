// Kernels on the CPU call the C library's printf.
#pragma once

#include <cuport/base.hpp>

#define CUPORT_TARGET_PRINTF ::printf
