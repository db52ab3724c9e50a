// Puts a sparse matrix's entries in order, and counts those of a dense one.
#pragma once

#include <cuport/sparse/host.hpp>

namespace cuport::sparse {

CUPORT_ENUM(direction, rows, columns);

namespace detail {

// Moves the elements of each array as sorting the `lines` and, within those, `places` moves them.
inline void sort_entries(sycl::queue& queue, const std::vector<int>& lines, const int* places,
                         std::initializer_list<int*> arrays) {
  std::vector<int> within = fetch(queue, places, lines.size()), order(lines.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int at) { return std::pair(lines[at], within[at]); });
  for (int* array : arrays) {
    if (!array)
      continue;
    std::vector<int> before = fetch(queue, array, order.size()), after;
    for (int at : order)
      after.push_back(before[at]);
    send_all(queue, array, after);
  }
}

} // namespace detail

namespace portable {

template <int = 0> status identity(handle h, int n, int* permutation) {
  return detail::rearrange(h, n >= 0,
                           [&] { detail::for_each(h, n, [=](index i) { permutation[i] = i; }); });
}

template <int = 0>
status sort_by_row(handle h, int m, int n, int entries, int* rows, int* columns, int* permutation,
                   void*) {
  return detail::submit<status>(h, std::min({m, n, entries}) >= 0, [&] {
    return [=](sycl::queue& queue) {
      detail::sort_entries(queue, detail::fetch(queue, rows, entries), columns,
                           {rows, columns, permutation});
    };
  });
}

template <int = 0>
status sort_by_column(handle h, int m, int n, int entries, int* rows, int* columns,
                      int* permutation, void*) {
  return portable::sort_by_row(h, n, m, entries, columns, rows, permutation, nullptr);
}

template <int = 0>
status sort_csr(handle h, int m, int n, int entries, properties p, const int* offsets, int* columns,
                int* permutation, void*) {
  return detail::submit<status>(h, p && std::min({m, n, entries}) >= 0, [&] {
    return [=, base = p->base](sycl::queue& queue) {
      std::vector<int> ends = detail::fetch(queue, offsets + 1, m), rows;
      for (int i = 0; i < m; ++i)
        rows.resize(std::clamp<int>(ends[i] - base, rows.size(), entries), i);
      detail::sort_entries(queue, rows, columns, {columns, permutation});
    };
  });
}

template <int = 0>
status sort_csc(handle h, int m, int n, int entries, properties p, const int* offsets, int* rows,
                int* permutation, void*) {
  return portable::sort_csr(h, n, m, entries, p, offsets, rows, permutation, nullptr);
}

template <class T>
status count_nonzeros(handle h, direction along, int m, int n, properties, const T* a, int ld,
                      int* counts, int* total) {
  using namespace detail;
  return at_once(h, m >= 0 && n >= 0 && ld >= m && total, [&](sycl::queue& queue) {
    constexpr data_type type =
        is_complex<T> ? (sizeof(T) == 8 ? data_type::complex_f32 : data_type::complex_f64)
                      : (sizeof(T) == 4 ? data_type::f32 : data_type::f64);
    auto starts = line_starts<0 * sizeof(T)>(h, {m, n, ld, writable(a), type, order::column_major},
                                             along == direction::columns);
    std::vector<int> each(starts.size() - 1);
    std::transform(starts.begin() + 1, starts.end(), starts.begin(), each.begin(), std::minus());
    send_all(queue, counts, each);
    give(h, queue, total, int(starts.back()));
  });
}

} // namespace portable

CUPORT_ROW(identity, "CreateIdentityPermutation");
CUPORT_ROW(sort_by_row, "XcoosortByRow");
CUPORT_ROW(sort_by_column, "XcoosortByColumn");
CUPORT_ROW(sort_csr, "Xcsrsort");
CUPORT_ROW(sort_csc, "Xcscsort");
CUPORT_TYPED_ROW(count_nonzeros, "*nnz");

CUPORT_SPARSE_WORKSPACE(sort_coo, "Xcoosort_bufferSizeExt", int, int, int, const int*, const int*);
CUPORT_SPARSE_WORKSPACE(sort_csr, "Xcsrsort_bufferSizeExt", int, int, int, const int*, const int*);
CUPORT_SPARSE_WORKSPACE(sort_csc, "Xcscsort_bufferSizeExt", int, int, int, const int*, const int*);

} // namespace cuport::sparse
