// Incomplete LU and Cholesky factorisations without fill, and tridiagonal systems.
#pragma once

#include <cuport/sparse/host.hpp>

namespace cuport::sparse {

CUPORT_ENUM(solve_policy, without_levels, with_levels);

namespace types {
struct factorisation_state {
  // Shared with the work that a graph keeps. -1 stands for none.
  std::shared_ptr<std::atomic<int>> zero_pivot = std::make_shared<std::atomic<int>>(-1);
  double boost_below = -1;
  std::complex<double> boost;
};
struct lu_state : factorisation_state {};
struct cholesky_state : factorisation_state {};
} // namespace types

using lu_info = lu_state*;
using cholesky_info = cholesky_state*;

CUPORT_OBJECT_ROW(lu_info, "CreateCsrilu02Info", "DestroyCsrilu02Info")
CUPORT_OBJECT_ROW(cholesky_info, "CreateCsric02Info", "DestroyCsric02Info")

namespace detail {

// Calls `finish(a, row, place of each column in the row, diagonals)` for each row in turn, which
// says whether the row's pivot is sound. Stops at a row that has no diagonal.
template <class T, class Finish>
status factorise(handle h, int n, int entries, properties p, const T* values, const int* offsets,
                 const int* columns, factorisation_state* info, bool writes, Finish finish) {
  return detail::submit<status>(h, info != nullptr, [&] {
    return [=, given = csr_of(n, n, entries, p, values, offsets, columns),
            found = info->zero_pivot](sycl::queue& queue) {
      host_matrix<native_t<T>> a(queue, given);
      std::vector<index> place(n, -1), diagonals(n);
      int first = -1;
      for (index i = 0; i < n; ++i) {
        for (index at : a.row(i))
          place.at(a.columns[at]) = at;
        diagonals[i] = place[i];
        if ((place[i] < 0 || !finish(a, i, place, diagonals)) && first < 0)
          first = i + given.base;
        if (place[i] < 0)
          break;
        for (index at : a.row(i))
          place[a.columns[at]] = -1;
      }
      *found = first;
      if (writes)
        send_all(queue, static_cast<native_t<T>*>(given.values), a.values);
    };
  });
}

struct check_structure {
  status operator()(handle h, int n, int entries, properties p, auto values, const int* offsets,
                    const int* columns, factorisation_state* info, auto...) const {
    return factorise(h, n, entries, p, values, offsets, columns, info, false,
                     [](auto&...) { return true; });
  }
};

struct report_pivot {
  status operator()(handle h, factorisation_state* info, int* position) const {
    status result = at_once(h, info && position, [&](sycl::queue& queue) {
      queue.wait_and_throw();
      give(h, queue, position, info->zero_pivot->load());
    });
    return !result && *info->zero_pivot >= 0 ? status::zero_pivot : result;
  }
};

// Gaussian elimination with partial pivoting. `upper` has room for three diagonals.
template <class T>
void solve_tridiagonal(int n, const T* below, const T* middle, const T* above, T* x, T* upper) {
  auto size = [](T value) { return sycl::fabs(std::real(value)) + sycl::fabs(std::imag(value)); };
  std::array<T, 4> row{middle[0], n > 1 ? above[0] : T(), T(), x[0]};
  for (int i = 0; i < n; ++i) {
    std::array<T, 4> next{};
    if (i + 1 < n)
      next = {below[i + 1], middle[i + 1], i + 2 < n ? above[i + 1] : T(), x[i + 1]};
    if (size(next[0]) > size(row[0]))
      std::swap(row, next);
    upper[3 * i] = row[0], upper[3 * i + 1] = row[1], upper[3 * i + 2] = row[2], x[i] = row[3];
    T times = next[0] / row[0];
    row = {next[1] - times * row[1], next[2] - times * row[2], T(), next[3] - times * row[3]};
  }
  T after{}, after_that{};
  for (int i = n - 1; i >= 0; --i) {
    x[i] = (x[i] - upper[3 * i + 1] * after - upper[3 * i + 2] * after_that) / upper[3 * i];
    after_that = std::exchange(after, x[i]);
  }
}

template <class T>
status solve_tridiagonals(handle h, int n, const T* below, const T* middle, const T* above,
                          index matrix_stride, T* x, index stride, int count) {
  return detail::submit<status>(h, n > 1 && count >= 0 && stride >= n, [&] {
    return [=](sycl::queue& queue) {
      scratch<native_t<T>> upper(queue, index(3) * n * count);
      queue.parallel_for(count, [=, upper = upper.get()](sycl::id<1> i) {
        index at = i[0] * matrix_stride;
        detail::solve_tridiagonal(n, native(below) + at, native(middle) + at, native(above) + at,
                                  native(x) + i[0] * stride, upper + i[0] * 3 * n);
      });
    };
  });
}

} // namespace detail

namespace portable {

template <class T>
status incomplete_lu(handle h, int n, int entries, properties p, T* values, const int* offsets,
                     const int* columns, lu_info info, solve_policy, void*) {
  using Value = detail::native_t<T>;
  auto finish = [settings = info ? *info : lu_state()](auto& a, index i, auto& place,
                                                       auto& diagonals) {
    for (index at = a.starts[i]; at < place[i]; ++at) {
      index k = a.columns[at];
      Value times = a.values[at] /= a.values[diagonals[k]];
      for (index other = diagonals[k] + 1; other < a.starts[k + 1]; ++other)
        if (index here = place[a.columns[other]]; here >= 0)
          a.values[here] -= times * a.values[other];
    }
    Value& pivot = a.values[place[i]];
    if (std::abs(pivot) <= settings.boost_below) {
      if constexpr (detail::is_complex<T>)
        pivot = Value(settings.boost);
      else
        pivot = settings.boost.real();
    }
    return pivot != Value();
  };
  return detail::factorise(h, n, entries, p, values, offsets, columns, info, true, finish);
}

// Reads and writes the lower triangle alone.
template <class T>
status incomplete_cholesky(handle h, int n, int entries, properties p, T* values,
                           const int* offsets, const int* columns, cholesky_info info, solve_policy,
                           void*) {
  auto finish = [](auto& a, index i, auto& place, auto& diagonals) {
    for (index at = a.starts[i]; at <= place[i]; ++at) {
      index k = a.columns[at];
      for (index other = a.starts[k]; other < diagonals[k]; ++other)
        if (index here = place[a.columns[other]]; here >= 0)
          a.values[at] -= a.values[here] * detail::conjugate(a.values[other]);
      if (k < i)
        a.values[at] /= a.values[diagonals[k]];
    }
    auto square = std::real(a.values[place[i]]);
    a.values[place[i]] = std::sqrt(square);
    return square > 0;
  };
  return detail::factorise(h, n, entries, p, values, offsets, columns, info, true, finish);
}

template <class T>
status boost_pivots(handle h, lu_info info, int enabled, double* below, T* value) {
  return detail::at_once(h, info != nullptr, [&](sycl::queue& queue) {
    info->boost_below = enabled ? detail::factor<double>(h, below).get(queue) : -1;
    if (enabled)
      info->boost = detail::factor<T>(h, value).get(queue);
  });
}

template <class T>
status tridiagonal(handle h, int n, int count, const T* below, const T* middle, const T* above,
                   T* x, int ld, void*) {
  return detail::solve_tridiagonals(h, n, below, middle, above, 0, x, ld, count);
}

template <class T>
status tridiagonal_batch(handle h, int n, const T* below, const T* middle, const T* above, T* x,
                         int count, int stride, void*) {
  return detail::solve_tridiagonals(h, n, below, middle, above, stride, x, stride, count);
}

} // namespace portable

#define CUPORT_FACTORISATION(kind, stem)                                                           \
  CUPORT_TYPED_ROW(incomplete_##kind, "*" stem);                                                   \
  template <class T>                                                                               \
  CUPORT_ROW_AS(                                                                                   \
      incomplete_##kind##_workspace, "*" stem "_bufferSize", T, detail::least_workspace,           \
      status(handle, int, int, properties, T*, const int*, const int*, kind##_info, int*));        \
  template <class T>                                                                               \
  CUPORT_ROW_AS(prepare_incomplete_##kind, "*" stem "_analysis", T, detail::check_structure,       \
                status(handle, int, int, properties, const T*, const int*, const int*,             \
                       kind##_info, solve_policy, void*));                                         \
  CUPORT_ROW_AS(kind##_zero_pivot, "X" stem "_zeroPivot", float, detail::report_pivot,             \
                status(handle, kind##_info, int*))
CUPORT_FACTORISATION(lu, "csrilu02");
CUPORT_FACTORISATION(cholesky, "csric02");
#undef CUPORT_FACTORISATION
CUPORT_TYPED_ROW(boost_pivots, "*csrilu02_numericBoost");

CUPORT_TYPED_ROW(tridiagonal, "*gtsv2");
CUPORT_TYPED_ROW(tridiagonal_batch, "*gtsv2StridedBatch");
template <class T>
CUPORT_ROW_AS(tridiagonal_unpivoted, "*gtsv2_nopivot", T, rows::tridiagonal<T>,
              decltype(portable::tridiagonal<T>));
template <class T>
CUPORT_SPARSE_TYPED_WORKSPACE(tridiagonal, "*gtsv2_bufferSizeExt", int, int, const T*, const T*,
                              const T*, const T*, int);
template <class T>
CUPORT_SPARSE_TYPED_WORKSPACE(tridiagonal_unpivoted, "*gtsv2_nopivot_bufferSizeExt", int, int,
                              const T*, const T*, const T*, const T*, int);
template <class T>
CUPORT_SPARSE_TYPED_WORKSPACE(tridiagonal_batch, "*gtsv2StridedBatch_bufferSizeExt", int, const T*,
                              const T*, const T*, const T*, int, int);

} // namespace cuport::sparse
