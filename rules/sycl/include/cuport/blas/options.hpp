// BLAS options as oneMath spells them.
#pragma once

#include <cuport/blas/handle.hpp>
#include <cuport/library/math_call.hpp>

namespace cuport::blas {

using cuport::detail::real_t;

namespace detail {

using namespace cuport::detail;
using cuport::detail::native;

template <class Result> Result option(int value, std::initializer_list<Result> meanings) {
  if (size_t(value) >= meanings.size())
    throw onemath::invalid_argument("cuport", "option", "out of range");
  return meanings.begin()[value];
}

inline onemath::transpose native(operation op) {
  using enum onemath::transpose;
  return option(op, {nontrans, trans, conjtrans});
}
inline onemath::uplo native(fill part) {
  return option(part, {onemath::uplo::lower, onemath::uplo::upper});
}
inline onemath::diag native(diagonal kind) {
  return option(kind, {onemath::diag::nonunit, onemath::diag::unit});
}
inline onemath::side native(side where) {
  return option(where, {onemath::side::left, onemath::side::right});
}
constexpr index native(index number) { return number; }

// Whether a column-major matrix has valid sizes.
constexpr bool fits(index rows, index columns, index ld) {
  return rows >= 0 && columns >= 0 && ld >= std::max<index>(rows, 1);
}

// The same, given the sizes that it has after `op`.
constexpr bool fits(operation op, index rows, index columns, index ld) {
  return op == operation::none ? fits(rows, columns, ld) : fits(columns, rows, ld);
}

} // namespace detail
} // namespace cuport::blas
