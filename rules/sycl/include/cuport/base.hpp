// SYCL, and the C headers that nvcc makes visible in every source without an #include.
#pragma once

// The folder for the SYCL compiler in use.
#define CUPORT_BACKEND(header) <cuport/backend/dpcpp/header>
#include CUPORT_BACKEND(dialect.hpp)
#include CUPORT_BACKEND(float_model.hpp)

#include <sycl/sycl.hpp>

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
