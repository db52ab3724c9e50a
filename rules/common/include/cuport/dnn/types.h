/* The types and constants of cuDNN's routines, for C and C++. Numbers and members are those of
   cuDNN 9, which is given them as they are. */
#pragma once

#include <cuport/library/interface.h>

#define CUPORT_DNN 1
#define CUPORT_DNN_MAJOR 9
#define CUPORT_DNN_MINOR 0
#define CUPORT_DNN_PATCH 0
#define CUPORT_DNN_VERSION 90000

#define CUPORT_DNN_DIM_MAX 8
#define CUPORT_DNN_BN_MIN_EPSILON 0.0
#define CUPORT_DNN_LRN_MIN_N 1
#define CUPORT_DNN_LRN_MAX_N 16
#define CUPORT_DNN_LRN_MIN_K 1e-5
#define CUPORT_DNN_LRN_MIN_BETA 0.01

/* clang-format off */
#define CUPORT_DNN_ENUMS(ENUM, V) \
  ENUM(status, V(status, success, 0) V(status, not_initialized, 1001) \
    V(status, version_mismatch, 1002) V(status, license_error, 1005) \
    V(status, runtime_in_progress, 1006) V(status, runtime_fp_overflow, 1007) \
    V(status, bad_param, 2000) V(status, invalid_value, 2001) V(status, not_supported, 3000) \
    V(status, arch_mismatch, 3007) V(status, runtime_prerequisite_missing, 3008) \
    V(status, internal_error, 4000) V(status, alloc_failed, 4003) V(status, mapping_error, 4006) \
    V(status, execution_failed, 5000)) \
  ENUM(data_type, V(data_type, f32, 0) V(data_type, f64, 1) V(data_type, f16, 2) \
    V(data_type, i8, 3) V(data_type, i32, 4) V(data_type, i8x4, 5) V(data_type, u8, 6) \
    V(data_type, u8x4, 7) V(data_type, i8x32, 8) V(data_type, bf16, 9) V(data_type, i64, 10)) \
  ENUM(layout, V(layout, nchw, 0) V(layout, nhwc, 1) V(layout, nchw_vectors, 2)) \
  ENUM(math_mode, V(math_mode, standard, 0) V(math_mode, tensor, 1) \
    V(math_mode, tensor_converting, 2) V(math_mode, fma, 3)) \
  ENUM(nan_mode, V(nan_mode, ignore, 0) V(nan_mode, propagate, 1)) \
  ENUM(determinism, V(determinism, no, 0) V(determinism, yes, 1)) \
  ENUM(convolution_mode, V(convolution_mode, convolution, 0) \
    V(convolution_mode, cross_correlation, 1)) \
  ENUM(forward_algorithm, V(forward_algorithm, implicit_gemm, 0) \
    V(forward_algorithm, implicit_precomp_gemm, 1) V(forward_algorithm, gemm, 2) \
    V(forward_algorithm, direct, 3) V(forward_algorithm, fft, 4) \
    V(forward_algorithm, fft_tiling, 5) V(forward_algorithm, winograd, 6) \
    V(forward_algorithm, winograd_nonfused, 7) V(forward_algorithm, count, 8)) \
  ENUM(data_algorithm, V(data_algorithm, gemm_0, 0) V(data_algorithm, gemm_1, 1) \
    V(data_algorithm, fft, 2) V(data_algorithm, fft_tiling, 3) V(data_algorithm, winograd, 4) \
    V(data_algorithm, winograd_nonfused, 5) V(data_algorithm, count, 6)) \
  ENUM(filter_algorithm, V(filter_algorithm, gemm_0, 0) V(filter_algorithm, gemm_1, 1) \
    V(filter_algorithm, fft, 2) V(filter_algorithm, gemm_3, 3) V(filter_algorithm, winograd, 4) \
    V(filter_algorithm, winograd_nonfused, 5) V(filter_algorithm, fft_tiling, 6) \
    V(filter_algorithm, count, 7)) \
  ENUM(activation_mode, V(activation_mode, sigmoid, 0) V(activation_mode, relu, 1) \
    V(activation_mode, tanh, 2) V(activation_mode, clipped_relu, 3) V(activation_mode, elu, 4) \
    V(activation_mode, identity, 5) V(activation_mode, swish, 6)) \
  ENUM(pooling_mode, V(pooling_mode, max, 0) V(pooling_mode, average_with_padding, 1) \
    V(pooling_mode, average, 2) V(pooling_mode, max_deterministic, 3)) \
  ENUM(softmax_algorithm, V(softmax_algorithm, fast, 0) V(softmax_algorithm, accurate, 1) \
    V(softmax_algorithm, log, 2)) \
  ENUM(softmax_mode, V(softmax_mode, instance, 0) V(softmax_mode, channel, 1)) \
  ENUM(lrn_mode, V(lrn_mode, across_channels, 0)) \
  ENUM(batch_norm_mode, V(batch_norm_mode, per_activation, 0) V(batch_norm_mode, spatial, 1) \
    V(batch_norm_mode, spatial_persistent, 2)) \
  ENUM(batch_norm_ops, V(batch_norm_ops, alone, 0) V(batch_norm_ops, activation, 1) \
    V(batch_norm_ops, add_activation, 2)) \
  ENUM(tensor_op_mode, V(tensor_op_mode, add, 0) V(tensor_op_mode, mul, 1) \
    V(tensor_op_mode, min, 2) V(tensor_op_mode, max, 3) V(tensor_op_mode, sqrt, 4) \
    V(tensor_op_mode, complement, 5)) \
  ENUM(reduction_mode, V(reduction_mode, add, 0) V(reduction_mode, mul, 1) \
    V(reduction_mode, min, 2) V(reduction_mode, max, 3) V(reduction_mode, absolute_max, 4) \
    V(reduction_mode, average, 5) V(reduction_mode, norm1, 6) V(reduction_mode, norm2, 7) \
    V(reduction_mode, mul_no_zeros, 8)) \
  ENUM(index_mode, V(index_mode, none, 0) V(index_mode, flattened, 1)) \
  ENUM(index_type, V(index_type, u32, 0) V(index_type, u64, 1) V(index_type, u16, 2) \
    V(index_type, u8, 3)) \
  ENUM(preference, V(preference, no_workspace, 0) V(preference, fastest, 1) \
    V(preference, limited, 2))

#define CUPORT_DNN_RESULT(name) \
  CUPORT_STRUCT(name##_result, cuport_dnn_##name##_algorithm algo; cuport_dnn_status status; \
    float time; size_t memory; cuport_dnn_determinism determinism; cuport_dnn_math_mode mathType; \
    int reserved[3];)

#define CUPORT_LIBRARY dnn
CUPORT_ENUMS(CUPORT_DNN_ENUMS)
CUPORT_OPAQUE(handle)
CUPORT_OPAQUE(tensor)
CUPORT_OPAQUE(filter)
CUPORT_OPAQUE(convolution)
CUPORT_OPAQUE(pooling)
CUPORT_OPAQUE(activation)
CUPORT_OPAQUE(lrn)
CUPORT_OPAQUE(dropout)
CUPORT_OPAQUE(tensor_op)
CUPORT_OPAQUE(reduction)
CUPORT_DNN_RESULT(forward)
CUPORT_DNN_RESULT(data)
CUPORT_DNN_RESULT(filter)
#undef CUPORT_LIBRARY
/* clang-format on */
