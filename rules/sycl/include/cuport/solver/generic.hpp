// The solvers' 64-bit interface, whose element type is given at run time.
#pragma once

#include <cuport/solver/factor.hpp>
#include <cuport/solver/spectral.hpp>

namespace cuport::solver::generic {

// These are templates so that only a program that uses them compiles them for every type.

template <int = 0>
status potrf(handle h, settings, fill part, index n, data_type type, void* a, index lda, data_type,
             void*, size_t, void*, size_t, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::potrf(h, part, n, static_cast<T*>(a), lda, nullptr, 0, info);
  });
}

template <int = 0>
status potrs(handle h, settings, fill part, index n, index count, data_type type, const void* a,
             index lda, data_type, void* b, index ldb, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::potrs(h, part, n, count, static_cast<const T*>(a), lda, static_cast<T*>(b), ldb,
                         info);
  });
}

template <int = 0>
status getrf(handle h, settings, index m, index n, data_type type, void* a, index lda,
             index* pivots, data_type, void*, size_t, void*, size_t, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::getrf<T, index>(h, m, n, static_cast<T*>(a), lda, nullptr, pivots, info);
  });
}

template <int = 0>
status getrs(handle h, settings, operation op, index n, index count, data_type type, const void* a,
             index lda, const index* pivots, data_type, void* b, index ldb, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::getrs<T, index>(h, op, n, count, static_cast<const T*>(a), lda, pivots,
                                   static_cast<T*>(b), ldb, info);
  });
}

template <int = 0>
status geqrf(handle h, settings, index m, index n, data_type type, void* a, index lda, data_type,
             void* tau, data_type, void*, size_t, void*, size_t, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::geqrf(h, m, n, static_cast<T*>(a), lda, static_cast<T*>(tau), nullptr, 0, info);
  });
}

template <int = 0>
status syevd(handle h, settings, eigen_mode mode, fill part, index n, data_type type, void* a,
             index lda, data_type, void* w, data_type, void*, size_t, void*, size_t, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::syevd(h, mode, part, n, static_cast<T*>(a), lda, static_cast<real_t<T>*>(w),
                         nullptr, 0, info);
  });
}

template <int = 0>
status gesvd(handle h, settings, signed char left, signed char right, index m, index n,
             data_type type, void* a, index lda, data_type, void* s, data_type, void* u, index ldu,
             data_type, void* vt, index ldvt, data_type, void*, size_t, void*, size_t, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::gesvd(h, left, right, m, n, static_cast<T*>(a), lda, static_cast<real_t<T>*>(s),
                         static_cast<T*>(u), ldu, static_cast<T*>(vt), ldvt, nullptr, 0, nullptr,
                         info);
  });
}

} // namespace cuport::solver::generic
