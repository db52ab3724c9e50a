// Statements for one side alone, in a function that kernels and the host both run. They take the
// place of tests of __CUDA_ARCH__, and need no device pass.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(side.hpp)

#define CUPORT_ON_HOST(...) CUPORT_ON_DEVICE({}) CUPORT_ELSE_ON_HOST(__VA_ARGS__)
