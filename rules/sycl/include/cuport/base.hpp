// SYCL, and the C headers that nvcc makes visible in every source without an #include.
#pragma once

#ifndef __ADAPTIVECPP__ // The folder for the SYCL compiler in use.
#define CUPORT_BACKEND(header) <cuport/backend/dpcpp/header>
#else // It is missing unless the project was migrated with --acpp.
#define CUPORT_BACKEND(header) <cuport/backend/acpp/header>
#endif
#include CUPORT_BACKEND(core.hpp)

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// An enumeration that converts to int, as CUDA's do, and keeps its enumerators to itself.
#define CUPORT_ENUM(NAME, ...)                                                                     \
  namespace NAME##_values {                                                                        \
    enum NAME : int { __VA_ARGS__ };                                                               \
  }                                                                                                \
  using NAME##_values::NAME
