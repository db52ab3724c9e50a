// LU and QR factors of sparse matrices, found row by row on the host.
#pragma once

#include <cuport/sparse_solver/matrix.hpp>

#include <climits>
#include <queue>
#include <utility>

namespace cuport::sparse_solver::detail {

// With its columns in the order `pivots`, the matrix is (1 + lower) * (diagonal + upper).
template <class T> struct lu {
  matrix<T> lower, upper; // `upper` keeps the matrix's own numbers for its columns.
  std::vector<T> diagonal;
  order pivots;

  // A row's own column is its pivot, unless that is less than `threshold` times the row's largest.
  // A pivot of at most `tiny` becomes `boost`, if that is not zero.
  lu(const matrix<T>& a, double threshold, double tiny = 0, double boost = 0) {
    int n = a.size(), unused = 0;
    std::vector<T> sums(n);
    order place(n, -1), last_row(n, -1);
    for (int i = 0; i < n; ++i) {
      std::priority_queue<int, order, std::greater<>> earlier;
      order later;
      auto add = [&](int j, T value) {
        if (std::exchange(last_row[j], i) != i)
          sums[j] = T(), place[j] < 0 ? later.push_back(j) : earlier.push(place[j]);
        sums[j] += value;
      };
      while (place[unused] >= 0)
        ++unused;
      int pivot = place[i] < 0 ? i : unused;
      add(pivot, T());
      for (auto [j, value] : a[i])
        add(j, value);

      for (row<T>& factors = lower.emplace_back(); !earlier.empty();) {
        int k = earlier.top();
        earlier.pop();
        T factor = diagonal[k] == T() ? T() : sums[pivots[k]] / diagonal[k];
        factors.push_back({k, factor});
        for (auto [j, value] : upper[k])
          add(j, -factor * value);
      }

      auto size = [&](int j) { return std::abs(sums[j]); };
      if (int best = std::ranges::max(later, {}, size); size(pivot) < threshold * size(best))
        pivot = best;
      place[pivot] = i;
      pivots.push_back(pivot);
      diagonal.push_back(boost != 0 && size(pivot) <= tiny ? T(boost) : sums[pivot]);
      for (row<T>& rest = upper.emplace_back(); int j : later)
        if (j != pivot)
          rest.push_back({j, sums[j]});
    }
  }

  std::vector<T> solve(std::vector<T> b) const {
    for (size_t i = 0; i < lower.size(); ++i)
      for (auto [k, factor] : lower[i])
        b[i] -= factor * b[k];
    std::vector<T> x(upper.size());
    for (size_t i = x.size(); i-- > 0;) {
      for (auto [j, value] : upper[i])
        b[i] -= value * x[j];
      x[pivots[i]] = b[i] / diagonal[i];
    }
    return x;
  }
};

// Givens's rotations fold each row into a triangle, so there may be more rows than columns.
template <class T> struct qr {
  struct rotation {
    int with, row;
    T cosine, sine;
    void operator()(T& kept, T& folded) const {
      T before = kept;
      kept = detail::conjugate(cosine) * before + detail::conjugate(sine) * folded;
      folded = cosine * folded - sine * before;
    }
  };
  matrix<T> triangle;
  std::vector<rotation> rotations;
  std::vector<T> diagonal;

  qr(const matrix<T>& a, int columns) : triangle(columns), diagonal(columns) {
    for (int i = 0; i < std::ssize(a); ++i) {
      row<T> rest = a[i];
      for (detail::sort(rest); !rest.empty();)
        fold(i, rest);
    }
  }

  // The x with the least |A x - b|.
  std::vector<T> solve(std::vector<T> b) const {
    std::vector<T> x(triangle.size());
    for (const rotation& rotate : rotations)
      rotate(x[rotate.with], b[rotate.row]);
    for (size_t i = x.size(); i-- > 0;) {
      for (auto [j, value] : triangle[i])
        x[i] -= value * x[j];
      x[i] /= diagonal[i];
    }
    return x;
  }

private:
  // Clears the first term of what is left of row i.
  void fold(int i, row<T>& rest) {
    auto [k, first] = rest.front();
    rest.erase(rest.begin());
    if (first == T())
      return;
    auto length = std::hypot(std::abs(diagonal[k]), std::abs(first));
    rotation rotate = {k, i, diagonal[k] / length, first / length};
    rotations.push_back(rotate);
    bool was_empty = std::exchange(diagonal[k], T(length)) == T();

    row<T> kept, folded;
    auto a = triangle[k].begin(), b = rest.begin();
    while (a != triangle[k].end() || b != rest.end()) {
      int j = std::min(a == triangle[k].end() ? INT_MAX : a->column,
                       b == rest.end() ? INT_MAX : b->column);
      T x = a != triangle[k].end() && a->column == j ? a++->value : T();
      T y = b != rest.end() && b->column == j ? b++->value : T();
      rotate(x, y);
      kept.push_back({j, x}), folded.push_back({j, y});
    }
    triangle[k] = std::move(kept);
    rest = was_empty ? row<T>() : std::move(folded);
  }
};

} // namespace cuport::sparse_solver::detail
