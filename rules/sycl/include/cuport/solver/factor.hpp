// Cholesky, LU and QR factorisations of column-major matrices, and solutions from them.
#pragma once

#include <cuport/backend/onemath_blas.hpp>
#include <cuport/solver/call.hpp>

namespace cuport::solver {

namespace detail {

// The position, from 1, of the first zero on the diagonal, or 0.
template <class T> int first_zero(const T* a, index lda, index n) {
  for (index i = 0; i < n; ++i)
    if (a[i * (lda + 1)] == T())
      return i + 1;
  return 0;
}

// oneMath always pivots, so LU without pivoting is put together from its triangular solves and
// products, by halves.
template <class T>
void lu_unpivoted(sycl::queue& queue, index m, index n, T* a, index lda, index stride,
                  index batch) {
  using namespace onemath;
  using onemath::blas::column_major::gemm_batch, onemath::blas::column_major::trsm_batch;
  if (std::min(m, n) == 0)
    return;
  index half = std::max<index>(std::min(m, n) / 2, 1);
  T *right = a + half * lda, *below = a + half, *rest = right + half;
  if (half > 1)
    detail::lu_unpivoted(queue, half, half, a, lda, stride, batch);
  if (n > half)
    trsm_batch(backend::in_turn(queue), onemath::side::left, uplo::lower, transpose::nontrans,
               diag::unit, half, n - half, T(1), a, lda, stride, right, lda, stride, batch);
  if (m > half)
    trsm_batch(backend::in_turn(queue), onemath::side::right, uplo::upper, transpose::nontrans,
               diag::nonunit, m - half, half, T(1), a, lda, stride, below, lda, stride, batch);
  if (m > half && n > half) {
    gemm_batch(backend::in_turn(queue), transpose::nontrans, transpose::nontrans, m - half,
               n - half, half, T(-1), below, lda, stride, right, lda, stride, T(1), rest, lda,
               stride, batch);
    detail::lu_unpivoted(queue, m - half, n - half, rest, lda, stride, batch);
  }
}

// Pivots in 64 bits. Without any, each row stays where it is.
template <class Pivot>
void widen_pivots(sycl::queue& queue, const Pivot* pivots, index* wide, index n) {
  queue.parallel_for(n, [=](sycl::id<1> i) { wide[i] = pivots ? pivots[i] : i[0] + 1; });
}

template <class T> int cholesky(sycl::queue& queue, fill part, index n, T* a, index lda) {
  index size = lapack::potrf_scratchpad_size<native_t<T>>(queue, native(part), n, lda);
  return with_workspace<T>(queue, size, [&](auto... work) {
    return lapack::potrf(queue, native(part), n, native(a), lda, work...);
  });
}

template <class T>
int cholesky_solve(sycl::queue& queue, fill part, index n, index count, const T* a, index lda, T* b,
                   index ldb) {
  index size = lapack::potrs_scratchpad_size<native_t<T>>(queue, native(part), n, count, lda, ldb);
  return with_workspace<T>(queue, size, [&](auto... work) {
    return lapack::potrs(queue, native(part), n, count, writable(a), lda, native(b), ldb, work...);
  });
}

template <class T, class Pivot>
int lu_solve(sycl::queue& queue, operation op, index n, index count, const T* a, index lda,
             const Pivot* pivots, T* b, index ldb) {
  scratch<index> wide(queue, n);
  detail::widen_pivots(queue, pivots, wide.get(), n);
  index size = lapack::getrs_scratchpad_size<native_t<T>>(queue, native(op), n, count, lda, ldb);
  return with_workspace<T>(queue, size, [&](auto... work) {
    return lapack::getrs(queue, native(op), n, count, writable(a), lda, wide.get(), native(b), ldb,
                         work...);
  });
}

template <class T> int qr(sycl::queue& queue, index m, index n, T* a, index lda, T* tau) {
  index size = lapack::geqrf_scratchpad_size<native_t<T>>(queue, m, n, lda);
  return with_workspace<T>(queue, size, [&](auto... work) {
    return lapack::geqrf(queue, m, n, native(a), lda, native(tau), work...);
  });
}

template <class T>
int apply_q(sycl::queue& queue, side where, operation op, index m, index n, index k, const T* a,
            index lda, const T* tau, T* c, index ldc) {
  auto how = native(op && !is_complex<T> ? operation::transpose : op);
  index size = ormqr_size<T>(queue, native(where), how, m, n, k, lda, ldc);
  return with_workspace<T>(queue, size, [&](auto... work) {
    return detail::ormqr<T>(queue, native(where), how, m, n, k, writable(a), lda, writable(tau),
                            native(c), ldc, work...);
  });
}

} // namespace detail

namespace portable {

template <class T>
status potrf(handle h, fill part, index n, T* a, index lda, void*, index, int* info) {
  return detail::solve(
      h, info, {{2, n >= 0}, {4, detail::fits(n, n, lda)}},
      [=](sycl::queue& queue) { return detail::cholesky(queue, part, n, a, lda); });
}

template <class T>
status potrs(handle h, fill part, index n, index count, const T* a, index lda, T* b, index ldb,
             int* info) {
  return detail::solve(
      h, info,
      {{2, n >= 0}, {3, count >= 0}, {5, detail::fits(n, n, lda)}, {7, detail::fits(n, n, ldb)}},
      [=](sycl::queue& queue) {
        return detail::cholesky_solve(queue, part, n, count, a, lda, b, ldb);
      });
}

template <class T>
status potri(handle h, fill part, index n, T* a, index lda, void*, index, int* info) {
  using namespace detail;
  return solve(h, info, {{2, n >= 0}, {4, fits(n, n, lda)}}, [=](sycl::queue& queue) {
    index size = lapack::potri_scratchpad_size<native_t<T>>(queue, native(part), n, lda);
    return with_workspace<T>(queue, size, [&](auto... work) {
      return lapack::potri(queue, native(part), n, native(a), lda, work...);
    });
  });
}

template <class T>
status potrf_batched(handle h, fill part, index n, T* const* a, index lda, int* infos,
                     index batch) {
  using namespace detail;
  return solve(h, nullptr, {{2, n >= 0}, {4, fits(n, n, lda)}, {6, batch >= 0}},
               [=](sycl::queue& queue) {
                 int* info = infos;
                 for (T* matrix : fetch(queue, a, batch))
                   send(queue, info++, cholesky(queue, part, n, matrix, lda));
                 return 0;
               });
}

template <class T>
status potrs_batched(handle h, fill part, index n, index count, T* const* a, index lda, T* const* b,
                     index ldb, int* info, index batch) {
  using namespace detail;
  return solve(h, info,
               {{2, n >= 0}, {5, fits(n, n, lda)}, {7, fits(n, count, ldb)}, {9, batch >= 0}},
               [=](sycl::queue& queue) {
                 auto factors = fetch(queue, a, batch), sides = fetch(queue, b, batch);
                 for (index i = 0; i < batch; ++i)
                   cholesky_solve(queue, part, n, count, factors[i], lda, sides[i], ldb);
                 return 0;
               });
}

// With null pivots there is no pivoting.
template <class T, class Pivot = int>
status getrf(handle h, index m, index n, T* a, index lda, void*,
             std::type_identity_t<Pivot>* pivots, int* info) {
  using namespace detail;
  return solve(h, info, {{1, m >= 0}, {2, n >= 0}, {4, fits(m, n, lda)}}, [=](sycl::queue& queue) {
    index steps = std::min(m, n);
    if (!pivots) {
      lu_unpivoted(queue, m, n, native(a), lda, lda * n, 1);
      scratch<int> zero(queue, 1);
      queue.single_task([=, at = zero.get()] { *at = first_zero(native(a), lda, steps); });
      return fetch(queue, zero.get());
    }
    scratch<index> wide(queue, steps);
    index size = lapack::getrf_scratchpad_size<native_t<T>>(queue, m, n, lda);
    int outcome = with_workspace<T>(queue, size, [&](auto... work) {
      return lapack::getrf(queue, m, n, native(a), lda, wide.get(), work...);
    });
    copy_indices(queue, wide.get(), pivots, steps);
    return outcome;
  });
}

template <class T, class Pivot = int>
status getrs(handle h, operation op, index n, index count, const T* a, index lda,
             const std::type_identity_t<Pivot>* pivots, T* b, index ldb, int* info) {
  return detail::solve(
      h, info,
      {{2, n >= 0}, {3, count >= 0}, {5, detail::fits(n, n, lda)}, {8, detail::fits(n, n, ldb)}},
      [=](sycl::queue& queue) {
        return detail::lu_solve(queue, op, n, count, a, lda, pivots, b, ldb);
      });
}

template <class T>
status geqrf(handle h, index m, index n, T* a, index lda, T* tau, void*, index, int* info) {
  return detail::solve(h, info, {{1, m >= 0}, {2, n >= 0}, {4, detail::fits(m, n, lda)}},
                       [=](sycl::queue& queue) { return detail::qr(queue, m, n, a, lda, tau); });
}

template <class T>
status ormqr(handle h, side where, operation op, index m, index n, index k, const T* a, index lda,
             const T* tau, T* c, index ldc, void*, index, int* info) {
  return detail::solve(h, info,
                       {{3, m >= 0},
                        {4, n >= 0},
                        {5, k >= 0},
                        {7, detail::fits(where == side::left ? m : n, k, lda)},
                        {10, detail::fits(m, n, ldc)}},
                       [=](sycl::queue& queue) {
                         return detail::apply_q(queue, where, op, m, n, k, a, lda, tau, c, ldc);
                       });
}

template <class T>
status orgqr(handle h, index m, index n, index k, T* a, index lda, const T* tau, void*, index,
             int* info) {
  using namespace detail;
  return solve(
      h, info, {{1, m >= 0}, {2, n >= 0 && n <= m}, {3, k >= 0 && k <= n}, {5, fits(m, n, lda)}},
      [=](sycl::queue& queue) {
        return with_workspace<T>(queue, orgqr_size<T>(queue, m, n, k, lda), [&](auto... work) {
          return detail::orgqr<T>(queue, m, n, k, native(a), lda, writable(tau), work...);
        });
      });
}

} // namespace portable

CUPORT_TYPED_ROW(potrf, "*potrf");
CUPORT_TYPED_ROW(potrs, "*potrs");
CUPORT_TYPED_ROW(potri, "*potri");
CUPORT_TYPED_ROW(potrf_batched, "*potrfBatched");
CUPORT_TYPED_ROW(potrs_batched, "*potrsBatched");
CUPORT_TYPED_ROW(getrf, "*getrf");
CUPORT_TYPED_ROW(getrs, "*getrs");
CUPORT_TYPED_ROW(geqrf, "*geqrf");
CUPORT_TYPED_ROW(ormqr, "*ormqr *unmqr");
CUPORT_TYPED_ROW(orgqr, "*orgqr *ungqr");

CUPORT_SOLVER_WORKSPACE(potrf, "*potrf_bufferSize", fill, index, const T*, index, int*);
CUPORT_SOLVER_WORKSPACE(potri, "*potri_bufferSize", fill, index, const T*, index, int*);
CUPORT_SOLVER_WORKSPACE(getrf, "*getrf_bufferSize", index, index, const T*, index, int*);
CUPORT_SOLVER_WORKSPACE(geqrf, "*geqrf_bufferSize", index, index, const T*, index, int*);
CUPORT_SOLVER_WORKSPACE(ormqr, "*ormqr_bufferSize *unmqr_bufferSize", side, operation, index, index,
                        index, const T*, index, const T*, const T*, index, int*);
CUPORT_SOLVER_WORKSPACE(orgqr, "*orgqr_bufferSize *ungqr_bufferSize", index, index, index, const T*,
                        index, const T*, int*);

} // namespace cuport::solver
