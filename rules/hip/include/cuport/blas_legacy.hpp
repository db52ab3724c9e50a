// The interface of cublas.h, as overloads of hipBLAS's routines that take no handle.
#pragma once

#include <cuport/library/without_handle.hpp>

#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>

#include <mutex>
#include <utility>

namespace cuport::blas {

inline hipblasHandle_t shared_handle = nullptr;
inline thread_local hipblasStatus_t last_status = HIPBLAS_STATUS_SUCCESS;

inline hipblasStatus_t initialize() {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  return shared_handle ? HIPBLAS_STATUS_SUCCESS : hipblasCreate(&shared_handle);
}

inline hipblasStatus_t shut_down() { return hipblasDestroy(std::exchange(shared_handle, nullptr)); }

inline hipblasStatus_t get_last_status() {
  return std::exchange(last_status, HIPBLAS_STATUS_SUCCESS);
}

inline hipblasStatus_t allocate(int count, int element_size, void** memory) {
  return hipMalloc(memory, size_t(count) * element_size) ? HIPBLAS_STATUS_ALLOC_FAILED
                                                         : HIPBLAS_STATUS_SUCCESS;
}

inline hipblasStatus_t deallocate(void* memory) {
  return hipFree(memory) ? HIPBLAS_STATUS_INTERNAL_ERROR : HIPBLAS_STATUS_SUCCESS;
}

struct shared_library {
  static hipblasHandle_t handle() { return initialize(), shared_handle; }
  static void keep(hipblasStatus_t result) { last_status = result ? result : last_status; }
  static auto from_letter(hipblasOperation_t, char c) {
    return c == 'N' ? HIPBLAS_OP_N : c == 'T' ? HIPBLAS_OP_T : HIPBLAS_OP_C;
  }
  static auto from_letter(hipblasFillMode_t, char c) {
    return c == 'U' ? HIPBLAS_FILL_MODE_UPPER : HIPBLAS_FILL_MODE_LOWER;
  }
  static auto from_letter(hipblasSideMode_t, char c) {
    return c == 'R' ? HIPBLAS_SIDE_RIGHT : HIPBLAS_SIDE_LEFT;
  }
  static auto from_letter(hipblasDiagType_t, char c) {
    return c == 'U' ? HIPBLAS_DIAG_UNIT : HIPBLAS_DIAG_NON_UNIT;
  }
};

inline hipblasStatus_t set_shared_stream(hipStream_t stream) {
  return hipblasSetStream(shared_library::handle(), stream);
}

} // namespace cuport::blas

#define CUPORT_ONE(name)                                                                           \
  namespace cuport::blas {                                                                         \
  inline constexpr auto plain_##name = hipblas##name;                                              \
  }                                                                                                \
  template <class First, class... Rest, class = std::enable_if_t<std::is_integral_v<First>>>       \
  auto hipblas##name(First first, Rest... rest) {                                                  \
    using namespace cuport::blas;                                                                  \
    return cuport::detail::call_with_shared_handle<shared_library>(plain_##name, first, rest...);  \
  }
#define CUPORT_FOUR(name)                                                                          \
  CUPORT_ONE(S##name) CUPORT_ONE(D##name) CUPORT_ONE(C##name) CUPORT_ONE(Z##name)
// clang-format off
CUPORT_FOUR(axpy) CUPORT_FOUR(copy) CUPORT_FOUR(gbmv) CUPORT_FOUR(gemm) CUPORT_FOUR(gemv)
CUPORT_FOUR(scal) CUPORT_FOUR(swap) CUPORT_FOUR(symm) CUPORT_FOUR(syr2k) CUPORT_FOUR(syrk)
CUPORT_FOUR(tbmv) CUPORT_FOUR(tbsv) CUPORT_FOUR(tpmv) CUPORT_FOUR(tpsv) CUPORT_FOUR(trmm)
CUPORT_FOUR(trmv) CUPORT_FOUR(trsm) CUPORT_FOUR(trsv)
CUPORT_ONE(Cdotc) CUPORT_ONE(Cdotu) CUPORT_ONE(Cgerc) CUPORT_ONE(Cgeru) CUPORT_ONE(Chbmv)
CUPORT_ONE(Chemm) CUPORT_ONE(Chemv) CUPORT_ONE(Cher) CUPORT_ONE(Cher2) CUPORT_ONE(Cher2k)
CUPORT_ONE(Cherk) CUPORT_ONE(Chpmv) CUPORT_ONE(Chpr) CUPORT_ONE(Chpr2) CUPORT_ONE(Csscal)
CUPORT_ONE(Dasum) CUPORT_ONE(Ddot) CUPORT_ONE(Dger) CUPORT_ONE(Dnrm2) CUPORT_ONE(Dsbmv)
CUPORT_ONE(Dspmv) CUPORT_ONE(Dspr) CUPORT_ONE(Dspr2) CUPORT_ONE(Dsymv) CUPORT_ONE(Dsyr)
CUPORT_ONE(Dsyr2) CUPORT_ONE(Dzasum) CUPORT_ONE(Dznrm2) CUPORT_ONE(Icamax) CUPORT_ONE(Icamin)
CUPORT_ONE(Idamax) CUPORT_ONE(Idamin) CUPORT_ONE(Isamax) CUPORT_ONE(Isamin) CUPORT_ONE(Izamax)
CUPORT_ONE(Izamin) CUPORT_ONE(Sasum) CUPORT_ONE(Scasum) CUPORT_ONE(Scnrm2) CUPORT_ONE(Sdot)
CUPORT_ONE(Sger) CUPORT_ONE(Snrm2) CUPORT_ONE(Ssbmv) CUPORT_ONE(Sspmv) CUPORT_ONE(Sspr)
CUPORT_ONE(Sspr2) CUPORT_ONE(Ssymv) CUPORT_ONE(Ssyr) CUPORT_ONE(Ssyr2) CUPORT_ONE(Zdotc)
CUPORT_ONE(Zdotu) CUPORT_ONE(Zdscal) CUPORT_ONE(Zgerc) CUPORT_ONE(Zgeru) CUPORT_ONE(Zhbmv)
CUPORT_ONE(Zhemm) CUPORT_ONE(Zhemv) CUPORT_ONE(Zher) CUPORT_ONE(Zher2) CUPORT_ONE(Zher2k)
CUPORT_ONE(Zherk) CUPORT_ONE(Zhpmv) CUPORT_ONE(Zhpr) CUPORT_ONE(Zhpr2)
// clang-format on
#undef CUPORT_FOUR
#undef CUPORT_ONE
