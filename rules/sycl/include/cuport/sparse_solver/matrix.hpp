// Sparse matrices as lists of rows on the host, and orders of their rows that keep the band narrow.
#pragma once

#include <algorithm>
#include <complex>
#include <numeric>
#include <vector>

namespace cuport::sparse_solver::detail {

template <class T> struct term {
  int column;
  T value;
};
template <class T> using row = std::vector<term<T>>;
template <class T> using matrix = std::vector<row<T>>;

// The number that each position takes its element from.
using order = std::vector<int>;

inline order natural_order(int n) {
  order all(n);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

inline order inverse(const order& given) {
  order result(given.size());
  for (size_t i = 0; i < given.size(); ++i)
    result.at(given[i]) = i;
  return result;
}

template <class T> T conjugate(T x) {
  if constexpr (std::is_floating_point_v<T>)
    return x;
  else
    return std::conj(x);
}

template <class T> void sort(row<T>& terms) { std::ranges::sort(terms, {}, &term<T>::column); }

template <class T> std::vector<T> permuted(const std::vector<T>& values, const order& by) {
  std::vector<T> result;
  for (int from : by)
    result.push_back(values.at(from));
  return result;
}

template <class T> matrix<T> permuted(const matrix<T>& a, const order& rows, const order& columns) {
  matrix<T> result = detail::permuted(a, rows);
  order place = inverse(columns);
  for (row<T>& terms : result) {
    for (term<T>& it : terms)
      it.column = place.at(it.column);
    detail::sort(terms);
  }
  return result;
}

// The Hermitian matrix that has this one's lower triangle.
template <class T> matrix<T> mirrored(const matrix<T>& a) {
  matrix<T> result(a.size());
  for (int i = 0; i < std::ssize(a); ++i)
    for (auto [j, value] : a[i]) {
      if (j <= i)
        result[i].push_back({j, value});
      if (j < i)
        result[j].push_back({i, detail::conjugate(value)});
    }
  return result;
}

// The reverse of Cuthill and McKee's order, for the pattern of a square matrix and its transpose.
template <class T> order narrow_order(const matrix<T>& a) {
  std::vector<order> neighbours(a.size());
  for (int i = 0; i < std::ssize(a); ++i)
    for (const term<T>& it : a[i])
      neighbours[i].push_back(it.column), neighbours.at(it.column).push_back(i);
  auto by_degree = [&](order& some) -> order& {
    std::ranges::stable_sort(some, {}, [&](int i) { return neighbours[i].size(); });
    return some;
  };
  order result, starts = natural_order(a.size());
  std::vector<bool> is_taken(a.size());
  auto take = [&](int i) {
    if (!is_taken[i])
      is_taken[i] = true, result.push_back(i);
  };
  size_t next = 0;
  for (int start : by_degree(starts))
    for (take(start); next < result.size(); ++next)
      std::ranges::for_each(by_degree(neighbours[result[next]]), take);
  std::ranges::reverse(result);
  return result;
}

} // namespace cuport::sparse_solver::detail
