// LU factors of matrices that share a pattern and an order of pivots, in the default stream.
#pragma once

#include <cuport/sparse_solver/factors.hpp>

#include <optional>

namespace cuport::refactor {

using solver::status;

// These tune cuSOLVER, or describe the first factors. Elsewhere those are found again.
CUPORT_ENUM(algorithm, way_0, way_1, way_2, way_3);
CUPORT_ENUM(format, csr);
CUPORT_ENUM(unit_diagonal, stored_lower, stored_upper, assumed_lower, assumed_upper);
CUPORT_ENUM(fast_mode, off, on);

namespace types {
struct context : vendor::session {
  double tiny = 0, boost = 0;
  sparse_solver::detail::matrix<double> ordered;
  std::optional<sparse_solver::detail::lu<double>> factors;
};
} // namespace types
using handle = types::context*;

namespace detail {

using namespace sparse_solver::detail;

struct family : sparse_solver::detail::family {
  static constexpr const char* nvidia_prefix = "cusolverRf";
};

// cuSOLVER's functions take no stream, so the device is idle before and after each.
template <vendor::stem Stem> status call(handle h, auto portable, auto... arguments) {
  if (!h || !h->native)
    return detail::on_host(h, portable);
  if (cuport::synchronize())
    return status::execution_failed;
  vendor::native();
  status result = vendor::entry<family, Stem>::now(arguments...);
  return vendor::nvidia_runtime.call("cuCtxSynchronize") ? status::execution_failed : result;
}

inline constexpr auto nothing = [](exchange) {};

inline auto take(handle h, int n, const int* offsets, const int* columns, const double* values,
                 const int* row_order, const int* column_order) {
  return [=](exchange io) {
    auto a = io.read(n, n, 0, offsets, columns, values);
    h->ordered = detail::permuted(a, io.read(row_order, n), io.read(column_order, n));
  };
}

inline void factor(handle h) {
  auto& diagonal = h->factors.emplace(h->ordered, 0, h->tiny, h->boost).diagonal;
  if (h->boost == 0 &&
      std::ranges::any_of(diagonal, [&](double it) { return fabs(it) <= h->tiny; }))
    throw status::zero_pivot;
}

} // namespace detail

inline status create(handle* h) { return vendor::create_handle<detail::family>(h); }
inline status destroy(handle h) { return vendor::destroy_handle<detail::family>(h); }

inline status set_algorithms(handle h, algorithm factors, algorithm solves) {
  return detail::call<"SetAlgs">(h, detail::nothing, h, factors, solves);
}
inline status set_format(handle h, format rows, unit_diagonal ones) {
  return detail::call<"SetMatrixFormat">(h, detail::nothing, h, rows, ones);
}
inline status set_fast_mode(handle h, fast_mode mode) {
  return detail::call<"SetResetValuesFastMode">(h, detail::nothing, h, mode);
}
inline status set_small_pivots(handle h, double tiny, double boost) {
  auto set = [&](detail::exchange) { h->tiny = tiny, h->boost = boost; };
  return detail::call<"SetNumericProperties">(h, set, h, tiny, boost);
}

// Takes a matrix, its two factors, and the orders of its rows and columns.
#define CUPORT_SET_UP(name, stem)                                                                  \
  inline status name(int n, int entries, int* offsets, int* columns, double* values,               \
                     int l_entries, int* l_offsets, int* l_columns, double* l_values,              \
                     int u_entries, int* u_offsets, int* u_columns, double* u_values, int* p,      \
                     int* q, handle h) {                                                           \
    auto set_up = [&](detail::exchange io) {                                                       \
      detail::take(h, n, offsets, columns, values, p, q)(io);                                      \
      h->factors.reset();                                                                          \
    };                                                                                             \
    return detail::call<stem>(h, set_up, n, entries, offsets, columns, values, l_entries,          \
                              l_offsets, l_columns, l_values, u_entries, u_offsets, u_columns,     \
                              u_values, p, q, h);                                                  \
  }
CUPORT_SET_UP(set_up, "SetupDevice")
CUPORT_SET_UP(set_up_on_host, "SetupHost")
#undef CUPORT_SET_UP

inline status set_values(int n, int entries, int* offsets, int* columns, double* values, int* p,
                         int* q, handle h) {
  return detail::call<"ResetValues">(h, detail::take(h, n, offsets, columns, values, p, q), n,
                                     entries, offsets, columns, values, p, q, h);
}

inline status analyse(handle h) { return detail::call<"Analyze">(h, detail::nothing, h); }

inline status factor(handle h) {
  return detail::call<"Refactor">(h, [&](detail::exchange) { detail::factor(h); }, h);
}

// `x` holds the right-hand sides at first.
inline status solve(handle h, int* p, int* q, int count, double* temporary, int temporary_ld,
                    double* x, int ldx) {
  auto solve = [&](detail::exchange io) {
    using detail::permuted;
    if (!h->factors)
      detail::factor(h);
    int n = h->ordered.size();
    detail::order rows = io.read(p, n), places = detail::inverse(io.read(q, n));
    for (double* b = x; b < x + size_t(count) * ldx; b += ldx)
      io.write(b, permuted(h->factors->solve(permuted(io.read(b, n), rows)), places));
  };
  return detail::call<"Solve">(h, solve, h, p, q, count, temporary, temporary_ld, x, ldx);
}

} // namespace cuport::refactor
