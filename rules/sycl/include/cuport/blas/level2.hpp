// Operations on a column-major matrix and vectors.
#pragma once

#include <cuport/blas/call.hpp>

namespace cuport::blas {

namespace portable {

template <class T>
status gemv(handle h, operation op, index m, index n, const T* alpha, const T* a, index lda,
            const T* x, index incx, const T* beta, T* y, index incy) {
  return detail::call(h, detail::fits(m, n, lda) && incx && incy, CUPORT_ROUTINE(gemv), op, m, n,
                      detail::factor{alpha}, a, lda, x, incx, detail::factor{beta}, y, incy);
}

template <class T>
status gemv_strided(handle h, operation op, index m, index n, const T* alpha, const T* a, index lda,
                    index stride_a, const T* x, index incx, index stride_x, const T* beta, T* y,
                    index incy, index stride_y, index batch) {
  // oneMath takes no results that interleave.
  bool are_apart = stride_y >= (op == operation::none ? m : n) * std::abs(incy);
  if (batch > 0 && (!are_apart || stride_a < 0 || stride_x < 0)) {
    status result = status::success;
    for (index i = 0; i < batch && result == status::success; ++i)
      result = portable::gemv(h, op, m, n, alpha, a + i * stride_a, lda, x + i * stride_x, incx,
                              beta, y + i * stride_y, incy);
    return result;
  }
  return detail::call(h, detail::fits(m, n, lda) && incx && incy && batch >= 0,
                      CUPORT_ROUTINE(gemv_batch), op, m, n, detail::factor{alpha}, a, lda, stride_a,
                      x, incx, stride_x, detail::factor{beta}, y, incy, stride_y, batch);
}

template <class T>
status gbmv(handle h, operation op, index m, index n, index below, index above, const T* alpha,
            const T* a, index lda, const T* x, index incx, const T* beta, T* y, index incy) {
  bool valid = std::min({m, n, below, above}) >= 0 && lda > below + above && incx && incy;
  return detail::call(h, valid, CUPORT_ROUTINE(gbmv), op, m, n, below, above, detail::factor{alpha},
                      a, lda, x, incx, detail::factor{beta}, y, incy);
}

// Routines that differ in name alone are defined by the shape of their arguments.

#define CUPORT_FULL_PRODUCT(name)                                                                  \
  template <class T>                                                                               \
  status name(handle h, fill part, index n, const T* alpha, const T* a, index lda, const T* x,     \
              index incx, const T* beta, T* y, index incy) {                                       \
    return detail::call(h, detail::fits(n, n, lda) && incx && incy, CUPORT_ROUTINE(name), part, n, \
                        detail::factor{alpha}, a, lda, x, incx, detail::factor{beta}, y, incy);    \
  }
CUPORT_FULL_PRODUCT(symv)
CUPORT_FULL_PRODUCT(hemv)
#undef CUPORT_FULL_PRODUCT

#define CUPORT_BAND_PRODUCT(name)                                                                  \
  template <class T>                                                                               \
  status name(handle h, fill part, index n, index k, const T* alpha, const T* a, index lda,        \
              const T* x, index incx, const T* beta, T* y, index incy) {                           \
    return detail::call(h, n >= 0 && k >= 0 && lda > k && incx && incy, CUPORT_ROUTINE(name),      \
                        part, n, k, detail::factor{alpha}, a, lda, x, incx, detail::factor{beta},  \
                        y, incy);                                                                  \
  }
CUPORT_BAND_PRODUCT(sbmv)
CUPORT_BAND_PRODUCT(hbmv)
#undef CUPORT_BAND_PRODUCT

#define CUPORT_PACKED_PRODUCT(name)                                                                \
  template <class T>                                                                               \
  status name(handle h, fill part, index n, const T* alpha, const T* a, const T* x, index incx,    \
              const T* beta, T* y, index incy) {                                                   \
    return detail::call(h, n >= 0 && incx && incy, CUPORT_ROUTINE(name), part, n,                  \
                        detail::factor{alpha}, a, x, incx, detail::factor{beta}, y, incy);         \
  }
CUPORT_PACKED_PRODUCT(spmv)
CUPORT_PACKED_PRODUCT(hpmv)
#undef CUPORT_PACKED_PRODUCT

#define CUPORT_TRIANGULAR(full, band, packed)                                                      \
  template <class T>                                                                               \
  status full(handle h, fill part, operation op, diagonal unit, index n, const T* a, index lda,    \
              T* x, index incx) {                                                                  \
    return detail::call(h, detail::fits(n, n, lda) && incx, CUPORT_ROUTINE(full), part, op, unit,  \
                        n, a, lda, x, incx);                                                       \
  }                                                                                                \
  template <class T>                                                                               \
  status band(handle h, fill part, operation op, diagonal unit, index n, index k, const T* a,      \
              index lda, T* x, index incx) {                                                       \
    return detail::call(h, n >= 0 && k >= 0 && lda > k && incx, CUPORT_ROUTINE(band), part, op,    \
                        unit, n, k, a, lda, x, incx);                                              \
  }                                                                                                \
  template <class T>                                                                               \
  status packed(handle h, fill part, operation op, diagonal unit, index n, const T* a, T* x,       \
                index incx) {                                                                      \
    return detail::call(h, n >= 0 && incx, CUPORT_ROUTINE(packed), part, op, unit, n, a, x, incx); \
  }
CUPORT_TRIANGULAR(trmv, tbmv, tpmv)
CUPORT_TRIANGULAR(trsv, tbsv, tpsv)
#undef CUPORT_TRIANGULAR

#define CUPORT_OUTER_PRODUCT(name)                                                                 \
  template <class T>                                                                               \
  status name(handle h, index m, index n, const T* alpha, const T* x, index incx, const T* y,      \
              index incy, T* a, index lda) {                                                       \
    return detail::call(h, detail::fits(m, n, lda) && incx && incy, CUPORT_ROUTINE(name), m, n,    \
                        detail::factor{alpha}, x, incx, y, incy, a, lda);                          \
  }
CUPORT_OUTER_PRODUCT(ger)
CUPORT_OUTER_PRODUCT(geru)
CUPORT_OUTER_PRODUCT(gerc)
#undef CUPORT_OUTER_PRODUCT

#define CUPORT_UPDATES(full, packed)                                                               \
  template <class T>                                                                               \
  status full(handle h, fill part, index n, const real_t<T>* alpha, const T* x, index incx, T* a,  \
              index lda) {                                                                         \
    return detail::call(h, detail::fits(n, n, lda) && incx, CUPORT_ROUTINE(full), part, n,         \
                        detail::factor{alpha}, x, incx, a, lda);                                   \
  }                                                                                                \
  template <class T>                                                                               \
  status full##2(handle h, fill part, index n, const T* alpha, const T* x, index incx, const T* y, \
                 index incy, T* a, index lda) {                                                    \
    return detail::call(h, detail::fits(n, n, lda) && incx && incy, CUPORT_ROUTINE(full##2), part, \
                        n, detail::factor{alpha}, x, incx, y, incy, a, lda);                       \
  }                                                                                                \
  template <class T>                                                                               \
  status packed(handle h, fill part, index n, const real_t<T>* alpha, const T* x, index incx,      \
                T* a) {                                                                            \
    return detail::call(h, n >= 0 && incx, CUPORT_ROUTINE(packed), part, n, detail::factor{alpha}, \
                        x, incx, a);                                                               \
  }                                                                                                \
  template <class T>                                                                               \
  status packed##2(handle h, fill part, index n, const T* alpha, const T* x, index incx,           \
                   const T* y, index incy, T* a) {                                                 \
    return detail::call(h, n >= 0 && incx && incy, CUPORT_ROUTINE(packed##2), part, n,             \
                        detail::factor{alpha}, x, incx, y, incy, a);                               \
  }
CUPORT_UPDATES(syr, spr)
CUPORT_UPDATES(her, hpr)
#undef CUPORT_UPDATES

} // namespace portable

CUPORT_TYPED_ROW(gemv, "*gemv");
CUPORT_TYPED_ROW(gemv_strided, "*gemvStridedBatched");
CUPORT_TYPED_ROW(gbmv, "*gbmv");
CUPORT_TYPED_ROW(symv, "*symv");
CUPORT_TYPED_ROW(hemv, "*hemv");
CUPORT_TYPED_ROW(sbmv, "*sbmv");
CUPORT_TYPED_ROW(hbmv, "*hbmv");
CUPORT_TYPED_ROW(spmv, "*spmv");
CUPORT_TYPED_ROW(hpmv, "*hpmv");
CUPORT_TYPED_ROW(trmv, "*trmv");
CUPORT_TYPED_ROW(tbmv, "*tbmv");
CUPORT_TYPED_ROW(tpmv, "*tpmv");
CUPORT_TYPED_ROW(trsv, "*trsv");
CUPORT_TYPED_ROW(tbsv, "*tbsv");
CUPORT_TYPED_ROW(tpsv, "*tpsv");
CUPORT_TYPED_ROW(ger, "*ger");
CUPORT_TYPED_ROW(geru, "*geru");
CUPORT_TYPED_ROW(gerc, "*gerc");
CUPORT_TYPED_ROW(syr, "*syr");
CUPORT_TYPED_ROW(syr2, "*syr2");
CUPORT_TYPED_ROW(spr, "*spr");
CUPORT_TYPED_ROW(spr2, "*spr2");
CUPORT_TYPED_ROW(her, "*her");
CUPORT_TYPED_ROW(her2, "*her2");
CUPORT_TYPED_ROW(hpr, "*hpr");
CUPORT_TYPED_ROW(hpr2, "*hpr2");

} // namespace cuport::blas
