// What a sparse factorisation leaves for later calls.
#pragma once

#include <cuport/sparse_solver/eliminate.hpp>
#include <cuport/sparse_solver/handle.hpp>

#include <any>

namespace cuport::sparse_solver {

namespace types {
// Where cuSOLVER serves, a pointer to this is to its own object.
struct factors_state {
  std::any held; // a matrix that is set up, or its factors
  std::vector<double> pivots = {};
  int lower_entries = 0, upper_entries = 0;

  template <class Held> const Held& as() const {
    auto* found = std::any_cast<Held>(&held);
    detail::exchange::require(found);
    return *found;
  }

  // The first pivot that is not above `tolerance`, or -1.
  int first_small(double tolerance) const {
    auto found = std::ranges::find_if(pivots, [&](double it) { return !(it > tolerance); });
    return found == pivots.end() ? -1 : found - pivots.begin();
  }
};
} // namespace types
using types::factors_state;
using factors = factors_state*;

namespace detail {

template <class Factors> factors_state keep(Factors found) {
  std::vector<double> sizes;
  for (auto pivot : found.diagonal)
    sizes.push_back(std::abs(pivot));
  return {std::move(found), sizes};
}

// Of a Hermitian matrix. A pivot that is not positive has no root, and so counts as small.
template <class T> factors_state cholesky_of(const matrix<T>& a) {
  lu<T> found(a, 0);
  std::vector<double> roots;
  for (T pivot : found.diagonal)
    roots.push_back(std::real(pivot) > 0 ? std::sqrt(std::real(pivot)) : -1);
  return {std::move(found), roots};
}

template <class T> factors_state lu_of(const matrix<T>& a, double threshold) {
  factors_state kept = detail::keep(lu<T>(a, threshold));
  for (size_t i = 0; i < a.size(); ++i) {
    kept.lower_entries += kept.as<lu<T>>().lower[i].size();
    kept.upper_entries += kept.as<lu<T>>().upper[i].size() + 1;
  }
  return kept;
}

} // namespace detail
} // namespace cuport::sparse_solver
