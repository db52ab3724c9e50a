// oneMath's LAPACK.
#pragma once

#include <cuport/backend/onemath.hpp>

#ifdef CUPORT_USE_ONEMATH
#include <oneapi/math/lapack.hpp>
#else
#include <oneapi/mkl/lapack/concepts.hpp>
#include <oneapi/mkl/lapack/exceptions.hpp>
CUPORT_WEAK_BEGIN
#include <oneapi/mkl/lapack.hpp>
CUPORT_WEAK_END

namespace cuport::backend::onemkl {
inline const bool uses_lapack = need("libmkl_sycl_lapack.so.5");
}
#endif
