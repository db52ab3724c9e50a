// Copies of sparse matrices on the host, for the portable routines whose steps depend on each
// other.
#pragma once

#include <cuport/library/math_call.hpp>
#include <cuport/sparse/convert.hpp>

#include <ranges>
#include <span>

namespace cuport::sparse::detail {

template <class T> void send_all(sycl::queue& queue, T* on_device, const std::vector<T>& values) {
  queue.copy(values.data(), on_device, values.size()).wait_and_throw();
}

inline std::vector<index> fetch_indices(sycl::queue& queue, indices from, index count) {
  std::vector<index> stored(count), result(count);
  size_t width = from.type == index_type::i64 ? 8 : 4;
  queue.memcpy(stored.data(), from.data, count * width).wait_and_throw();
  from.data = stored.data();
  for (index i = 0; i < count; ++i)
    result[i] = from[i];
  return result;
}

inline void send_indices(sycl::queue& queue, indices to, const std::vector<index>& values) {
  std::vector<index> stored(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    indices{stored.data(), to.type, to.base}.set(i, values[i]);
  size_t width = to.type == index_type::i64 ? 8 : 4;
  queue.memcpy(to.data, stored.data(), values.size() * width).wait_and_throw();
}

// The matrix that the older routines' arguments describe.
inline matrix_state csr_of(index rows, index columns, index entries, const properties_state* p,
                           const void* values, const int* offsets, const int* entry_columns) {
  if (!p || std::min({rows, columns, entries}) < 0)
    throw status::invalid_value;
  if (p->structure != structure::general)
    throw status::matrix_type_not_supported;
  return {format::csr,
          rows,
          columns,
          entries,
          writable(offsets),
          writable(entry_columns),
          writable(values),
          index_type::i32,
          index_type::i32,
          p->base,
          {}};
}

// Compressed rows, counted from zero. `values` is empty if the matrix has none yet.
template <class T> struct host_matrix {
  host_matrix() = default;
  host_matrix(sycl::queue& queue, const matrix_state& a)
      : starts(fetch_indices(queue, {a.outer, a.outer_type, a.base}, a.rows + 1)),
        columns(fetch_indices(queue, {a.inner, a.inner_type, a.base}, a.entries)),
        values(fetch(queue, static_cast<const T*>(a.values), a.values ? a.entries : 0)) {
    if (a.format != format::csr)
      throw status::not_supported;
  }

  // Writes the arrays that `a` has.
  void send(sycl::queue& queue, const matrix_state& a) const {
    send_indices(queue, {a.outer, a.outer_type, a.base}, starts);
    if (a.inner)
      send_indices(queue, {a.inner, a.inner_type, a.base}, columns);
    if (a.values)
      send_all(queue, static_cast<T*>(a.values), values);
  }

  auto row(index i) const { return std::views::iota(starts[i], starts[i + 1]); }
  T value(index at) const { return values.empty() ? T() : values[at]; }

  // Builds a matrix by rows. `terms(i, add)` calls `add(column, value)` for the terms of row i.
  static host_matrix summed(index rows, index width, auto terms) {
    host_matrix result;
    std::vector<T> sums(width);
    std::vector<index> last_row(width, -1);
    for (index i = 0; i < rows; ++i) {
      terms(i, [&](index j, T value) {
        if (std::exchange(last_row.at(j), i) != i)
          result.columns.push_back(j), sums[j] = T();
        sums[j] += value;
      });
      auto added = std::span(result.columns).subspan(result.starts.back());
      std::ranges::sort(added);
      for (index j : added)
        result.values.push_back(sums[j]);
      result.starts.push_back(result.columns.size());
    }
    return result;
  }

  std::vector<index> starts{0}, columns;
  std::vector<T> values;
};

template <class T> T conjugate(T x) {
  if constexpr (std::is_floating_point_v<T>)
    return x;
  else
    return std::conj(x);
}

// For a routine that gives the host a result, and so runs at once.
status at_once(handle h, bool valid, auto action) {
  if (!h || !valid)
    return h ? status::invalid_value : status::not_initialized;
  return guarded<status>([&] { action(ordered_queue(locate(h->stream))); });
}

// The result lies where the handle's pointer mode says.
template <class T> void give(handle h, sycl::queue& queue, T* result, T value) {
  h->scalars == pointer_mode::device ? cuport::detail::send(queue, result, value)
                                     : void(*result = value);
}

template <class T> scalar<T> factor(handle h, const void* pointer) {
  return {static_cast<const T*>(pointer), h->scalars == pointer_mode::device};
}

} // namespace cuport::sparse::detail
