// Moves entries between sparse and dense forms. No arithmetic is done, so no library is needed.
#pragma once

#include <cuport/sparse/handle.hpp>

#include <numeric>

namespace cuport::sparse {

namespace detail {

// An array of 32-bit or 64-bit indices, as counted from zero.
struct indices {
  void* data;
  index_type type;
  index base;

  index operator[](index i) const {
    return (type == index_type::i64 ? static_cast<index*>(data)[i] : static_cast<int*>(data)[i]) -
           base;
  }
  void set(index i, index value) const {
    if (type == index_type::i64)
      static_cast<index*>(data)[i] = value + base;
    else
      static_cast<int*>(data)[i] = value + base;
  }
  // How many of the first `count`, which are sorted, are less than `value`.
  index rank(index count, index value) const {
    index low = 0;
    while (low < count)
      if (index middle = (low + count) / 2; (*this)[middle] < value)
        low = middle + 1;
      else
        count = middle;
    return low;
  }
};

// An array of floating-point values of any size, as 16-bit words.
struct elements {
  elements(const void* values, data_type type)
      : data(static_cast<unsigned short*>(writable(values))) {
    using enum data_type;
    parts = type == complex_f32 || type == complex_f64 || type == complex_f16 ? 2 : 1;
    words = parts * (type == f64 || type == complex_f64   ? 4
                     : type == f32 || type == complex_f32 ? 2
                                                          : 1);
    if (words == 1 && type != f16 && type != bf16)
      throw status::not_supported;
  }
  void copy(index to, const elements& source, index from) const {
    for (int w = 0; w < words; ++w)
      data[to * words + w] = source.data[from * words + w];
  }
  void clear(index at) const {
    for (int w = 0; w < words; ++w)
      data[at * words + w] = 0;
  }
  bool is_zero(index at) const {
    for (int w = 0; w < words; ++w)
      if (data[at * words + w] & ((w + 1) % (words / parts) ? 0xffff : 0x7fff))
        return false;
    return true;
  }
  unsigned short* data;
  int words, parts;
};

constexpr index offset(const dense_matrix_state& a, index row, index column) {
  return a.order == order::row_major ? row * a.ld + column : row + column * a.ld;
}

// The transpose, in the same memory.
inline dense_matrix_state transposed(dense_matrix_state x) {
  std::swap(x.rows, x.columns);
  x.order = x.order == order::row_major ? order::column_major : order::row_major;
  return x;
}

// One matrix of a batch. A batch of one serves for every item.
template <class T, class State> State item_of(State all, int item) {
  item = std::exchange(all.batch, 1) > 1 ? item : 0;
  all.values = static_cast<T*>(all.values) + item * all.stride;
  if constexpr (std::is_same_v<State, matrix_state>) {
    index width = all.outer_type == index_type::i64 ? 8 : 4;
    all.outer = static_cast<char*>(all.outer) + item * all.outer_stride * width;
    all.inner = static_cast<char*>(all.inner) + item * all.stride * width;
  }
  return all;
}

template <class Body> void for_each(handle h, index count, Body body) {
  if (count > 0)
    cuport::queue(h->stream).parallel_for(count, [=](sycl::id<1> i) { body(index(i[0])); });
}

template <class Action> status rearrange(handle h, bool valid, Action action) {
  if (!h || !valid)
    return h ? status::invalid_value : status::not_initialized;
  try {
    action();
    return status::success;
  } catch (status thrown) {
    return thrown;
  } catch (const std::exception&) {
    return status::execution_failed;
  }
}

// Calls `visit(position along the line, offset)` for what is not zero in a row, or a CSC column.
template <class Visit>
void nonzeros(const dense_matrix_state& a, elements values, bool by_columns, index line,
              Visit visit) {
  for (index k = 0; k < (by_columns ? a.rows : a.columns); ++k)
    if (index at = by_columns ? offset(a, k, line) : offset(a, line, k); !values.is_zero(at))
      visit(k, at);
}

// Where each line's entries start, and their total.
template <int = 0> std::vector<index> line_starts(handle h, dense_matrix_state a, bool by_columns) {
  index lines = by_columns ? a.columns : a.rows;
  sycl::queue& queue = cuport::queue(h->stream);
  scratch<index> counts(queue, lines + 1);
  detail::for_each(h, lines + 1,
                   [=, values = elements(a.values, a.type), to = counts.get()](index i) {
                     to[i] = 0;
                     if (i > 0)
                       nonzeros(a, values, by_columns, i - 1, [&](index, index) { ++to[i]; });
                   });
  auto starts = detail::fetch(queue, counts.get(), lines + 1);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

} // namespace detail

namespace portable {

// These are templates so that only a program that uses them gets their kernels.

template <int = 0> status gather(handle h, const_dense_vector y, vector x) {
  using namespace detail;
  return rearrange(h, x && y && x->size == y->size && x->type == y->type, [&] {
    elements dense(y->values, y->type), packed(x->values, x->type);
    indices at{x->indices, x->indices_type, x->base};
    detail::for_each(h, x->entries, [=](index i) { packed.copy(i, dense, at[i]); });
  });
}

template <int = 0> status scatter(handle h, const_vector x, dense_vector y) {
  using namespace detail;
  return rearrange(h, x && y && x->size == y->size && x->type == y->type, [&] {
    elements dense(y->values, y->type), packed(x->values, x->type);
    indices at{x->indices, x->indices_type, x->base};
    detail::for_each(h, x->entries, [=](index i) { dense.copy(at[i], packed, i); });
  });
}

template <int = 0>
status expand_rows(handle h, const int* offsets, int entries, int rows, int* entry_rows,
                   index_base base) {
  detail::indices from{detail::writable(offsets), index_type::i32, base};
  return detail::rearrange(h, entries >= 0 && rows >= 0, [&] {
    detail::for_each(h, entries,
                     [=](index i) { entry_rows[i] = from.rank(rows, i + 1) - 1 + base; });
  });
}

template <int = 0>
status compress_rows(handle h, const int* entry_rows, int entries, int rows, int* offsets,
                     index_base base) {
  detail::indices from{detail::writable(entry_rows), index_type::i32, base};
  return detail::rearrange(h, entries >= 0 && rows >= 0, [&] {
    detail::for_each(h, rows + 1,
                     [=](index row) { offsets[row] = from.rank(entries, row) + base; });
  });
}

// The new order of the entries is worked out on the host.
template <int = 0>
status csr_to_csc(handle h, int rows, int columns, int entries, const void* values,
                  const int* row_offsets, const int* entry_columns, void* new_values,
                  int* column_offsets, int* entry_rows, data_type type, action what,
                  index_base base, algorithm, void*) {
  using namespace detail;
  return rearrange(h, std::min({rows, columns, entries}) >= 0, [&] {
    sycl::queue& queue = cuport::queue(h->stream);
    std::vector<int> column_of = fetch(queue, entry_columns, entries), next(columns + 1), places;
    for (int column : column_of)
      ++next.at(column - base + 1);
    next[0] = base;
    std::partial_sum(next.begin(), next.end(), next.begin());
    queue.copy(next.data(), column_offsets, columns + 1).wait_and_throw();
    for (int column : column_of)
      places.push_back(next[column - base]++ - base);
    scratch<int> moves(queue, entries);
    queue.copy(places.data(), moves.get(), entries);
    elements from(values, type), to(new_values, type);
    indices offsets{writable(row_offsets), index_type::i32, base};
    detail::for_each(h, entries, [=, place = moves.get()](index i) {
      entry_rows[place[i]] = offsets.rank(rows, i + 1) - 1 + base;
      if (what == action::values)
        to.copy(place[i], from, i);
    });
  });
}

template <int = 0> status to_dense(handle h, const_matrix from, dense_matrix to, algorithm, void*) {
  using namespace detail;
  return rearrange(h, from && to && from->rows == to->rows && from->columns == to->columns, [&] {
    matrix_state a = *from;
    dense_matrix_state b = *to;
    elements packed(a.values, a.type), dense(b.values, b.type);
    indices outer{a.outer, a.outer_type, a.base}, inner{a.inner, a.inner_type, a.base};
    detail::for_each(h, b.rows * b.columns,
                     [=](index i) { dense.clear(offset(b, i % b.rows, i / b.rows)); });
    detail::for_each(h, a.entries, [=](index i) {
      bool by_columns = a.format == format::csc;
      index line = a.format == format::coo ? outer[i]
                                           : outer.rank(by_columns ? a.columns : a.rows, i + 1) - 1;
      dense.copy(by_columns ? offset(b, inner[i], line) : offset(b, line, inner[i]), packed, i);
    });
  });
}

// Finds the number of entries, and the offsets of a compressed matrix.
template <int Id = 0>
status count_entries(handle h, const_dense_matrix from, matrix to, algorithm, void*) {
  using namespace detail;
  return rearrange(h, from && to && from->rows == to->rows && from->columns == to->columns, [&] {
    std::vector<index> starts = line_starts<Id>(h, *from, to->format == format::csc);
    to->entries = starts.back();
    if (to->format == format::coo || !to->outer)
      return;
    std::vector<index> stored(starts.size());
    for (size_t i = 0; i < starts.size(); ++i)
      indices{stored.data(), to->outer_type, to->base}.set(i, starts[i]);
    size_t width = to->outer_type == index_type::i64 ? 8 : 4;
    cuport::queue(h->stream)
        .memcpy(to->outer, stored.data(), starts.size() * width)
        .wait_and_throw();
  });
}

template <int Id = 0>
status from_dense(handle h, const_dense_matrix from, matrix to, algorithm, void*) {
  using namespace detail;
  return rearrange(h, from && to && from->rows == to->rows && from->columns == to->columns, [&] {
    dense_matrix_state a = *from;
    matrix_state b = *to;
    std::vector<index> starts = line_starts<Id>(h, a, b.format == format::csc);
    sycl::queue& queue = cuport::queue(h->stream);
    scratch<index> on_device(queue, starts.size());
    queue.copy(starts.data(), on_device.get(), starts.size());
    elements dense(a.values, a.type), packed(b.values, b.type);
    indices outer{b.outer, b.outer_type, b.base}, inner{b.inner, b.inner_type, b.base};
    index lines = starts.size() - 1;
    detail::for_each(h, lines + 1, [=, start = on_device.get()](index line) {
      index next = start[line];
      if (b.format != format::coo)
        outer.set(line, next);
      if (line < lines)
        nonzeros(a, dense, b.format == format::csc, line, [&](index k, index at) {
          if (b.format == format::coo)
            outer.set(next, line);
          inner.set(next, k);
          packed.copy(next++, dense, at);
        });
    });
  });
}

} // namespace portable

CUPORT_ROW(gather, "Gather");
CUPORT_ROW(scatter, "Scatter");
CUPORT_ROW(expand_rows, "Xcsr2coo");
CUPORT_ROW(compress_rows, "Xcoo2csr");
CUPORT_ROW(csr_to_csc, "Csr2cscEx2");
CUPORT_ROW(to_dense, "SparseToDense");
CUPORT_ROW(count_entries, "DenseToSparse_analysis");
CUPORT_ROW(from_dense, "DenseToSparse_convert");

CUPORT_SPARSE_WORKSPACE(csr_to_csc, "Csr2cscEx2_bufferSize", int, int, int, const void*, const int*,
                        const int*, void*, int*, int*, data_type, action, index_base, algorithm);
CUPORT_SPARSE_WORKSPACE(to_dense, "SparseToDense_bufferSize", const_matrix, dense_matrix,
                        algorithm);
CUPORT_SPARSE_WORKSPACE(from_dense, "DenseToSparse_bufferSize", const_dense_matrix, matrix,
                        algorithm);

} // namespace cuport::sparse
