/* The common real routines of BLAS, for C. */
#pragma once

#include <cuport/c/declare.h>

#ifdef __cplusplus
extern "C++" {
#include <cuport/blas/level1.hpp>
#include <cuport/blas/level2.hpp>
#include <cuport/blas/level3.hpp>
}
#endif

/* clang-format off */
CUPORT_C_TYPE(cuport_blas_handle, struct cuport_blas_context*, cuport::blas::handle)
CUPORT_C_TYPE(cuport_blas_status, int, cuport::blas::status)
CUPORT_C_TYPE(cuport_blas_operation, int, cuport::blas::operation)
CUPORT_C_TYPE(cuport_blas_fill, int, cuport::blas::fill)
CUPORT_C_TYPE(cuport_blas_diagonal, int, cuport::blas::diagonal)
CUPORT_C_TYPE(cuport_blas_side, int, cuport::blas::side)
CUPORT_C_TYPE(cuport_blas_pointer_mode, int, cuport::blas::pointer_mode)

CUPORT_C_CONSTANT(cuport_blas_status_success, 0, cuport::blas::status::success)
CUPORT_C_CONSTANT(cuport_blas_status_not_initialized, 1, cuport::blas::status::not_initialized)
CUPORT_C_CONSTANT(cuport_blas_status_alloc_failed, 3, cuport::blas::status::alloc_failed)
CUPORT_C_CONSTANT(cuport_blas_status_invalid_value, 7, cuport::blas::status::invalid_value)
CUPORT_C_CONSTANT(cuport_blas_status_arch_mismatch, 8, cuport::blas::status::arch_mismatch)
CUPORT_C_CONSTANT(cuport_blas_status_mapping_error, 11, cuport::blas::status::mapping_error)
CUPORT_C_CONSTANT(cuport_blas_status_execution_failed, 13, cuport::blas::status::execution_failed)
CUPORT_C_CONSTANT(cuport_blas_status_internal_error, 14, cuport::blas::status::internal_error)
CUPORT_C_CONSTANT(cuport_blas_status_not_supported, 15, cuport::blas::status::not_supported)
CUPORT_C_CONSTANT(cuport_blas_status_license_error, 16, cuport::blas::status::license_error)
CUPORT_C_CONSTANT(cuport_blas_operation_none, 0, cuport::blas::operation::none)
CUPORT_C_CONSTANT(cuport_blas_operation_transpose, 1, cuport::blas::operation::transpose)
CUPORT_C_CONSTANT(cuport_blas_operation_conjugate_transpose, 2,
                  cuport::blas::operation::conjugate_transpose)
CUPORT_C_CONSTANT(cuport_blas_fill_lower, 0, cuport::blas::fill::lower)
CUPORT_C_CONSTANT(cuport_blas_fill_upper, 1, cuport::blas::fill::upper)
CUPORT_C_CONSTANT(cuport_blas_diagonal_non_unit, 0, cuport::blas::diagonal::non_unit)
CUPORT_C_CONSTANT(cuport_blas_diagonal_unit, 1, cuport::blas::diagonal::unit)
CUPORT_C_CONSTANT(cuport_blas_side_left, 0, cuport::blas::side::left)
CUPORT_C_CONSTANT(cuport_blas_side_right, 1, cuport::blas::side::right)
CUPORT_C_CONSTANT(cuport_blas_pointer_mode_host, 0, cuport::blas::pointer_mode::host)
CUPORT_C_CONSTANT(cuport_blas_pointer_mode_device, 1, cuport::blas::pointer_mode::device)

#define CUPORT_BLAS_REAL_FUNCTIONS(X, T) \
  X(cuport_blas_status, cuport_blas_axpy_##T, (cuport_blas_handle, int, const T*, const T*, int, \
    T*, int), cuport::blas::axpy<T>) \
  X(cuport_blas_status, cuport_blas_scal_##T, (cuport_blas_handle, int, const T*, T*, int), \
    cuport::blas::scal<T>) \
  X(cuport_blas_status, cuport_blas_copy_##T, (cuport_blas_handle, int, const T*, int, T*, int), \
    cuport::blas::copy<T>) \
  X(cuport_blas_status, cuport_blas_swap_##T, (cuport_blas_handle, int, T*, int, T*, int), \
    cuport::blas::swap<T>) \
  X(cuport_blas_status, cuport_blas_dot_##T, (cuport_blas_handle, int, const T*, int, const T*, \
    int, T*), cuport::blas::dot<T>) \
  X(cuport_blas_status, cuport_blas_nrm2_##T, (cuport_blas_handle, int, const T*, int, T*), \
    cuport::blas::nrm2<T>) \
  X(cuport_blas_status, cuport_blas_asum_##T, (cuport_blas_handle, int, const T*, int, T*), \
    cuport::blas::asum<T>) \
  X(cuport_blas_status, cuport_blas_iamax_##T, (cuport_blas_handle, int, const T*, int, int*), \
    cuport::blas::iamax<T>) \
  X(cuport_blas_status, cuport_blas_iamin_##T, (cuport_blas_handle, int, const T*, int, int*), \
    cuport::blas::iamin<T>) \
  X(cuport_blas_status, cuport_blas_gemv_##T, (cuport_blas_handle, cuport_blas_operation, int, \
    int, const T*, const T*, int, const T*, int, const T*, T*, int), cuport::blas::gemv<T>) \
  X(cuport_blas_status, cuport_blas_ger_##T, (cuport_blas_handle, int, int, const T*, const T*, \
    int, const T*, int, T*, int), cuport::blas::ger<T>) \
  X(cuport_blas_status, cuport_blas_gemm_##T, (cuport_blas_handle, cuport_blas_operation, \
    cuport_blas_operation, int, int, int, const T*, const T*, int, const T*, int, const T*, T*, \
    int), cuport::blas::gemm<T>) \
  X(cuport_blas_status, cuport_blas_syrk_##T, (cuport_blas_handle, cuport_blas_fill, \
    cuport_blas_operation, int, int, const T*, const T*, int, const T*, T*, int), \
    cuport::blas::syrk<T>) \
  X(cuport_blas_status, cuport_blas_trsm_##T, (cuport_blas_handle, cuport_blas_side, \
    cuport_blas_fill, cuport_blas_operation, cuport_blas_diagonal, int, int, const T*, const T*, \
    int, T*, int), cuport::blas::trsm<T>)

#define CUPORT_BLAS_FUNCTIONS(X) \
  X(cuport_blas_status, cuport_blas_create, (cuport_blas_handle*), cuport::blas::create) \
  X(cuport_blas_status, cuport_blas_destroy, (cuport_blas_handle), cuport::blas::destroy) \
  X(cuport_blas_status, cuport_blas_set_stream, (cuport_blas_handle, cuport_stream), \
    cuport::blas::set_stream) \
  X(cuport_blas_status, cuport_blas_set_pointer_mode, (cuport_blas_handle, \
    cuport_blas_pointer_mode), cuport::blas::set_pointer_mode) \
  X(const char*, cuport_blas_status_string, (cuport_blas_status), cuport::blas::status_string) \
  X(cuport_blas_status, cuport_blas_copy_vector, (int, int, const void*, int, void*, int), \
    cuport::blas::copy_vector) \
  X(cuport_blas_status, cuport_blas_copy_matrix, (int, int, int, const void*, int, void*, int), \
    cuport::blas::copy_matrix) \
  CUPORT_BLAS_REAL_FUNCTIONS(X, float) \
  CUPORT_BLAS_REAL_FUNCTIONS(X, double)
/* clang-format on */

CUPORT_BLAS_FUNCTIONS(CUPORT_C_FUNCTION)
