// Batches of factorisations and solutions, which cuBLAS has and oneMath keeps with LAPACK.
#pragma once

#include <cuport/blas/call.hpp>
#include <cuport/solver/factor.hpp>

namespace cuport::blas {

namespace detail {

namespace dense = solver::detail;

template <class T>
void report_zeros(sycl::queue& queue, T* const* a, index lda, index n, int* infos, index batch) {
  if (infos)
    queue.parallel_for(batch,
                       [=](sycl::id<1> i) { infos[i] = dense::first_zero(native(a[i]), lda, n); });
}

// For routines that report a bad argument on the host, by its position.
template <class Action>
status call_checked(handle h, int* info, std::initializer_list<dense::check> checks,
                    Action action) {
  auto bad = std::find_if(checks.begin(), checks.end(), [](dense::check c) { return !c.holds; });
  if (info)
    *info = bad == checks.end() ? 0 : -bad->position;
  return detail::call(h, info && !*info, action);
}

} // namespace detail

namespace portable {

// With null pivots there is no pivoting.
template <class T>
status getrf_batched(handle h, index n, T* const* a, index lda, int* pivots, int* infos,
                     index batch) {
  using namespace detail;
  return call(h, fits(n, n, lda) && batch >= 0, [=](sycl::queue& queue) {
    if (n == 0 || batch == 0)
      return;
    // The spare column keeps every corner that `lu_unpivoted` passes on within one stride.
    index stride = n * (n + 1);
    scratch<T> memory(queue, stride * batch);
    auto repack = [&, packed = memory.get()](bool back) {
      queue.parallel_for(sycl::range<3>(batch, n, n), [=](sycl::id<3> at) {
        T &mine = packed[at[0] * stride + at[1] * n + at[2]],
          &theirs = a[at[0]][at[1] * lda + at[2]];
        back ? theirs = mine : mine = theirs;
      });
    };
    repack(false);
    if (pivots) {
      scratch<index> wide(queue, n * batch);
      index size =
          dense::lapack::getrf_batch_scratchpad_size<native_t<T>>(queue, n, n, n, stride, n, batch);
      try {
        dense::with_workspace<T>(queue, size, [&](auto... work) {
          return dense::lapack::getrf_batch(queue, n, n, native(memory.get()), n, stride,
                                            wide.get(), n, batch, work...);
        });
      } catch (const onemath::batch_error&) {
        // Singular matrices are still factored, and are reported below.
      }
      dense::copy_indices(queue, wide.get(), pivots, n * batch);
    } else {
      dense::lu_unpivoted(queue, n, n, native(memory.get()), n, stride, batch);
    }
    repack(true);
    report_zeros(queue, a, lda, n, infos, batch);
  });
}

template <class T>
status getrs_batched(handle h, operation op, index n, index count, const T* const* a, index lda,
                     const int* pivots, T* const* b, index ldb, int* info, index batch) {
  using namespace detail;
  return call_checked(h, info,
                      {{2, n >= 0}, {3, count >= 0}, {5, fits(n, n, lda)}, {8, fits(n, n, ldb)}},
                      [=](sycl::queue& queue) {
                        auto factors = fetch(queue, a, batch);
                        auto sides = fetch(queue, b, batch);
                        for (index i = 0; i < batch; ++i)
                          dense::lu_solve(queue, op, n, count, factors[i], lda,
                                          pivots ? pivots + i * n : nullptr, sides[i], ldb);
                      });
}

template <class T>
status getri_batched(handle h, index n, const T* const* a, index lda, const int* pivots,
                     T* const* inverse, index ldc, int* infos, index batch) {
  using namespace detail;
  status prepared = call(h, fits(n, n, std::min(lda, ldc)) && batch >= 0, [=](sycl::queue& queue) {
    queue.parallel_for(sycl::range<3>(batch, n, n), [=](sycl::id<3> at) {
      native(inverse[at[0]])[at[1] * ldc + at[2]] = real_t<T>(at[1] == at[2]);
    });
    report_zeros(queue, const_cast<T* const*>(a), lda, n, infos, batch);
  });
  int info;
  return prepared ? prepared
                  : portable::getrs_batched(h, operation::none, n, n, a, lda, pivots, inverse, ldc,
                                            &info, batch);
}

template <class T>
status geqrf_batched(handle h, index m, index n, T* const* a, index lda, T* const* tau, int* info,
                     index batch) {
  using namespace detail;
  return call_checked(h, info, {{1, m >= 0}, {2, n >= 0}, {4, fits(m, n, lda)}},
                      [=](sycl::queue& queue) {
                        auto matrices = fetch(queue, a, batch), factors = fetch(queue, tau, batch);
                        for (index i = 0; i < batch; ++i)
                          dense::qr(queue, m, n, matrices[i], lda, factors[i]);
                      });
}

// Least squares by QR, for systems with at least as many equations as unknowns.
template <class T>
status gels_batched(handle h, operation op, index m, index n, index count, T* const* a, index lda,
                    T* const* c, index ldc, int* info, int* infos, index batch) {
  using namespace detail;
  if (op != operation::none || m < n)
    return status::not_supported;
  return call_checked(
      h, info,
      {{2, m >= 0}, {3, n >= 0}, {4, count >= 0}, {6, fits(m, n, lda)}, {8, fits(m, count, ldc)}},
      [=](sycl::queue& queue) {
        auto matrices = fetch(queue, a, batch), sides = fetch(queue, c, batch);
        scratch<T> tau(queue, n);
        for (index i = 0; i < batch; ++i) {
          dense::qr(queue, m, n, matrices[i], lda, tau.get());
          dense::apply_q(queue, side::left, operation::conjugate_transpose, m, count, n,
                         matrices[i], lda, tau.get(), sides[i], ldc);
          routines::trsm(backend::in_turn(queue), onemath::side::left, onemath::uplo::upper,
                         onemath::transpose::nontrans, onemath::diag::nonunit, n, count,
                         native_t<T>(1), native(matrices[i]), lda, native(sides[i]), ldc);
        }
        report_zeros(queue, a, lda, n, infos, batch);
      });
}

} // namespace portable

CUPORT_TYPED_ROW(getrf_batched, "*getrfBatched");
CUPORT_TYPED_ROW(getrs_batched, "*getrsBatched");
CUPORT_TYPED_ROW(getri_batched, "*getriBatched");
CUPORT_TYPED_ROW(geqrf_batched, "*geqrfBatched");
CUPORT_TYPED_ROW(gels_batched, "*gelsBatched");

} // namespace cuport::blas
