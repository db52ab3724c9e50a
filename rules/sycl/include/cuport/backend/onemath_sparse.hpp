// Sparse products and solves. This is the one domain where oneMKL and oneMath differ in their
// calls.
#pragma once

#include <cuport/backend/onemath.hpp>

#ifdef CUPORT_USE_ONEMATH
#include <oneapi/math/sparse_blas.hpp>
#else
CUPORT_WEAK_BEGIN
#include <oneapi/mkl/spblas.hpp>
CUPORT_WEAK_END

namespace cuport::backend::onemkl {
inline const bool uses_sparse = need("libmkl_sycl_sparse.so.5");
}
#endif

namespace cuport::backend {

template <class T> struct dense_operand {
  std::int64_t rows, columns, ld;
  T* values;
};

// A matrix in CSR or COO form, for the length of one call.
class sparse_operand {
  using index = std::int64_t;
  using transpose = onemath::transpose;

public:
  template <class Index, class T>
  sparse_operand(sycl::queue& queue, bool coo, index rows, index columns, index entries,
                 onemath::index_base base, Index* outer, Index* inner, T* values)
      : queue(queue) {
    using namespace onemath::sparse;
#ifdef CUPORT_USE_ONEMATH
    if (coo)
      init_coo_matrix(queue, &handle, rows, columns, entries, base, outer, inner, values);
    else
      init_csr_matrix(queue, &handle, rows, columns, entries, base, outer, inner, values);
#else
    init_matrix_handle(&handle);
    if (coo)
      set_coo_data(backend::in_turn(queue), handle, rows, columns, entries, base, outer, inner,
                   values);
    else
      set_csr_data(backend::in_turn(queue), handle, rows, columns, entries, base, outer, inner,
                   values);
#endif
  }
  sparse_operand(const sparse_operand&) = delete;

#ifdef CUPORT_USE_ONEMATH
  ~sparse_operand() { onemath::sparse::release_sparse_matrix(queue, handle).wait(); }

#define CUPORT_ONEMATH_STEPS(name, ...)                                                            \
  name##_descr_t plan = nullptr;                                                                   \
  size_t bytes = 0;                                                                                \
  init_##name##_descr(queue, &plan);                                                               \
  name##_buffer_size(queue, __VA_ARGS__, name##_alg::default_alg, plan, bytes);                    \
  void* workspace = sycl::malloc_device(bytes, queue);                                             \
  name##_optimize(queue, __VA_ARGS__, name##_alg::default_alg, plan, workspace);                   \
  auto done = name(queue, __VA_ARGS__, name##_alg::default_alg, plan);                             \
  release_##name##_descr(queue, plan, {done}).wait();                                              \
  sycl::free(workspace, queue)

  template <class T>
  void multiply(transpose op, T alpha, dense_operand<T> x, T beta, dense_operand<T> y) {
    using namespace onemath::sparse;
    dense_vector_handle_t in = nullptr, out = nullptr;
    init_dense_vector(queue, &in, x.rows, x.values);
    init_dense_vector(queue, &out, y.rows, y.values);
    CUPORT_ONEMATH_STEPS(spmv, op, &alpha, {}, handle, in, &beta, out);
    release_dense_vector(queue, in);
    release_dense_vector(queue, out);
  }

  template <class T>
  void multiply(onemath::layout order, transpose op, T alpha, dense_operand<T> b, T beta,
                dense_operand<T> c) {
    using namespace onemath::sparse;
    dense_matrix_handle_t in = nullptr, out = nullptr;
    init_dense_matrix(queue, &in, b.rows, b.columns, b.ld, order, b.values);
    init_dense_matrix(queue, &out, c.rows, c.columns, c.ld, order, c.values);
    CUPORT_ONEMATH_STEPS(spmm, op, transpose::nontrans, &alpha, {}, handle, in, &beta, out);
    release_dense_matrix(queue, in);
    release_dense_matrix(queue, out);
  }

  template <class T>
  void solve(onemath::uplo part, transpose op, onemath::diag unit, T alpha, dense_operand<T> x,
             dense_operand<T> y) {
    using namespace onemath::sparse;
    dense_vector_handle_t in = nullptr, out = nullptr;
    init_dense_vector(queue, &in, x.rows, x.values);
    init_dense_vector(queue, &out, y.rows, y.values);
    matrix_view triangle(matrix_descr::triangular);
    triangle.uplo_view = part, triangle.diag_view = unit;
    CUPORT_ONEMATH_STEPS(spsv, op, &alpha, triangle, handle, in, out);
    release_dense_vector(queue, in);
    release_dense_vector(queue, out);
  }
#undef CUPORT_ONEMATH_STEPS

#else
  ~sparse_operand() { onemath::sparse::release_matrix_handle(queue, &handle, {done}).wait(); }

  template <class T>
  void multiply(transpose op, T alpha, dense_operand<T> x, T beta, dense_operand<T> y) {
    done =
        onemath::sparse::gemv(backend::in_turn(queue), op, alpha, handle, x.values, beta, y.values);
  }

  template <class T>
  void multiply(onemath::layout order, transpose op, T alpha, dense_operand<T> b, T beta,
                dense_operand<T> c) {
    done = onemath::sparse::gemm(backend::in_turn(queue), order, op, transpose::nontrans, alpha,
                                 handle, b.values, c.columns, b.ld, beta, c.values, c.ld);
  }

  template <class T>
  void solve(onemath::uplo part, transpose op, onemath::diag unit, T alpha, dense_operand<T> x,
             dense_operand<T> y) {
    done = onemath::sparse::trsv(backend::in_turn(queue), part, op, unit, alpha, handle, x.values,
                                 y.values);
  }

private:
  sycl::event done;
#endif

private:
  sycl::queue& queue;
  onemath::sparse::matrix_handle_t handle = nullptr;
};

} // namespace cuport::backend
