// Eigenvalues of symmetric and Hermitian matrices, and singular values.
#pragma once

#include <cuport/solver/call.hpp>

namespace cuport::solver {

namespace detail {

inline onemath::job job_of(eigen_mode mode) {
  return option(mode, {onemath::job::novec, onemath::job::vec});
}

inline onemath::jobsvd svd_job_of(int letter) {
  using enum onemath::jobsvd;
  return option(std::string_view("ASON").find(letter), {vectors, somevec, vectorsina, novec});
}

template <class T>
int eigenvalues(sycl::queue& queue, eigen_mode mode, fill part, index n, T* a, index lda,
                real_t<T>* w) {
  return with_workspace<T>(
      queue, syevd_size<T>(queue, job_of(mode), native(part), n, lda), [&](auto... work) {
        return detail::syevd<T>(queue, job_of(mode), native(part), n, native(a), lda, w, work...);
      });
}

template <class T>
int singular_values(sycl::queue& queue, int left, int right, index m, index n, T* a, index lda,
                    real_t<T>* s, T* u, index ldu, T* vt, index ldvt) {
  auto job_u = svd_job_of(left), job_vt = svd_job_of(right);
  index size =
      lapack::gesvd_scratchpad_size<native_t<T>>(queue, job_u, job_vt, m, n, lda, ldu, ldvt);
  return with_workspace<T>(queue, size, [&](auto... work) {
    return lapack::gesvd(queue, job_u, job_vt, m, n, native(a), lda, s, native(u), ldu, native(vt),
                         ldvt, work...);
  });
}

} // namespace detail

namespace portable {

template <class T>
status syevd(handle h, eigen_mode mode, fill part, index n, T* a, index lda, real_t<T>* w, void*,
             index, int* info) {
  return detail::solve(
      h, info, {{3, n >= 0}, {5, detail::fits(n, n, lda)}},
      [=](sycl::queue& queue) { return detail::eigenvalues(queue, mode, part, n, a, lda, w); });
}

template <class T>
status syevj(handle h, eigen_mode mode, fill part, index n, T* a, index lda, real_t<T>* w, void*,
             index, int* info, eigen_settings) {
  return portable::syevd(h, mode, part, n, a, lda, w, nullptr, 0, info);
}

template <class T>
status syevd_batched(handle h, eigen_mode mode, fill part, index n, T* a, index lda, real_t<T>* w,
                     void*, index, int* infos, eigen_settings, index batch) {
  using namespace detail;
  return solve(h, nullptr, {{3, n >= 0}, {5, fits(n, n, lda)}}, [=](sycl::queue& queue) {
    for (index i = 0; i < batch; ++i)
      send(queue, infos + i, eigenvalues(queue, mode, part, n, a + i * lda * n, lda, w + i * n));
    return 0;
  });
}

template <class T>
status sygvd(handle h, eigen_problem problem, eigen_mode mode, fill part, index n, T* a, index lda,
             T* b, index ldb, real_t<T>* w, void*, index, int* info) {
  using namespace detail;
  return solve(
      h, info, {{4, n >= 0}, {6, fits(n, n, lda)}, {8, fits(n, n, ldb)}}, [=](sycl::queue& queue) {
        index size = sygvd_size<T>(queue, index(problem), job_of(mode), native(part), n, lda, ldb);
        return with_workspace<T>(queue, size, [&](auto... work) {
          return detail::sygvd<T>(queue, index(problem), job_of(mode), native(part), n, native(a),
                                  lda, native(b), ldb, w, work...);
        });
      });
}

template <class T>
status gesvd(handle h, signed char left, signed char right, index m, index n, T* a, index lda,
             real_t<T>* s, T* u, index ldu, T* vt, index ldvt, void*, index, void*, int* info) {
  return detail::solve(
      h, info, {{3, m >= 0}, {4, n >= 0}, {6, detail::fits(m, n, lda)}}, [=](sycl::queue& queue) {
        return detail::singular_values(queue, left, right, m, n, a, lda, s, u, ldu, vt, ldvt);
      });
}

// Gives V, where `gesvd` gives its conjugate transpose.
template <class T>
status gesvd_untransposed(handle h, eigen_mode mode, int economy, index m, index n, T* a, index lda,
                          real_t<T>* s, T* u, index ldu, T* v, index ldv, void*, index, int* info,
                          svd_settings) {
  using namespace detail;
  return solve(h, info, {{3, m >= 0}, {4, n >= 0}, {6, fits(m, n, lda)}}, [=](sycl::queue& queue) {
    char job = mode == eigen_mode::values ? 'N' : economy ? 'S' : 'A';
    index kept = std::max<index>(economy ? std::min(m, n) : n, 1);
    scratch<T> transposed(queue, kept * n);
    int outcome = singular_values(queue, job, job, m, n, a, lda, s, u, ldu, transposed.get(), kept);
    if (job != 'N')
      queue.parallel_for(sycl::range<2>(kept, n), [=, vt = transposed.get()](sycl::id<2> at) {
        T& element = v[at[0] * ldv + at[1]] = vt[at[1] * kept + at[0]];
        if constexpr (is_complex<T>)
          element.y = -element.y;
      });
    return outcome;
  });
}

} // namespace portable

CUPORT_TYPED_ROW(syevd, "*syevd *heevd");
CUPORT_TYPED_ROW(syevj, "*syevj *heevj");
CUPORT_TYPED_ROW(syevd_batched, "*syevjBatched *heevjBatched");
CUPORT_TYPED_ROW(sygvd, "*sygvd *hegvd");
CUPORT_TYPED_ROW(gesvd, "*gesvd");
CUPORT_TYPED_ROW(gesvd_untransposed, "*gesvdj");

CUPORT_SOLVER_WORKSPACE(syevd, "*syevd_bufferSize *heevd_bufferSize", eigen_mode, fill, index,
                        const T*, index, const real_t<T>*, int*);
CUPORT_SOLVER_WORKSPACE(syevj, "*syevj_bufferSize *heevj_bufferSize", eigen_mode, fill, index,
                        const T*, index, const real_t<T>*, int*, eigen_settings);
CUPORT_SOLVER_WORKSPACE(syevd_batched, "*syevjBatched_bufferSize *heevjBatched_bufferSize",
                        eigen_mode, fill, index, const T*, index, const real_t<T>*, int*,
                        eigen_settings, index);
CUPORT_SOLVER_WORKSPACE(sygvd, "*sygvd_bufferSize *hegvd_bufferSize", eigen_problem, eigen_mode,
                        fill, index, const T*, index, const T*, index, const real_t<T>*, int*);
CUPORT_SOLVER_WORKSPACE(gesvd, "*gesvd_bufferSize", index, index, int*);
CUPORT_SOLVER_WORKSPACE(gesvd_untransposed, "*gesvdj_bufferSize", eigen_mode, int, index, index,
                        const T*, index, const real_t<T>*, const T*, index, const T*, index, int*,
                        svd_settings);

} // namespace cuport::solver
