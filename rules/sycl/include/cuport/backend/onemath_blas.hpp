// oneMath's BLAS. A program that includes this links that domain.
#pragma once

#include <cuport/backend/onemath.hpp>

#include CUPORT_ONEMATH_BLAS
