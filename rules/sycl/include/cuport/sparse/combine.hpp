// Sums and products whose results are sparse, or a number.
#pragma once

#include <cuport/sparse/host.hpp>

namespace cuport::sparse {

namespace types {
// Holds a product from its computation until it is copied out.
struct product_state {
  std::function<void(sycl::queue&, const matrix_state&, const void* beta, handle)> write;
};
} // namespace types

using product = product_state*;

CUPORT_OBJECT_ROW(product, "SpGEMM_createDescr", "SpGEMM_destroyDescr")

namespace detail {

template <class T>
auto sum(index rows, index width, T alpha, const host_matrix<T>& a, T beta,
         const host_matrix<T>& b) {
  return host_matrix<T>::summed(rows, width, [&](index i, auto add) {
    for (index at : a.row(i))
      add(a.columns[at], alpha * a.value(at));
    for (index at : b.row(i))
      add(b.columns[at], beta * b.value(at));
  });
}

} // namespace detail

namespace portable {

// The steps of SpGEMM ask for a workspace's size when they are given none.
template <int = 0>
status estimate_spgemm(handle h, operation, operation, const void*, const_matrix, const_matrix,
                       const void*, matrix, data_type, algorithm, product, size_t* bytes, void*) {
  return detail::least_workspace()(h, bytes);
}

template <int = 0>
status spgemm(handle h, operation op_a, operation op_b, const void* alpha, const_matrix a,
              const_matrix b, const void*, matrix c, data_type precision, algorithm, product kept,
              size_t* bytes, void* workspace) {
  using namespace detail;
  if (!a || !b || !c || !kept)
    return status::invalid_value;
  if (op_a || op_b || a->type != precision || b->type != precision || c->type != precision)
    return status::not_supported;
  if (!workspace)
    return least_workspace()(h, bytes);
  return with_type<status>(precision, [&]<class T>(T*) {
    using Value = native_t<T>;
    return at_once(
        h, a->columns == b->rows && a->rows == c->rows && b->columns == c->columns,
        [&](sycl::queue& queue) {
          host_matrix<Value> left(queue, *a), right(queue, *b);
          Value times = factor<T>(h, alpha).get(queue);
          auto result = host_matrix<Value>::summed(c->rows, c->columns, [&](index i, auto add) {
            for (index at : left.row(i))
              for (index other : right.row(left.columns[at]))
                add(right.columns[other], times * left.values[at] * right.values[other]);
          });
          c->entries = result.columns.size();
          kept->write = [result = std::move(result)](sycl::queue& queue, const matrix_state& to,
                                                     const void* beta, handle h) {
            Value keep = factor<T>(h, beta).get(queue);
            if (keep == Value())
              return result.send(queue, to);
            detail::sum(to.rows, to.columns, Value(1), result, keep, {queue, to}).send(queue, to);
          };
        });
  });
}

template <int = 0>
status copy_spgemm(handle h, operation, operation, const void*, const_matrix, const_matrix,
                   const void* beta, matrix c, data_type, algorithm, product kept) {
  return detail::at_once(h, c && kept && kept->write,
                         [&](sycl::queue& queue) { kept->write(queue, *c, beta, h); });
}

// C = alpha op(A) op(B) + beta C, at the entries that C has.
template <int = 0>
status sddmm(handle h, operation op_a, operation op_b, const void* alpha, const_dense_matrix left,
             const_dense_matrix right, const void* beta, matrix result, data_type precision,
             algorithm, void*) {
  using namespace detail;
  if (!left || !right || !result)
    return status::invalid_value;
  dense_matrix_state a = op_a ? transposed(*left) : *left, b = op_b ? transposed(*right) : *right;
  matrix_state c = *result;
  if (c.format != format::csr || a.type != precision || b.type != precision ||
      c.type != precision || std::max(op_a, op_b) == operation::conjugate_transpose)
    return status::not_supported;
  return with_type<status>(precision, [&]<class T>(T*) {
    using Value = native_t<T>;
    return detail::submit<status>(
        h, a.rows == c.rows && a.columns == b.rows && b.columns == c.columns, [&] {
          return
              [=, given = std::pair(factor<T>(h, alpha), factor<T>(h, beta))](sycl::queue& queue) {
                Value times = given.first.get(queue), keep = given.second.get(queue);
                for (int item = 0; item < c.batch; ++item) {
                  matrix_state one = item_of<T>(c, item);
                  auto* x = static_cast<Value*>(item_of<T>(a, item).values);
                  auto* y = static_cast<Value*>(item_of<T>(b, item).values);
                  queue.parallel_for(c.entries, [=](sycl::id<1> at) {
                    index i = indices{one.outer, c.outer_type, c.base}.rank(c.rows, at + 1) - 1;
                    index j = indices{one.inner, c.inner_type, c.base}[at];
                    Value total{}, &entry = static_cast<Value*>(one.values)[at];
                    for (index k = 0; k < a.columns; ++k)
                      total += x[offset(a, i, k)] * y[offset(b, k, j)];
                    entry = keep == Value() ? times * total : times * total + keep * entry;
                  });
                }
              };
        });
  });
}

template <int = 0>
status dot(handle h, operation op, const_vector x, const_dense_vector y, void* result,
           data_type precision, void*) {
  using namespace detail;
  if (!x || !y || !result)
    return status::invalid_value;
  if (x->type != precision || y->type != precision)
    return status::not_supported;
  return with_type<status>(precision, [&]<class T>(T*) {
    using Value = native_t<T>;
    return at_once(h, x->size == y->size, [&](sycl::queue& queue) {
      auto places = fetch_indices(queue, {x->indices, x->indices_type, x->base}, x->entries);
      auto few = fetch(queue, static_cast<Value*>(x->values), x->entries);
      auto all = fetch(queue, static_cast<Value*>(y->values), y->size);
      Value total{};
      for (index i = 0; i < x->entries; ++i)
        total +=
            (op == operation::conjugate_transpose ? conjugate(few[i]) : few[i]) * all.at(places[i]);
      give(h, queue, static_cast<Value*>(result), total);
    });
  });
}

// Finds the offsets of the sum of two matrices, and the number of its entries.
template <int = 0>
status count_sum(handle h, int m, int n, properties a, int a_entries, const int* a_offsets,
                 const int* a_columns, properties b, int b_entries, const int* b_offsets,
                 const int* b_columns, properties c, int* offsets, int* total, void*) {
  using namespace detail;
  return at_once(h, total != nullptr, [&](sycl::queue& queue) {
    auto pattern = detail::sum<float>(
        m, n, 0, {queue, csr_of(m, n, a_entries, a, nullptr, a_offsets, a_columns)}, 0,
        {queue, csr_of(m, n, b_entries, b, nullptr, b_offsets, b_columns)});
    pattern.send(queue, csr_of(m, n, 0, c, nullptr, offsets, nullptr));
    give(h, queue, total, int(pattern.columns.size()));
  });
}

template <class T>
status add(handle h, int m, int n, const T* alpha, properties a, int a_entries, const T* a_values,
           const int* a_offsets, const int* a_columns, const T* beta, properties b, int b_entries,
           const T* b_values, const int* b_offsets, const int* b_columns, properties c, T* values,
           int* offsets, int* columns, void*) {
  using namespace detail;
  return detail::submit<status>(h, true, [&] {
    return [=, times = factor<T>(h, alpha), others = factor<T>(h, beta),
            left = csr_of(m, n, a_entries, a, a_values, a_offsets, a_columns),
            right = csr_of(m, n, b_entries, b, b_values, b_offsets, b_columns),
            to = csr_of(m, n, 0, c, values, offsets, columns)](sycl::queue& queue) {
      detail::sum<native_t<T>>(m, n, times.get(queue), {queue, left}, others.get(queue),
                               {queue, right})
          .send(queue, to);
    };
  });
}

} // namespace portable

CUPORT_ROW(estimate_spgemm, "SpGEMM_workEstimation");
CUPORT_ROW(spgemm, "SpGEMM_compute");
CUPORT_ROW(copy_spgemm, "SpGEMM_copy");
CUPORT_ROW(sddmm, "SDDMM");
CUPORT_ROW(dot, "SpVV");
CUPORT_ROW(count_sum, "Xcsrgeam2Nnz");
CUPORT_TYPED_ROW(add, "*csrgeam2");

CUPORT_SPARSE_STEPS(sddmm, "SDDMM", "_preprocess", operation, operation, const void*,
                    const_dense_matrix, const_dense_matrix, const void*, matrix, data_type,
                    algorithm);
CUPORT_SPARSE_WORKSPACE(dot, "SpVV_bufferSize", operation, const_vector, const_dense_vector,
                        const void*, data_type);
template <class T>
CUPORT_SPARSE_TYPED_WORKSPACE(add, "*csrgeam2_bufferSizeExt", int, int, const T*, properties, int,
                              const T*, const int*, const int*, const T*, properties, int, const T*,
                              const int*, const int*, properties, const T*, const int*, const int*);

} // namespace cuport::sparse
