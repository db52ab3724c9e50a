// Chooses the implementation of the oneMath interface. The default is Intel's oneMKL, which runs on
// CPUs and Intel GPUs only. With CUPORT_USE_ONEMATH it is the open-source oneMath, which also has
// back ends for NVIDIA and AMD GPUs.
#pragma once

#include <cuport/base.hpp>

#ifdef CUPORT_USE_ONEMATH

#include <oneapi/math/exceptions.hpp>
#include <oneapi/math/types.hpp>
#define CUPORT_ONEMATH_BLAS <oneapi/math/blas.hpp>
#define CUPORT_ONEMATH_DFT <oneapi/math/dft.hpp>
#define CUPORT_ONEMATH_LAPACK <oneapi/math/lapack.hpp>
#define CUPORT_ONEMATH_SPARSE <oneapi/math/sparse_blas.hpp>

namespace cuport {
namespace onemath = oneapi::math;
namespace backend {
inline const std::int64_t* dft_strides(const std::vector<std::int64_t>& s) { return s.data(); }
} // namespace backend
} // namespace cuport

#else

#include <oneapi/mkl/exceptions.hpp>
#include <oneapi/mkl/types.hpp>
#define CUPORT_ONEMATH_BLAS <oneapi/mkl/blas.hpp>
#define CUPORT_ONEMATH_DFT <oneapi/mkl/dft.hpp>
#define CUPORT_ONEMATH_LAPACK <oneapi/mkl/lapack.hpp>
#define CUPORT_ONEMATH_SPARSE <oneapi/mkl/spblas.hpp>

namespace cuport {
namespace onemath = oneapi::mkl;
namespace backend {
inline const auto& dft_strides(const std::vector<std::int64_t>& s) { return s; }
} // namespace backend
} // namespace cuport

// The program passes over the GPUs that oneMKL does not run on, if it has another device.
extern "C" [[gnu::weak]] int cuport_rank(const sycl::device& device) {
  sycl::backend kind = device.get_backend();
  if (kind != sycl::backend::ext_oneapi_cuda && kind != sycl::backend::ext_oneapi_hip)
    return sycl::default_selector_v(device);
  ::fprintf(stderr, "This program uses oneMKL, which does not run on %s.\n",
            device.get_info<sycl::info::device::name>().c_str());
  return 0;
}

#endif

namespace cuport::backend {

// Every call to a routine takes its queue from here. On a CPU, oneMKL runs some routines at once on
// the calling thread, ahead of the work in an in-order queue.
inline sycl::queue& in_turn(sycl::queue& queue) {
  if (queue.get_device().is_cpu())
    queue.wait_and_throw();
  return queue;
}

} // namespace cuport::backend
