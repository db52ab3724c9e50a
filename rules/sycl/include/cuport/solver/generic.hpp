// The solvers' 64-bit interface, whose element type is given at run time.
#pragma once

#include <cuport/solver/factor.hpp>
#include <cuport/solver/spectral.hpp>

namespace cuport::solver::detail {

// `count(T*, int*)` asks how many elements a workspace must have.
status bytes_for(data_type type, size_t* on_device, size_t* on_host, auto count) {
  if (!on_device || !on_host)
    return status::invalid_value;
  return detail::with_type<status>(type, [&]<class T>(T* element) {
    int elements = 0;
    status result = count(element, &elements);
    *on_device = elements * sizeof(T), *on_host = 1;
    return result;
  });
}

} // namespace cuport::solver::detail

namespace cuport::solver::generic {

namespace portable {

// These are templates so that only a program that uses them compiles them for every type.

template <int = 0>
status potrf(handle h, settings, fill part, index n, data_type type, void* a, index lda, data_type,
             void*, size_t, void*, size_t, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::portable::potrf(h, part, n, static_cast<T*>(a), lda, nullptr, 0, info);
  });
}

template <int = 0>
status potrs(handle h, settings, fill part, index n, index count, data_type type, const void* a,
             index lda, data_type, void* b, index ldb, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::portable::potrs(h, part, n, count, static_cast<const T*>(a), lda,
                                   static_cast<T*>(b), ldb, info);
  });
}

template <int = 0>
status getrf(handle h, settings, index m, index n, data_type type, void* a, index lda,
             index* pivots, data_type, void*, size_t, void*, size_t, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::portable::getrf<T, index>(h, m, n, static_cast<T*>(a), lda, nullptr, pivots,
                                             info);
  });
}

template <int = 0>
status getrs(handle h, settings, operation op, index n, index count, data_type type, const void* a,
             index lda, const index* pivots, data_type, void* b, index ldb, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::portable::getrs<T, index>(h, op, n, count, static_cast<const T*>(a), lda, pivots,
                                             static_cast<T*>(b), ldb, info);
  });
}

template <int = 0>
status geqrf(handle h, settings, index m, index n, data_type type, void* a, index lda, data_type,
             void* tau, data_type, void*, size_t, void*, size_t, int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::portable::geqrf(h, m, n, static_cast<T*>(a), lda, static_cast<T*>(tau), nullptr,
                                   0, info);
  });
}

} // namespace portable

CUPORT_ROW(potrf, "Xpotrf");
CUPORT_ROW(potrs, "Xpotrs");
CUPORT_ROW(getrf, "Xgetrf");
CUPORT_ROW(getrs, "Xgetrs");
CUPORT_ROW(geqrf, "Xgeqrf");

#define CUPORT_WORKSPACE(name, ...)                                                                \
  CUPORT_ROW_AS(name##_workspace, "X" #name "_bufferSize", float, detail::least_workspace,         \
                status(handle, settings, __VA_ARGS__, data_type, size_t*, size_t*))
CUPORT_WORKSPACE(potrf, fill, index, data_type, const void*, index);
CUPORT_WORKSPACE(getrf, index, index, data_type, const void*, index);
CUPORT_WORKSPACE(geqrf, index, index, data_type, const void*, index, data_type, const void*);
#undef CUPORT_WORKSPACE

// hipSOLVER lacks the rest, so they are served by the routines with fixed types on every device.

template <int = 0>
status syevd_workspace(handle h, settings, eigen_mode mode, fill part, index n, data_type type,
                       const void* a, index lda, data_type, const void* w, data_type,
                       size_t* on_device, size_t* on_host) {
  return detail::bytes_for(type, on_device, on_host, [&]<class T>(T*, int* count) {
    return solver::syevd_workspace<T>(h, mode, part, n, static_cast<const T*>(a), lda,
                                      static_cast<const real_t<T>*>(w), count);
  });
}

template <int = 0>
status syevd(handle h, settings, eigen_mode mode, fill part, index n, data_type type, void* a,
             index lda, data_type, void* w, data_type, void* work, size_t bytes, void*, size_t,
             int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::syevd<T>(h, mode, part, n, static_cast<T*>(a), lda, static_cast<real_t<T>*>(w),
                            work, bytes / sizeof(T), info);
  });
}

template <int = 0>
status gesvd_workspace(handle h, settings, signed char, signed char, index m, index n,
                       data_type type, const void*, index, data_type, const void*, data_type,
                       const void*, index, data_type, const void*, index, data_type,
                       size_t* on_device, size_t* on_host) {
  return detail::bytes_for(type, on_device, on_host, [&]<class T>(T*, int* count) {
    return solver::gesvd_workspace<T>(h, m, n, count);
  });
}

template <int = 0>
status gesvd(handle h, settings, signed char left, signed char right, index m, index n,
             data_type type, void* a, index lda, data_type, void* s, data_type, void* u, index ldu,
             data_type, void* vt, index ldvt, data_type, void* work, size_t bytes, void*, size_t,
             int* info) {
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return solver::gesvd<T>(h, left, right, m, n, static_cast<T*>(a), lda,
                            static_cast<real_t<T>*>(s), static_cast<T*>(u), ldu,
                            static_cast<T*>(vt), ldvt, work, bytes / sizeof(T), nullptr, info);
  });
}

} // namespace cuport::solver::generic
