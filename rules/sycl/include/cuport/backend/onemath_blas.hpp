// oneMath's BLAS.
#pragma once

#include <cuport/backend/onemath.hpp>

#ifdef CUPORT_USE_ONEMATH
#include <oneapi/math/blas.hpp>
#else
// This header has static functions too, so only those that it marks as exported can be weak.
#pragma push_macro("DLL_EXPORT")
#undef DLL_EXPORT
#define DLL_EXPORT __attribute__((weak))
#include <oneapi/mkl/blas.hpp>
#pragma pop_macro("DLL_EXPORT")

namespace cuport::backend::onemkl {
inline const bool uses_blas = need("libmkl_sycl_blas.so.5");
}
#endif
