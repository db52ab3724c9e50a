// Operations on column-major matrices, alone and in batches.
#pragma once

#include <cuport/blas/call.hpp>

namespace cuport::blas {

namespace detail {

constexpr bool product_fits(operation op_a, operation op_b, index m, index n, index k, index lda,
                            index ldb, index ldc) {
  return fits(op_a, m, k, lda) && fits(op_b, k, n, ldb) && fits(m, n, ldc);
}

constexpr bool side_fits(side where, index m, index n, index lda, index ldb) {
  return fits(where == side::left ? m : n, 0, lda) && fits(m, n, ldb);
}

// oneMath takes the arguments of a batch as arrays, with one element for each group of equal sizes.
template <class T> T* as_group(T& value) { return &value; }
template <class T> auto as_group(T* const* pointers) {
  return const_cast<native_t<T>**>(reinterpret_cast<native_t<T>* const*>(pointers));
}

template <class Routine> auto one_group(index batch, Routine routine) {
  return [=](sycl::queue& queue, auto... arguments) {
    index size = batch;
    auto spread = [](auto& argument) {
      if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(argument)>>)
        return detail::as_group(+argument);
      else
        return detail::as_group(argument);
    };
    if (size > 0)
      routine(queue, spread(arguments)..., index(1), &size);
    queue.wait_and_throw();
  };
}

// cuBLAS lets the matrices of a batch interleave, as the heads of an attention layer do. oneMath
// takes those one by one.
inline constexpr auto strided_products =
    [](sycl::queue& queue, auto op_a, auto op_b, index m, index n, index k, auto alpha, auto* a,
       index lda, index stride_a, auto* b, index ldb, index stride_b, auto beta, auto* c, index ldc,
       index stride_c, index batch) {
      bool are_apart = stride_a >= 0 && stride_b >= 0 && stride_c >= ldc * n;
      index step = are_apart ? batch : 1, far = are_apart ? 1 : 0;
      for (index i = 0; i < batch; i += step)
        routines::gemm_batch(backend::in_turn(queue), op_a, op_b, m, n, k, alpha, a + i * stride_a,
                             lda, far * stride_a, b + i * stride_b, ldb, far * stride_b, beta,
                             c + i * stride_c, ldc, are_apart ? stride_c : ldc * n, step);
    };

} // namespace detail

namespace portable {

template <class T>
status gemm(handle h, operation op_a, operation op_b, index m, index n, index k, const T* alpha,
            const T* a, index lda, const T* b, index ldb, const T* beta, T* c, index ldc) {
  return detail::call(h, detail::product_fits(op_a, op_b, m, n, k, lda, ldb, ldc),
                      CUPORT_ROUTINE(gemm), op_a, op_b, m, n, k, detail::factor{alpha}, a, lda, b,
                      ldb, detail::factor{beta}, c, ldc);
}

template <class T>
status gemm_strided(handle h, operation op_a, operation op_b, index m, index n, index k,
                    const T* alpha, const T* a, index lda, index stride_a, const T* b, index ldb,
                    index stride_b, const T* beta, T* c, index ldc, index stride_c, index batch) {
  if (batch == 1)
    return portable::gemm(h, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  return detail::call(h, detail::product_fits(op_a, op_b, m, n, k, lda, ldb, ldc) && batch >= 0,
                      detail::strided_products, op_a, op_b, m, n, k, detail::factor{alpha}, a, lda,
                      stride_a, b, ldb, stride_b, detail::factor{beta}, c, ldc, stride_c, batch);
}

template <class T>
status gemm_batched(handle h, operation op_a, operation op_b, index m, index n, index k,
                    const T* alpha, const T* const* a, index lda, const T* const* b, index ldb,
                    const T* beta, T* const* c, index ldc, index batch) {
  return detail::call(h, detail::product_fits(op_a, op_b, m, n, k, lda, ldb, ldc) && batch >= 0,
                      detail::one_group(batch, CUPORT_ROUTINE(gemm_batch)), op_a, op_b, m, n, k,
                      detail::factor{alpha}, a, lda, b, ldb, detail::factor{beta}, c, ldc);
}

template <class T>
status gemv_batched(handle h, operation op, index m, index n, const T* alpha, const T* const* a,
                    index lda, const T* const* x, index incx, const T* beta, T* const* y,
                    index incy, index batch) {
  return detail::call(h, detail::fits(m, n, lda) && incx && incy && batch >= 0,
                      detail::one_group(batch, CUPORT_ROUTINE(gemv_batch)), op, m, n,
                      detail::factor{alpha}, a, lda, x, incx, detail::factor{beta}, y, incy);
}

#define CUPORT_SYMMETRIC(product, rank_k, rank_2k, Factor)                                         \
  template <class T>                                                                               \
  status product(handle h, side where, fill part, index m, index n, const T* alpha, const T* a,    \
                 index lda, const T* b, index ldb, const T* beta, T* c, index ldc) {               \
    return detail::call(h, detail::side_fits(where, m, n, lda, std::min(ldb, ldc)),                \
                        CUPORT_ROUTINE(product), where, part, m, n, detail::factor{alpha}, a, lda, \
                        b, ldb, detail::factor{beta}, c, ldc);                                     \
  }                                                                                                \
  template <class T>                                                                               \
  status rank_k(handle h, fill part, operation op, index n, index k, const Factor* alpha,          \
                const T* a, index lda, const Factor* beta, T* c, index ldc) {                      \
    return detail::call(h, detail::fits(op, n, k, lda) && detail::fits(n, n, ldc),                 \
                        CUPORT_ROUTINE(rank_k), part, op, n, k, detail::factor{alpha}, a, lda,     \
                        detail::factor{beta}, c, ldc);                                             \
  }                                                                                                \
  template <class T>                                                                               \
  status rank_2k(handle h, fill part, operation op, index n, index k, const T* alpha, const T* a,  \
                 index lda, const T* b, index ldb, const Factor* beta, T* c, index ldc) {          \
    return detail::call(h, detail::fits(op, n, k, std::min(lda, ldb)) && detail::fits(n, n, ldc),  \
                        CUPORT_ROUTINE(rank_2k), part, op, n, k, detail::factor{alpha}, a, lda, b, \
                        ldb, detail::factor{beta}, c, ldc);                                        \
  }
CUPORT_SYMMETRIC(symm, syrk, syr2k, T)
CUPORT_SYMMETRIC(hemm, herk, her2k, real_t<T>)
#undef CUPORT_SYMMETRIC

template <class T>
status trsm(handle h, side where, fill part, operation op, diagonal unit, index m, index n,
            const T* alpha, const T* a, index lda, T* b, index ldb) {
  return detail::call(h, detail::side_fits(where, m, n, lda, ldb), CUPORT_ROUTINE(trsm), where,
                      part, op, unit, m, n, detail::factor{alpha}, a, lda, b, ldb);
}

template <class T>
status trsm_batched(handle h, side where, fill part, operation op, diagonal unit, index m, index n,
                    const T* alpha, const T* const* a, index lda, T* const* b, index ldb,
                    index batch) {
  return detail::call(h, detail::side_fits(where, m, n, lda, ldb) && batch >= 0,
                      detail::one_group(batch, CUPORT_ROUTINE(trsm_batch)), where, part, op, unit,
                      m, n, detail::factor{alpha}, a, lda, b, ldb);
}

// Unlike the standard routine, this one writes to a third matrix.
template <class T>
status trmm(handle h, side where, fill part, operation op, diagonal unit, index m, index n,
            const T* alpha, const T* a, index lda, const T* b, index ldb, T* c, index ldc) {
  bool valid = detail::side_fits(where, m, n, lda, std::min(ldb, ldc));
  if (valid && b != c)
    if (status copied =
            detail::call(h, true, CUPORT_ROUTINE(copy_batch), m, b, 1, ldb, c, 1, ldc, n))
      return copied;
  return detail::call(h, valid, CUPORT_ROUTINE(trmm), where, part, op, unit, m, n,
                      detail::factor{alpha}, a, lda, c, ldc);
}

// C = alpha op(A) + beta op(B). A matrix whose factor is zero need not exist.
template <class T>
status geam(handle h, operation op_a, operation op_b, index m, index n, const T* alpha, const T* a,
            index lda, const T* beta, const T* b, index ldb, T* c, index ldc) {
  auto add = [=](sycl::queue& queue, auto op_a, auto op_b, auto alpha, auto a, auto beta, auto b,
                 auto c) {
    using detail::routines::omatadd, detail::routines::omatcopy;
    constexpr decltype(alpha) zero{};
    if (m == 0 || n == 0)
      return;
    if (alpha == zero && beta == zero)
      for (index j = 0; j < n; ++j)
        queue.memset(c + j * ldc, 0, m * sizeof(T));
    else if (beta == zero && a != c)
      omatcopy(backend::in_turn(queue), op_a, op_a == onemath::transpose::nontrans ? m : n,
               op_a == onemath::transpose::nontrans ? n : m, alpha, a, lda, c, ldc);
    else if (beta == zero)
      omatadd(backend::in_turn(queue), op_a, op_a, m, n, alpha, a, lda, zero, a, lda, c, ldc);
    else if (alpha == zero)
      omatadd(backend::in_turn(queue), op_b, op_b, m, n, zero, b, ldb, beta, b, ldb, c, ldc);
    else
      omatadd(backend::in_turn(queue), op_a, op_b, m, n, alpha, a, lda, beta, b, ldb, c, ldc);
  };
  bool valid = detail::fits(op_a, m, n, lda) && detail::fits(op_b, m, n, ldb) &&
               detail::fits(m, n, ldc) && (a != c || (op_a == operation::none && lda == ldc)) &&
               (b != c || (op_b == operation::none && ldb == ldc));
  return detail::call(h, valid, add, op_a, op_b, detail::factor{alpha}, a, detail::factor{beta}, b,
                      c);
}

template <class T>
status dgmm(handle h, side where, index m, index n, const T* a, index lda, const T* x, index incx,
            T* c, index ldc) {
  index length = (where == side::left ? m : n) * std::abs(incx);
  return detail::call(h, detail::fits(m, n, std::min(lda, ldc)), CUPORT_ROUTINE(dgmm_batch), where,
                      m, n, a, lda, lda * n, x, incx, length, c, ldc, ldc * n, 1);
}

} // namespace portable

CUPORT_TYPED_ROW(gemm, "*gemm");
CUPORT_TYPED_ROW(gemm_strided, "*gemmStridedBatched");
CUPORT_TYPED_ROW(gemm_batched, "*gemmBatched");
CUPORT_TYPED_ROW(gemv_batched, "*gemvBatched");
CUPORT_TYPED_ROW(symm, "*symm");
CUPORT_TYPED_ROW(syrk, "*syrk");
CUPORT_TYPED_ROW(syr2k, "*syr2k");
CUPORT_TYPED_ROW(hemm, "*hemm");
CUPORT_TYPED_ROW(herk, "*herk");
CUPORT_TYPED_ROW(her2k, "*her2k");
CUPORT_TYPED_ROW(trsm, "*trsm");
CUPORT_TYPED_ROW(trsm_batched, "*trsmBatched");
CUPORT_TYPED_ROW(trmm, "*trmm");
CUPORT_TYPED_ROW(geam, "*geam");
CUPORT_TYPED_ROW(dgmm, "*dgmm");

} // namespace cuport::blas
