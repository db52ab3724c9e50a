// oneMath's Fourier transforms.
#pragma once

#include <cuport/backend/onemath.hpp>

#ifdef CUPORT_USE_ONEMATH
#include <oneapi/math/dft.hpp>

namespace cuport::backend {
inline const std::int64_t* dft_strides(const std::vector<std::int64_t>& s) { return s.data(); }
} // namespace cuport::backend
#else
#include <cinttypes>
#include <mkl_dfti.h>
CUPORT_WEAK_BEGIN
#include <oneapi/mkl/dft.hpp>
CUPORT_WEAK_END

namespace cuport::backend {
inline const auto& dft_strides(const std::vector<std::int64_t>& s) { return s; }
namespace onemkl {
inline const bool uses_dft = need("libmkl_sycl_dft.so.5");
}
} // namespace cuport::backend
#endif
