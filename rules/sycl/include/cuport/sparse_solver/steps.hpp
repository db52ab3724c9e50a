// Sparse factorisations in steps, whose factors serve many right-hand sides.
#pragma once

#include <cuport/sparse_solver/factors.hpp>

namespace cuport::sparse_solver {
namespace portable {

using detail::exchange, detail::native_t, detail::real_t;

inline status create_factors(factors* made) { return cuport::detail::create<status>(made); }
inline status destroy_factors(factors f) { return cuport::detail::destroy<status>(f); }

// Factorising needs neither an analysis nor a workspace.
inline status analyse(handle h, int, int, properties p, const int*, const int*, factors f) {
  return detail::on_host(h, [&](exchange io) { io.require(f), detail::base_of(p); });
}
inline status qr_analyse(handle h, int m, int n, int, properties p, const int*, const int*,
                         factors f) {
  return m < n ? status::invalid_value : portable::analyse(h, 0, 0, p, nullptr, nullptr, f);
}
template <class T>
status sizes(handle h, int, int, properties, const T*, const int*, const int*, factors,
             size_t* kept, size_t* workspace) {
  return detail::on_host(h, [&](exchange) { *kept = *workspace = 1; });
}
template <class T>
status qr_sizes(handle h, int, int, int, properties, const T*, const int*, const int*, factors,
                size_t* kept, size_t* workspace) {
  return detail::on_host(h, [&](exchange) { *kept = *workspace = 1; });
}
template <class T>
status qr_batch_sizes(handle h, int, int, int, properties, const T*, const int*, const int*, int,
                      factors, size_t* kept, size_t* workspace) {
  return detail::on_host(h, [&](exchange) { *kept = *workspace = 1; });
}

template <class T>
status cholesky_factor(handle h, int n, int, properties p, const T* values, const int* offsets,
                       const int* columns, factors f, void*) {
  return detail::on_host(h, [&](exchange io) {
    auto a = io.read(n, n, detail::base_of(p), offsets, columns, values);
    *f = detail::cholesky_of(detail::mirrored(a));
  });
}

template <class T>
status lu_factor(handle h, int n, int, properties p, const T* values, const int* offsets,
                 const int* columns, factors f, real_t<T> threshold, void*) {
  return detail::on_host(h, [&](exchange io) {
    *f = detail::lu_of(io.read(n, n, detail::base_of(p), offsets, columns, values), threshold);
  });
}

template <class T> status small_pivot(handle h, factors f, real_t<T> tolerance, int* position) {
  return detail::on_host(h, [&](exchange) { *position = f->first_small(tolerance); });
}

template <class T> status solve(handle h, int n, const T* b, T* x, factors f, void*) {
  return detail::on_host(h, [&](exchange io) {
    io.require(n == std::ssize(f->pivots));
    io.write(x, f->as<detail::lu<native_t<T>>>().solve(io.read(b, n)));
  });
}

inline status lu_entries(handle h, int* lower, int* upper, factors f) {
  return detail::on_host(h,
                         [&](exchange) { *lower = f->lower_entries, *upper = f->upper_entries; });
}

// The lower factor's diagonal of ones is left out.
template <class T>
status lu_extract(handle h, int* row_order, int* column_order, properties lower, T* lower_values,
                  int* lower_offsets, int* lower_columns, properties upper, T* upper_values,
                  int* upper_offsets, int* upper_columns, factors f, void*) {
  return detail::on_host(h, [&](exchange io) {
    auto& found = f->as<detail::lu<native_t<T>>>();
    auto u = found.upper;
    for (size_t i = 0; i < u.size(); ++i)
      u[i].push_back({found.pivots[i], found.diagonal[i]});
    detail::order rows = detail::natural_order(u.size());
    io.write(row_order, rows), io.write(column_order, found.pivots);
    io.write(found.lower, detail::base_of(lower), lower_offsets, lower_columns, lower_values);
    io.write(detail::permuted(u, rows, found.pivots), detail::base_of(upper), upper_offsets,
             upper_columns, upper_values);
  });
}

// The matrix to factorise is the given one with `shift` taken off its diagonal.
template <class T>
status qr_set_up(handle h, int m, int n, int, properties p, const T* values, const int* offsets,
                 const int* columns, T shift, factors f) {
  return detail::on_host(h, [&](exchange io) {
    auto a = io.read(m, n, detail::base_of(p), offsets, columns, values);
    for (int i = 0; i < std::min(m, n); ++i) {
      auto found = std::ranges::find(a[i], i, &detail::term<native_t<T>>::column);
      auto& diagonal = found == a[i].end() ? a[i].emplace_back() : *found;
      diagonal = {i, diagonal.value - *cuport::detail::native(&shift)};
    }
    *f = {std::move(a)};
  });
}

template <class T> status qr_solve(handle h, int m, int, T* b, T* x, factors f, void*) {
  return detail::on_host(
      h, [&](exchange io) { io.write(x, f->as<detail::qr<native_t<T>>>().solve(io.read(b, m))); });
}

// Solves too, if it is given `b` and `x`.
template <class T> status qr_factor(handle h, int m, int n, int, T* b, T* x, factors f, void*) {
  status result = detail::on_host(h, [&](exchange) {
    *f = detail::keep(detail::qr<native_t<T>>(f->as<detail::matrix<native_t<T>>>(), n));
  });
  return result || !b || !x ? result : portable::qr_solve(h, m, n, b, x, f, nullptr);
}

// The matrices share their pattern.
template <class T>
status qr_solve_batch(handle h, int m, int n, int entries, properties p, const T* values,
                      const int* offsets, const int* columns, const T* b, T* x, int batch, factors,
                      void*) {
  return detail::on_host(h, [&](exchange io) {
    for (std::int64_t i = 0; i < batch; ++i) {
      auto a = io.read(m, n, detail::base_of(p), offsets, columns, values + i * entries);
      io.write(x + i * n, detail::qr<native_t<T>>(a, n).solve(io.read(b + i * m, m)));
    }
  });
}

} // namespace portable

CUPORT_SOLVER_ROW(create_cholesky, "CreateCsrcholInfo", create_factors);
CUPORT_SOLVER_ROW(create_cholesky_on_host, "CreateCsrcholInfoHost", create_factors);
CUPORT_SOLVER_ROW(destroy_cholesky, "DestroyCsrcholInfo", destroy_factors);
CUPORT_SOLVER_ROW(destroy_cholesky_on_host, "DestroyCsrcholInfoHost", destroy_factors);
CUPORT_SOLVER_ROW(cholesky_analyse, "XcsrcholAnalysis", analyse);
CUPORT_SOLVER_ROW(cholesky_analyse_on_host, "XcsrcholAnalysisHost", analyse);
CUPORT_SOLVER_TYPED_ROW(cholesky_sizes, "*csrcholBufferInfo", sizes);
CUPORT_SOLVER_TYPED_ROW(cholesky_sizes_on_host, "*csrcholBufferInfoHost", sizes);
CUPORT_SOLVER_TYPED_ROW(cholesky_factor, "*csrcholFactor", cholesky_factor);
CUPORT_SOLVER_TYPED_ROW(cholesky_factor_on_host, "*csrcholFactorHost", cholesky_factor);
CUPORT_SOLVER_TYPED_ROW(cholesky_small_pivot, "*csrcholZeroPivot", small_pivot);
CUPORT_SOLVER_TYPED_ROW(cholesky_small_pivot_on_host, "*csrcholZeroPivotHost", small_pivot);
CUPORT_SOLVER_TYPED_ROW(cholesky_solve, "*csrcholSolve", solve);
CUPORT_SOLVER_TYPED_ROW(cholesky_solve_on_host, "*csrcholSolveHost", solve);

CUPORT_SOLVER_ROW(create_lu_on_host, "CreateCsrluInfoHost", create_factors);
CUPORT_SOLVER_ROW(destroy_lu_on_host, "DestroyCsrluInfoHost", destroy_factors);
CUPORT_SOLVER_ROW(lu_analyse_on_host, "XcsrluAnalysisHost", analyse);
CUPORT_SOLVER_TYPED_ROW(lu_sizes_on_host, "*csrluBufferInfoHost", sizes);
CUPORT_SOLVER_TYPED_ROW(lu_factor_on_host, "*csrluFactorHost", lu_factor);
CUPORT_SOLVER_TYPED_ROW(lu_small_pivot_on_host, "*csrluZeroPivotHost", small_pivot);
CUPORT_SOLVER_TYPED_ROW(lu_solve_on_host, "*csrluSolveHost", solve);
CUPORT_SOLVER_ROW(lu_entries_on_host, "XcsrluNnzHost", lu_entries);
CUPORT_SOLVER_TYPED_ROW(lu_extract_on_host, "*csrluExtractHost", lu_extract);

CUPORT_SOLVER_ROW(create_qr, "CreateCsrqrInfo", create_factors);
CUPORT_SOLVER_ROW(create_qr_on_host, "CreateCsrqrInfoHost", create_factors);
CUPORT_SOLVER_ROW(destroy_qr, "DestroyCsrqrInfo", destroy_factors);
CUPORT_SOLVER_ROW(destroy_qr_on_host, "DestroyCsrqrInfoHost", destroy_factors);
CUPORT_SOLVER_ROW(qr_analyse, "XcsrqrAnalysis", qr_analyse);
CUPORT_SOLVER_ROW(qr_analyse_on_host, "XcsrqrAnalysisHost", qr_analyse);
CUPORT_SOLVER_TYPED_ROW(qr_sizes, "*csrqrBufferInfo", qr_sizes);
CUPORT_SOLVER_TYPED_ROW(qr_sizes_on_host, "*csrqrBufferInfoHost", qr_sizes);
CUPORT_SOLVER_TYPED_ROW(qr_set_up, "*csrqrSetup", qr_set_up);
CUPORT_SOLVER_TYPED_ROW(qr_set_up_on_host, "*csrqrSetupHost", qr_set_up);
CUPORT_SOLVER_TYPED_ROW(qr_factor, "*csrqrFactor", qr_factor);
CUPORT_SOLVER_TYPED_ROW(qr_factor_on_host, "*csrqrFactorHost", qr_factor);
CUPORT_SOLVER_TYPED_ROW(qr_small_pivot, "*csrqrZeroPivot", small_pivot);
CUPORT_SOLVER_TYPED_ROW(qr_small_pivot_on_host, "*csrqrZeroPivotHost", small_pivot);
CUPORT_SOLVER_TYPED_ROW(qr_solve, "*csrqrSolve", qr_solve);
CUPORT_SOLVER_TYPED_ROW(qr_solve_on_host, "*csrqrSolveHost", qr_solve);
CUPORT_SOLVER_ROW(qr_batch_analyse, "XcsrqrAnalysisBatched", qr_analyse);
CUPORT_SOLVER_TYPED_ROW(qr_batch_sizes, "*csrqrBufferInfoBatched", qr_batch_sizes);
CUPORT_SOLVER_TYPED_ROW(qr_solve_batch, "*csrqrsvBatched", qr_solve_batch);

} // namespace cuport::sparse_solver
