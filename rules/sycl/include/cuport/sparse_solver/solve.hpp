// Sparse systems, each solved in one call. `singular` gets the first small pivot, or -1.
#pragma once

#include <cuport/sparse_solver/factors.hpp>

namespace cuport::sparse_solver {
namespace detail {

enum class method { cholesky, lu, qr };

template <method Method, class T>
status solve(handle h, int n, int, properties p, const T* values, const int* offsets,
             const int* columns, const T* b, real_t<T> tolerance, int reorders, T* x,
             int* singular) {
  using N = native_t<T>;
  return detail::on_host(h, [&](exchange io) {
    io.require(values && singular);
    matrix<N> a = io.read(n, n, base_of(p), offsets, columns, values);
    if (Method == method::cholesky)
      a = detail::mirrored(a);
    order by = reorders ? detail::narrow_order(a) : natural_order(n);
    a = detail::permuted(a, by, by);
    factors_state found = Method == method::cholesky ? detail::cholesky_of(a)
                          : Method == method::lu     ? detail::lu_of(a, 1)
                                                     : detail::keep(qr<N>(a, n));
    *singular = found.first_small(tolerance);
    auto& solver = found.as<std::conditional_t<Method == method::qr, qr<N>, lu<N>>>();
    io.write(x, detail::permuted(solver.solve(detail::permuted(io.read(b, n), by)), inverse(by)));
  });
}

} // namespace detail

namespace portable {
template <class T> constexpr auto by_cholesky = detail::solve<detail::method::cholesky, T>;
template <class T> constexpr auto by_lu = detail::solve<detail::method::lu, T>;
template <class T> constexpr auto by_qr = detail::solve<detail::method::qr, T>;
} // namespace portable

CUPORT_SOLVER_TYPED_ROW(solve_by_cholesky, "*csrlsvchol", by_cholesky);
CUPORT_SOLVER_TYPED_ROW(solve_by_cholesky_on_host, "*csrlsvcholHost", by_cholesky);
CUPORT_SOLVER_TYPED_ROW(solve_by_lu_on_host, "*csrlsvluHost", by_lu);
CUPORT_SOLVER_TYPED_ROW(solve_by_qr, "*csrlsvqr", by_qr);
CUPORT_SOLVER_TYPED_ROW(solve_by_qr_on_host, "*csrlsvqrHost", by_qr);

} // namespace cuport::sparse_solver
