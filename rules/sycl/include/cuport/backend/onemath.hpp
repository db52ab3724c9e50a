// Chooses the implementation of the oneMath interface. The default is Intel's oneMKL, for CPUs and
// Intel GPUs. With CUPORT_USE_ONEMATH it is the open-source oneMath, for every device.
#pragma once

#include <cuport/base.hpp>

#ifdef CUPORT_USE_ONEMATH

#include <oneapi/math/exceptions.hpp>
#include <oneapi/math/types.hpp>

namespace cuport {
namespace onemath = oneapi::math;
}

#else

#include <cuport/backend/onemkl_loader.hpp>

#include <oneapi/mkl/exceptions.hpp>
#include <oneapi/mkl/export.hpp>

// That header brings in oneMKL's CBLAS, without using it. It would clash with a program's own.
#pragma push_macro("__MKL_CBLAS_H__")
#define __MKL_CBLAS_H__
#include <oneapi/mkl/types.hpp>
#pragma pop_macro("__MKL_CBLAS_H__")

namespace cuport {
namespace onemath = oneapi::mkl;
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
