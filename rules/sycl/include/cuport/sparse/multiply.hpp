// Products and triangular solves with a sparse matrix. All operands have one element type.
#pragma once

#include <cuport/backend/onemath_sparse.hpp>
#include <cuport/library/solve_workspace.hpp>
#include <cuport/sparse/host.hpp>

namespace cuport::sparse {

namespace detail {

// Calls `use(operand, op)`, with the operation that oneMath must apply to get `op` of `a`.
template <class T, class Use>
void with_operand(sycl::queue& queue, matrix_state a, operation op, bool compressed, Use use) {
  using onemath::transpose;
  if (op == operation::conjugate_transpose && !is_complex<T>)
    op = operation::transpose;
  if (a.format == format::csc) {
    if (op == operation::conjugate_transpose)
      throw status::not_supported;
    std::swap(a.rows, a.columns);
    op = operation(!op);
  }
  if (a.outer_type != a.inner_type || a.outer_type == index_type::u16)
    throw status::not_supported;
  // oneMKL multiplies a COO matrix by vectors only. Its entries are sorted by row.
  std::optional<scratch<index>> offsets;
  if (a.format == format::coo && compressed) {
    indices from{a.outer, a.outer_type, a.base}, to = from;
    a.outer = to.data = offsets.emplace(queue, a.rows + 1).get();
    a.format = format::csr;
    queue.parallel_for(a.rows + 1, [=, entries = a.entries](sycl::id<1> row) {
      to.set(row, from.rank(entries, row));
    });
  }
  auto with_indices = [&]<class Index>(Index) {
    backend::sparse_operand operand(queue, a.format == format::coo, a.rows, a.columns, a.entries,
                                    a.base ? onemath::index_base::one : onemath::index_base::zero,
                                    static_cast<Index*>(a.outer), static_cast<Index*>(a.inner),
                                    static_cast<native_t<T>*>(a.values));
    use(operand, op == operation::none        ? transpose::nontrans
                 : op == operation::transpose ? transpose::trans
                                              : transpose::conjtrans);
  };
  a.outer_type == index_type::i64 ? with_indices(index()) : with_indices(int());
}

template <class T> backend::dense_operand<native_t<T>> dense(const dense_matrix_state& x) {
  return {x.rows, x.columns, x.ld, static_cast<native_t<T>*>(x.values)};
}

inline dense_matrix_state as_column(const dense_vector_state& x) {
  return {x.size, 1, x.size, x.values, x.type, order::column_major};
}

inline dense_matrix_state packed_like(dense_matrix_state x, void* values, order layout) {
  return {x.rows, x.columns, layout == order::row_major ? x.columns : x.rows,
          values, x.type,    layout};
}

template <class T>
void copy_dense(sycl::queue& queue, dense_matrix_state from, dense_matrix_state to,
                bool conjugate = false) {
  queue.parallel_for(sycl::range<2>(to.columns, to.rows), [=](sycl::id<2> at) {
    T value = static_cast<T*>(from.values)[offset(from, at[1], at[0])];
    if constexpr (is_complex<T>)
      value.y = conjugate ? -value.y : value.y;
    static_cast<T*>(to.values)[offset(to, at[1], at[0])] = value;
  });
}

inline bool conforms(operation op, const matrix_state& a, const dense_matrix_state& in,
                     const dense_matrix_state& out) {
  return in.columns == out.columns &&
         (op == operation::none ? a.rows == out.rows && a.columns == in.rows
                                : a.columns == out.rows && a.rows == in.rows);
}

// `work(T*)` returns what the stream is to do.
template <class Work>
status submit_typed(handle h, operation op, const matrix_state& a, const dense_matrix_state& in,
                    const dense_matrix_state& out, data_type precision, Work work) {
  if (a.type != precision || in.type != precision || out.type != precision)
    return status::not_supported;
  return with_type<status>(precision, [&](auto* type) {
    return detail::submit<status>(h, conforms(op, a, in, out), [&] { return work(type); });
  });
}

template <int = 0>
status solve(handle h, operation op, const void* alpha, matrix_state a, dense_matrix_state b,
             bool conjugate, dense_matrix_state c, data_type precision) {
  return submit_typed(h, op, a, b, c, precision, [&]<class T>(T*) {
    return [=, times = factor<T>(h, alpha)](sycl::queue& queue) {
      index size = b.rows * b.columns;
      scratch<T> memory(queue, 2 * size);
      auto in = packed_like(b, memory.get(), order::column_major);
      auto out = packed_like(c, memory.get() + size, order::column_major);
      copy_dense<T>(queue, b, in, conjugate);
      auto part = (a.fill == fill::lower) != (a.format == format::csc) ? onemath::uplo::lower
                                                                       : onemath::uplo::upper;
      auto unit = a.diagonal == diagonal::unit ? onemath::diag::unit : onemath::diag::nonunit;
      with_operand<T>(queue, a, op, true, [&](backend::sparse_operand& operand, auto how) {
        auto x = dense<T>(in), y = dense<T>(out);
        for (index j = 0; j < b.columns; ++j, x.values += x.ld, y.values += y.ld)
          operand.solve(part, how, unit, times.get(queue), x, y);
      });
      copy_dense<T>(queue, out, c);
    };
  });
}

} // namespace detail

namespace portable {

// These are templates so that only a program that uses them compiles them for every type.

template <int = 0>
status spmv(handle h, operation op, const void* alpha, const_matrix matrix, const_dense_vector x,
            const void* beta, dense_vector y, data_type precision, algorithm, void*) {
  using namespace detail;
  if (!matrix || !x || !y)
    return status::invalid_value;
  dense_matrix_state in = as_column(*x), out = as_column(*y);
  return submit_typed(h, op, *matrix, in, out, precision, [&]<class T>(T*) {
    return [=, a = *matrix, times = factor<T>(h, alpha),
            keep = factor<T>(h, beta)](sycl::queue& queue) {
      with_operand<T>(queue, a, op, false, [&](backend::sparse_operand& operand, auto how) {
        operand.multiply(how, times.get(queue), dense<T>(in), keep.get(queue), dense<T>(out));
      });
    };
  });
}

template <int Id = 0>
status spmm(handle h, operation op, operation op_b, const void* alpha, const_matrix matrix,
            const_dense_matrix b, const void* beta, dense_matrix c, data_type precision, algorithm,
            void*) {
  using namespace detail;
  if (!matrix || !b || !c)
    return status::invalid_value;
  if (c->batch > 1) {
    return with_type<status>(precision, [&]<class T>(T*) {
      status result = status::success;
      for (int item = 0; item < c->batch && !result; ++item) {
        auto [one_a, one_b, one_c] =
            std::tuple(item_of<T>(*matrix, item), item_of<T>(*b, item), item_of<T>(*c, item));
        result = portable::spmm<Id>(h, op, op_b, alpha, &one_a, &one_b, beta, &one_c, precision, {},
                                    nullptr);
      }
      return result;
    });
  }
  dense_matrix_state given = op_b ? transposed(*b) : *b, out = *c;
  return submit_typed(h, op, *matrix, given, out, precision, [&]<class T>(T*) {
    return [=, a = *matrix, times = factor<T>(h, alpha),
            keep = factor<T>(h, beta)](sycl::queue& queue) {
      // oneMath wants both dense matrices in one order.
      dense_matrix_state in = given;
      std::optional<scratch<T>> copy;
      if (bool conjugate = op_b == operation::conjugate_transpose;
          conjugate || in.order != out.order) {
        in = packed_like(given, copy.emplace(queue, in.rows * in.columns).get(), out.order);
        copy_dense<T>(queue, given, in, conjugate);
      }
      auto layout =
          out.order == order::row_major ? onemath::layout::row_major : onemath::layout::col_major;
      with_operand<T>(queue, a, op, true, [&](backend::sparse_operand& operand, auto how) {
        operand.multiply(layout, how, times.get(queue), dense<T>(in), keep.get(queue),
                         dense<T>(out));
      });
    };
  });
}

template <int Id = 0>
status spsv(handle h, operation op, const void* alpha, const_matrix a, const_dense_vector x,
            dense_vector y, data_type precision, algorithm, analysis) {
  if (!a || !x || !y)
    return status::invalid_value;
  return detail::solve<Id>(h, op, alpha, *a, detail::as_column(*x), false, detail::as_column(*y),
                           precision);
}

template <int Id = 0>
status spsm(handle h, operation op, operation op_b, const void* alpha, const_matrix a,
            const_dense_matrix b, dense_matrix c, data_type precision, algorithm, matrix_analysis) {
  if (!a || !b || !c)
    return status::invalid_value;
  return detail::solve<Id>(h, op, alpha, *a, op_b ? detail::transposed(*b) : *b,
                           op_b == operation::conjugate_transpose, *c, precision);
}

// y = alpha x + beta y, as the product of the matrix that has x for its one column, and 1.
template <int Id = 0>
status axpby(handle h, const void* alpha, const_vector x, const void* beta, dense_vector y) {
  using namespace detail;
  if (!x || !y)
    return status::invalid_value;
  matrix_state a{format::csc,     x->size,    1,         x->entries,
                 nullptr,         x->indices, x->values, x->indices_type,
                 x->indices_type, x->base,    x->type};
  dense_matrix_state out = as_column(*y), in = as_column({1, nullptr, y->type});
  return submit_typed(h, operation::none, a, in, out, y->type, [&]<class T>(T*) {
    return [=, times = factor<T>(h, alpha), keep = factor<T>(h, beta)](sycl::queue& queue) {
      struct column_data {
        index offsets[2];
        native_t<T> one = 1;
      } data{};
      indices{data.offsets, a.outer_type, a.base}.set(0, 0);
      indices{data.offsets, a.outer_type, a.base}.set(1, a.entries);
      scratch<column_data> sent(queue, 1);
      send(queue, sent.get(), data);
      matrix_state column = a;
      column.outer = sent.get()->offsets;
      with_operand<T>(queue, column, operation::none, false,
                      [&](backend::sparse_operand& operand, auto how) {
                        operand.multiply(how, times.get(queue), {1, 1, 1, &sent.get()->one},
                                         keep.get(queue), dense<T>(out));
                      });
    };
  });
}

} // namespace portable

CUPORT_ROW(spmv, "SpMV");
CUPORT_ROW(spmm, "SpMM");
CUPORT_ROW(spsv, "SpSV_solve");
CUPORT_ROW(axpby, "Axpby");

CUPORT_SPARSE_STEPS(spmv, "SpMV", "_preprocess", operation, const void*, const_matrix,
                    const_dense_vector, const void*, dense_vector, data_type, algorithm);
CUPORT_SPARSE_STEPS(spmm, "SpMM", "_preprocess", operation, operation, const void*, const_matrix,
                    const_dense_matrix, const void*, dense_matrix, data_type, algorithm);
CUPORT_SPARSE_STEPS(spsv, "SpSV", "_analysis", operation, const void*, const_matrix,
                    const_dense_vector, dense_vector, data_type, algorithm, analysis);
CUPORT_SPARSE_WORKSPACE(spsm, "SpSM_bufferSize", operation, operation, const void*, const_matrix,
                        const_dense_matrix, dense_matrix, data_type, algorithm, matrix_analysis);

inline status prepare_spsm(handle h, operation op, operation op_b, const void* alpha,
                           const_matrix a, const_dense_matrix b, dense_matrix c,
                           data_type precision, algorithm how, matrix_analysis kept,
                           void* workspace) {
  if (vendor::serving() == vendor::maker::amd)
    detail::solve_workspace(kept) = workspace;
  return vendor::forward<detail::family, "SpSM_analysis">(
      detail::nothing_to_do(), h, op, op_b, alpha, a, b, c, precision, how, kept, workspace);
}

template <int Id = 0>
status spsm(handle h, operation op, operation op_b, const void* alpha, const_matrix a,
            const_dense_matrix b, dense_matrix c, data_type precision, algorithm how,
            matrix_analysis kept) {
  if (vendor::serving() == vendor::maker::amd)
    return vendor::entry<detail::family, "SpSM_solve">::call(
        h, op, op_b, alpha, a, b, c, precision, how, kept, detail::solve_workspace(kept));
  return vendor::forward<detail::family, "SpSM_solve">(portable::spsm<Id>, h, op, op_b, alpha, a, b,
                                                       c, precision, how, kept);
}

} // namespace cuport::sparse
