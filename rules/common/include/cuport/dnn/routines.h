/* The routines: each one's kind, name, name in cuDNN, parameters and arguments. From this come the
   functions for C++ and for C, and their way to cuDNN. */
#pragma once

#include <cuport/dnn/types.h>

/* clang-format off */
#define CUPORT_DNN_ROUTINES(X) \
  X(describes, create_tensor, cudnnCreateTensorDescriptor, (cuport_dnn_tensor* result), (result)) \
  X(describes, destroy_tensor, cudnnDestroyTensorDescriptor, (cuport_dnn_tensor desc), (desc)) \
  X(describes, create_filter, cudnnCreateFilterDescriptor, (cuport_dnn_filter* result), (result)) \
  X(describes, destroy_filter, cudnnDestroyFilterDescriptor, (cuport_dnn_filter desc), (desc)) \
  X(describes, create_convolution, cudnnCreateConvolutionDescriptor, \
    (cuport_dnn_convolution* result), (result)) \
  X(describes, destroy_convolution, cudnnDestroyConvolutionDescriptor, \
    (cuport_dnn_convolution desc), (desc)) \
  X(describes, create_pooling, cudnnCreatePoolingDescriptor, (cuport_dnn_pooling* result), \
    (result)) \
  X(describes, destroy_pooling, cudnnDestroyPoolingDescriptor, (cuport_dnn_pooling desc), (desc)) \
  X(describes, create_activation, cudnnCreateActivationDescriptor, \
    (cuport_dnn_activation* result), (result)) \
  X(describes, destroy_activation, cudnnDestroyActivationDescriptor, \
    (cuport_dnn_activation desc), (desc)) \
  X(describes, create_lrn, cudnnCreateLRNDescriptor, (cuport_dnn_lrn* result), (result)) \
  X(describes, destroy_lrn, cudnnDestroyLRNDescriptor, (cuport_dnn_lrn desc), (desc)) \
  X(describes, create_dropout, cudnnCreateDropoutDescriptor, (cuport_dnn_dropout* result), \
    (result)) \
  X(describes, destroy_dropout, cudnnDestroyDropoutDescriptor, (cuport_dnn_dropout desc), (desc)) \
  X(describes, create_tensor_op, cudnnCreateOpTensorDescriptor, (cuport_dnn_tensor_op* result), \
    (result)) \
  X(describes, destroy_tensor_op, cudnnDestroyOpTensorDescriptor, (cuport_dnn_tensor_op desc), \
    (desc)) \
  X(describes, create_reduction, cudnnCreateReduceTensorDescriptor, \
    (cuport_dnn_reduction* result), (result)) \
  X(describes, destroy_reduction, cudnnDestroyReduceTensorDescriptor, \
    (cuport_dnn_reduction desc), (desc)) \
  X(describes, set_tensor_4d, cudnnSetTensor4dDescriptor, (cuport_dnn_tensor desc, \
    cuport_dnn_layout order, cuport_dnn_data_type type, int n, int c, int h, int w), (desc, \
    order, type, n, c, h, w)) \
  X(describes, set_tensor_4d_strided, cudnnSetTensor4dDescriptorEx, (cuport_dnn_tensor desc, \
    cuport_dnn_data_type type, int n, int c, int h, int w, int n_stride, int c_stride, \
    int h_stride, int w_stride), (desc, type, n, c, h, w, n_stride, c_stride, h_stride, \
    w_stride)) \
  X(describes, set_tensor_nd_strided, cudnnSetTensorNdDescriptor, (cuport_dnn_tensor desc, \
    cuport_dnn_data_type type, int rank, const int* sizes, const int* strides), (desc, type, \
    rank, sizes, strides)) \
  X(describes, set_tensor_nd, cudnnSetTensorNdDescriptorEx, (cuport_dnn_tensor desc, \
    cuport_dnn_layout order, cuport_dnn_data_type type, int rank, const int* sizes), (desc, \
    order, type, rank, sizes)) \
  X(describes, get_tensor_4d, cudnnGetTensor4dDescriptor, (cuport_dnn_tensor desc, \
    cuport_dnn_data_type* type, int* n, int* c, int* h, int* w, int* n_stride, int* c_stride, \
    int* h_stride, int* w_stride), (desc, type, n, c, h, w, n_stride, c_stride, h_stride, \
    w_stride)) \
  X(describes, get_tensor_nd, cudnnGetTensorNdDescriptor, (cuport_dnn_tensor desc, int wanted, \
    cuport_dnn_data_type* type, int* rank, int* sizes, int* strides), (desc, wanted, type, rank, \
    sizes, strides)) \
  X(describes, get_tensor_bytes, cudnnGetTensorSizeInBytes, (cuport_dnn_tensor desc, \
    size_t* bytes), (desc, bytes)) \
  X(describes, set_filter_4d, cudnnSetFilter4dDescriptor, (cuport_dnn_filter desc, \
    cuport_dnn_data_type type, cuport_dnn_layout order, int k, int c, int h, int w), (desc, type, \
    order, k, c, h, w)) \
  X(describes, set_filter_nd, cudnnSetFilterNdDescriptor, (cuport_dnn_filter desc, \
    cuport_dnn_data_type type, cuport_dnn_layout order, int rank, const int* sizes), (desc, type, \
    order, rank, sizes)) \
  X(describes, get_filter_4d, cudnnGetFilter4dDescriptor, (cuport_dnn_filter desc, \
    cuport_dnn_data_type* type, cuport_dnn_layout* order, int* k, int* c, int* h, int* w), (desc, \
    type, order, k, c, h, w)) \
  X(describes, get_filter_nd, cudnnGetFilterNdDescriptor, (cuport_dnn_filter desc, int wanted, \
    cuport_dnn_data_type* type, cuport_dnn_layout* order, int* rank, int* sizes), (desc, wanted, \
    type, order, rank, sizes)) \
  X(describes, get_filter_bytes, cudnnGetFilterSizeInBytes, (cuport_dnn_filter desc, \
    size_t* bytes), (desc, bytes)) \
  X(describes, set_convolution_2d, cudnnSetConvolution2dDescriptor, (cuport_dnn_convolution desc, \
    int pad_h, int pad_w, int stride_h, int stride_w, int dilation_h, int dilation_w, \
    cuport_dnn_convolution_mode mode, cuport_dnn_data_type compute), (desc, pad_h, pad_w, \
    stride_h, stride_w, dilation_h, dilation_w, mode, compute)) \
  X(describes, set_convolution_nd, cudnnSetConvolutionNdDescriptor, (cuport_dnn_convolution desc, \
    int rank, const int* pad, const int* stride, const int* dilation, \
    cuport_dnn_convolution_mode mode, cuport_dnn_data_type compute), (desc, rank, pad, stride, \
    dilation, mode, compute)) \
  X(describes, get_convolution_2d, cudnnGetConvolution2dDescriptor, (cuport_dnn_convolution desc, \
    int* pad_h, int* pad_w, int* stride_h, int* stride_w, int* dilation_h, int* dilation_w, \
    cuport_dnn_convolution_mode* mode, cuport_dnn_data_type* compute), (desc, pad_h, pad_w, \
    stride_h, stride_w, dilation_h, dilation_w, mode, compute)) \
  X(describes, get_convolution_nd, cudnnGetConvolutionNdDescriptor, (cuport_dnn_convolution desc, \
    int wanted, int* rank, int* pad, int* stride, int* dilation, \
    cuport_dnn_convolution_mode* mode, cuport_dnn_data_type* compute), (desc, wanted, rank, pad, \
    stride, dilation, mode, compute)) \
  X(describes, set_convolution_math, cudnnSetConvolutionMathType, (cuport_dnn_convolution desc, \
    cuport_dnn_math_mode math), (desc, math)) \
  X(describes, get_convolution_math, cudnnGetConvolutionMathType, (cuport_dnn_convolution desc, \
    cuport_dnn_math_mode* math), (desc, math)) \
  X(describes, set_convolution_groups, cudnnSetConvolutionGroupCount, \
    (cuport_dnn_convolution desc, int groups), (desc, groups)) \
  X(describes, get_convolution_groups, cudnnGetConvolutionGroupCount, \
    (cuport_dnn_convolution desc, int* groups), (desc, groups)) \
  X(describes, convolution_output_2d, cudnnGetConvolution2dForwardOutputDim, \
    (cuport_dnn_convolution desc, cuport_dnn_tensor x, cuport_dnn_filter weights, int* n, int* c, \
    int* h, int* w), (desc, x, weights, n, c, h, w)) \
  X(describes, convolution_output_nd, cudnnGetConvolutionNdForwardOutputDim, \
    (cuport_dnn_convolution desc, cuport_dnn_tensor x, cuport_dnn_filter weights, int rank, \
    int* sizes), (desc, x, weights, rank, sizes)) \
  X(describes, set_pooling_2d, cudnnSetPooling2dDescriptor, (cuport_dnn_pooling desc, \
    cuport_dnn_pooling_mode mode, cuport_dnn_nan_mode nans, int window_h, int window_w, \
    int pad_h, int pad_w, int stride_h, int stride_w), (desc, mode, nans, window_h, window_w, \
    pad_h, pad_w, stride_h, stride_w)) \
  X(describes, set_pooling_nd, cudnnSetPoolingNdDescriptor, (cuport_dnn_pooling desc, \
    cuport_dnn_pooling_mode mode, cuport_dnn_nan_mode nans, int rank, const int* window, \
    const int* pad, const int* stride), (desc, mode, nans, rank, window, pad, stride)) \
  X(describes, get_pooling_2d, cudnnGetPooling2dDescriptor, (cuport_dnn_pooling desc, \
    cuport_dnn_pooling_mode* mode, cuport_dnn_nan_mode* nans, int* window_h, int* window_w, \
    int* pad_h, int* pad_w, int* stride_h, int* stride_w), (desc, mode, nans, window_h, window_w, \
    pad_h, pad_w, stride_h, stride_w)) \
  X(describes, get_pooling_nd, cudnnGetPoolingNdDescriptor, (cuport_dnn_pooling desc, int wanted, \
    cuport_dnn_pooling_mode* mode, cuport_dnn_nan_mode* nans, int* rank, int* window, int* pad, \
    int* stride), (desc, wanted, mode, nans, rank, window, pad, stride)) \
  X(describes, pooling_output_2d, cudnnGetPooling2dForwardOutputDim, (cuport_dnn_pooling desc, \
    cuport_dnn_tensor x, int* n, int* c, int* h, int* w), (desc, x, n, c, h, w)) \
  X(describes, pooling_output_nd, cudnnGetPoolingNdForwardOutputDim, (cuport_dnn_pooling desc, \
    cuport_dnn_tensor x, int rank, int* sizes), (desc, x, rank, sizes)) \
  X(describes, set_activation, cudnnSetActivationDescriptor, (cuport_dnn_activation desc, \
    cuport_dnn_activation_mode mode, cuport_dnn_nan_mode nans, double coefficient), (desc, mode, \
    nans, coefficient)) \
  X(describes, get_activation, cudnnGetActivationDescriptor, (cuport_dnn_activation desc, \
    cuport_dnn_activation_mode* mode, cuport_dnn_nan_mode* nans, double* coefficient), (desc, \
    mode, nans, coefficient)) \
  X(describes, set_swish_beta, cudnnSetActivationDescriptorSwishBeta, \
    (cuport_dnn_activation desc, double beta), (desc, beta)) \
  X(describes, set_lrn, cudnnSetLRNDescriptor, (cuport_dnn_lrn desc, unsigned window, \
    double alpha, double beta, double k), (desc, window, alpha, beta, k)) \
  X(describes, get_lrn, cudnnGetLRNDescriptor, (cuport_dnn_lrn desc, unsigned* window, \
    double* alpha, double* beta, double* k), (desc, window, alpha, beta, k)) \
  X(describes, set_tensor_op, cudnnSetOpTensorDescriptor, (cuport_dnn_tensor_op desc, \
    cuport_dnn_tensor_op_mode mode, cuport_dnn_data_type compute, cuport_dnn_nan_mode nans), \
    (desc, mode, compute, nans)) \
  X(describes, set_reduction, cudnnSetReduceTensorDescriptor, (cuport_dnn_reduction desc, \
    cuport_dnn_reduction_mode mode, cuport_dnn_data_type compute, cuport_dnn_nan_mode nans, \
    cuport_dnn_index_mode indices, cuport_dnn_index_type width), (desc, mode, compute, nans, \
    indices, width)) \
  X(describes, derive_batch_norm, cudnnDeriveBNTensorDescriptor, (cuport_dnn_tensor result, \
    cuport_dnn_tensor x, cuport_dnn_batch_norm_mode mode), (result, x, mode)) \
  X(describes, dropout_reserve_bytes, cudnnDropoutGetReserveSpaceSize, (cuport_dnn_tensor x, \
    size_t* bytes), (x, bytes)) \
  X(asks, dropout_state_bytes, cudnnDropoutGetStatesSize, (cuport_dnn_handle h, size_t* bytes), \
    (h, bytes)) \
  X(asks, restore_dropout, cudnnRestoreDropoutDescriptor, (cuport_dnn_dropout desc, \
    cuport_dnn_handle h, float rate, void* states, size_t bytes, unsigned long long seed), (desc, \
    h, rate, states, bytes, seed)) \
  X(asks, reduction_index_bytes, cudnnGetReductionIndicesSize, (cuport_dnn_handle h, \
    cuport_dnn_reduction desc, cuport_dnn_tensor x, cuport_dnn_tensor y, size_t* bytes), (h, \
    desc, x, y, bytes)) \
  X(asks, reduction_workspace, cudnnGetReductionWorkspaceSize, (cuport_dnn_handle h, \
    cuport_dnn_reduction desc, cuport_dnn_tensor x, cuport_dnn_tensor y, size_t* bytes), (h, \
    desc, x, y, bytes)) \
  X(asks, batch_norm_training_workspace, \
    cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize, (cuport_dnn_handle h, \
    cuport_dnn_batch_norm_mode mode, cuport_dnn_batch_norm_ops steps, cuport_dnn_tensor x, \
    cuport_dnn_tensor z, cuport_dnn_tensor y, cuport_dnn_tensor stats, cuport_dnn_activation act, \
    size_t* bytes), (h, mode, steps, x, z, y, stats, act, bytes)) \
  X(asks, batch_norm_backward_workspace, cudnnGetBatchNormalizationBackwardExWorkspaceSize, \
    (cuport_dnn_handle h, cuport_dnn_batch_norm_mode mode, cuport_dnn_batch_norm_ops steps, \
    cuport_dnn_tensor x, cuport_dnn_tensor y, cuport_dnn_tensor dy, cuport_dnn_tensor dz, \
    cuport_dnn_tensor dx, cuport_dnn_tensor stats, cuport_dnn_activation act, size_t* bytes), (h, \
    mode, steps, x, y, dy, dz, dx, stats, act, bytes)) \
  X(asks, batch_norm_reserve_bytes, cudnnGetBatchNormalizationTrainingExReserveSpaceSize, \
    (cuport_dnn_handle h, cuport_dnn_batch_norm_mode mode, cuport_dnn_batch_norm_ops steps, \
    cuport_dnn_activation act, cuport_dnn_tensor x, size_t* bytes), (h, mode, steps, act, x, \
    bytes)) \
  X(asks, count_forward_algorithms, cudnnGetConvolutionForwardAlgorithmMaxCount, \
    (cuport_dnn_handle h, int* count), (h, count)) \
  X(asks, list_forward_algorithms, cudnnGetConvolutionForwardAlgorithm_v7, (cuport_dnn_handle h, \
    cuport_dnn_tensor x_desc, cuport_dnn_filter w_desc, cuport_dnn_convolution desc, \
    cuport_dnn_tensor y_desc, int wanted, int* found, cuport_dnn_forward_result* results), (h, \
    x_desc, w_desc, desc, y_desc, wanted, found, results)) \
  X(asks, forward_workspace, cudnnGetConvolutionForwardWorkspaceSize, (cuport_dnn_handle h, \
    cuport_dnn_tensor x_desc, cuport_dnn_filter w_desc, cuport_dnn_convolution desc, \
    cuport_dnn_tensor y_desc, cuport_dnn_forward_algorithm algorithm, size_t* bytes), (h, x_desc, \
    w_desc, desc, y_desc, algorithm, bytes)) \
  X(asks, count_data_algorithms, cudnnGetConvolutionBackwardDataAlgorithmMaxCount, \
    (cuport_dnn_handle h, int* count), (h, count)) \
  X(asks, list_data_algorithms, cudnnGetConvolutionBackwardDataAlgorithm_v7, \
    (cuport_dnn_handle h, cuport_dnn_filter w_desc, cuport_dnn_tensor y_desc, \
    cuport_dnn_convolution desc, cuport_dnn_tensor x_desc, int wanted, int* found, \
    cuport_dnn_data_result* results), (h, w_desc, y_desc, desc, x_desc, wanted, found, results)) \
  X(asks, data_workspace, cudnnGetConvolutionBackwardDataWorkspaceSize, (cuport_dnn_handle h, \
    cuport_dnn_filter w_desc, cuport_dnn_tensor y_desc, cuport_dnn_convolution desc, \
    cuport_dnn_tensor x_desc, cuport_dnn_data_algorithm algorithm, size_t* bytes), (h, w_desc, \
    y_desc, desc, x_desc, algorithm, bytes)) \
  X(asks, count_filter_algorithms, cudnnGetConvolutionBackwardFilterAlgorithmMaxCount, \
    (cuport_dnn_handle h, int* count), (h, count)) \
  X(asks, list_filter_algorithms, cudnnGetConvolutionBackwardFilterAlgorithm_v7, \
    (cuport_dnn_handle h, cuport_dnn_tensor x_desc, cuport_dnn_tensor y_desc, \
    cuport_dnn_convolution desc, cuport_dnn_filter w_desc, int wanted, int* found, \
    cuport_dnn_filter_result* results), (h, x_desc, y_desc, desc, w_desc, wanted, found, \
    results)) \
  X(asks, filter_workspace, cudnnGetConvolutionBackwardFilterWorkspaceSize, (cuport_dnn_handle h, \
    cuport_dnn_tensor x_desc, cuport_dnn_tensor y_desc, cuport_dnn_convolution desc, \
    cuport_dnn_filter w_desc, cuport_dnn_filter_algorithm algorithm, size_t* bytes), (h, x_desc, \
    y_desc, desc, w_desc, algorithm, bytes)) \
  X(queues, find_forward_algorithms, cudnnFindConvolutionForwardAlgorithm, (cuport_dnn_handle h, \
    cuport_dnn_tensor x_desc, cuport_dnn_filter w_desc, cuport_dnn_convolution desc, \
    cuport_dnn_tensor y_desc, int wanted, int* found, cuport_dnn_forward_result* results), (h, \
    x_desc, w_desc, desc, y_desc, wanted, found, results)) \
  X(queues, find_forward_algorithms_with, cudnnFindConvolutionForwardAlgorithmEx, \
    (cuport_dnn_handle h, cuport_dnn_tensor x_desc, const void* x, cuport_dnn_filter w_desc, \
    const void* w, cuport_dnn_convolution desc, cuport_dnn_tensor y_desc, void* y, int wanted, \
    int* found, cuport_dnn_forward_result* results, void* workspace, size_t workspace_bytes), (h, \
    x_desc, x, w_desc, w, desc, y_desc, y, wanted, found, results, workspace, workspace_bytes)) \
  X(queues, find_data_algorithms, cudnnFindConvolutionBackwardDataAlgorithm, \
    (cuport_dnn_handle h, cuport_dnn_filter w_desc, cuport_dnn_tensor y_desc, \
    cuport_dnn_convolution desc, cuport_dnn_tensor x_desc, int wanted, int* found, \
    cuport_dnn_data_result* results), (h, w_desc, y_desc, desc, x_desc, wanted, found, results)) \
  X(queues, find_data_algorithms_with, cudnnFindConvolutionBackwardDataAlgorithmEx, \
    (cuport_dnn_handle h, cuport_dnn_filter w_desc, const void* w, cuport_dnn_tensor y_desc, \
    const void* y, cuport_dnn_convolution desc, cuport_dnn_tensor x_desc, void* x, int wanted, \
    int* found, cuport_dnn_data_result* results, void* workspace, size_t workspace_bytes), (h, \
    w_desc, w, y_desc, y, desc, x_desc, x, wanted, found, results, workspace, workspace_bytes)) \
  X(queues, find_filter_algorithms, cudnnFindConvolutionBackwardFilterAlgorithm, \
    (cuport_dnn_handle h, cuport_dnn_tensor x_desc, cuport_dnn_tensor y_desc, \
    cuport_dnn_convolution desc, cuport_dnn_filter w_desc, int wanted, int* found, \
    cuport_dnn_filter_result* results), (h, x_desc, y_desc, desc, w_desc, wanted, found, \
    results)) \
  X(queues, find_filter_algorithms_with, cudnnFindConvolutionBackwardFilterAlgorithmEx, \
    (cuport_dnn_handle h, cuport_dnn_tensor x_desc, const void* x, cuport_dnn_tensor y_desc, \
    const void* y, cuport_dnn_convolution desc, cuport_dnn_filter w_desc, void* w, int wanted, \
    int* found, cuport_dnn_filter_result* results, void* workspace, size_t workspace_bytes), (h, \
    x_desc, x, y_desc, y, desc, w_desc, w, wanted, found, results, workspace, workspace_bytes)) \
  X(queues, convolution_forward, cudnnConvolutionForward, (cuport_dnn_handle h, \
    const void* alpha, cuport_dnn_tensor x_desc, const void* x, cuport_dnn_filter w_desc, \
    const void* w, cuport_dnn_convolution desc, cuport_dnn_forward_algorithm algorithm, \
    void* workspace, size_t workspace_bytes, const void* beta, cuport_dnn_tensor y_desc, \
    void* y), (h, alpha, x_desc, x, w_desc, w, desc, algorithm, workspace, workspace_bytes, beta, \
    y_desc, y)) \
  X(queues, convolution_backward_data, cudnnConvolutionBackwardData, (cuport_dnn_handle h, \
    const void* alpha, cuport_dnn_filter w_desc, const void* w, cuport_dnn_tensor dy_desc, \
    const void* dy, cuport_dnn_convolution desc, cuport_dnn_data_algorithm algorithm, \
    void* workspace, size_t workspace_bytes, const void* beta, cuport_dnn_tensor dx_desc, \
    void* dx), (h, alpha, w_desc, w, dy_desc, dy, desc, algorithm, workspace, workspace_bytes, \
    beta, dx_desc, dx)) \
  X(queues, convolution_backward_filter, cudnnConvolutionBackwardFilter, (cuport_dnn_handle h, \
    const void* alpha, cuport_dnn_tensor x_desc, const void* x, cuport_dnn_tensor dy_desc, \
    const void* dy, cuport_dnn_convolution desc, cuport_dnn_filter_algorithm algorithm, \
    void* workspace, size_t workspace_bytes, const void* beta, cuport_dnn_filter dw_desc, \
    void* dw), (h, alpha, x_desc, x, dy_desc, dy, desc, algorithm, workspace, workspace_bytes, \
    beta, dw_desc, dw)) \
  X(queues, convolution_backward_bias, cudnnConvolutionBackwardBias, (cuport_dnn_handle h, \
    const void* alpha, cuport_dnn_tensor dy_desc, const void* dy, const void* beta, \
    cuport_dnn_tensor db_desc, void* db), (h, alpha, dy_desc, dy, beta, db_desc, db)) \
  X(queues, convolution_bias_activation, cudnnConvolutionBiasActivationForward, \
    (cuport_dnn_handle h, const void* alpha, cuport_dnn_tensor x_desc, const void* x, \
    cuport_dnn_filter w_desc, const void* w, cuport_dnn_convolution desc, \
    cuport_dnn_forward_algorithm algorithm, void* workspace, size_t workspace_bytes, \
    const void* alpha_z, cuport_dnn_tensor z_desc, const void* z, cuport_dnn_tensor bias_desc, \
    const void* bias, cuport_dnn_activation act, cuport_dnn_tensor y_desc, void* y), (h, alpha, \
    x_desc, x, w_desc, w, desc, algorithm, workspace, workspace_bytes, alpha_z, z_desc, z, \
    bias_desc, bias, act, y_desc, y)) \
  X(queues, add_tensor, cudnnAddTensor, (cuport_dnn_handle h, const void* alpha, \
    cuport_dnn_tensor x_desc, const void* x, const void* beta, cuport_dnn_tensor y_desc, \
    void* y), (h, alpha, x_desc, x, beta, y_desc, y)) \
  X(queues, transform_tensor, cudnnTransformTensor, (cuport_dnn_handle h, const void* alpha, \
    cuport_dnn_tensor x_desc, const void* x, const void* beta, cuport_dnn_tensor y_desc, \
    void* y), (h, alpha, x_desc, x, beta, y_desc, y)) \
  X(queues, scale_tensor, cudnnScaleTensor, (cuport_dnn_handle h, cuport_dnn_tensor y_desc, \
    void* y, const void* alpha), (h, y_desc, y, alpha)) \
  X(queues, fill_tensor, cudnnSetTensor, (cuport_dnn_handle h, cuport_dnn_tensor y_desc, void* y, \
    const void* value), (h, y_desc, y, value)) \
  X(queues, combine_tensors, cudnnOpTensor, (cuport_dnn_handle h, cuport_dnn_tensor_op desc, \
    const void* alpha_a, cuport_dnn_tensor a_desc, const void* a, const void* alpha_b, \
    cuport_dnn_tensor b_desc, const void* b, const void* beta, cuport_dnn_tensor c_desc, \
    void* c), (h, desc, alpha_a, a_desc, a, alpha_b, b_desc, b, beta, c_desc, c)) \
  X(queues, reduce_tensor, cudnnReduceTensor, (cuport_dnn_handle h, cuport_dnn_reduction desc, \
    void* indices, size_t index_bytes, void* workspace, size_t workspace_bytes, \
    const void* alpha, cuport_dnn_tensor x_desc, const void* x, const void* beta, \
    cuport_dnn_tensor y_desc, void* y), (h, desc, indices, index_bytes, workspace, \
    workspace_bytes, alpha, x_desc, x, beta, y_desc, y)) \
  X(queues, activation_forward, cudnnActivationForward, (cuport_dnn_handle h, \
    cuport_dnn_activation desc, const void* alpha, cuport_dnn_tensor x_desc, const void* x, \
    const void* beta, cuport_dnn_tensor y_desc, void* y), (h, desc, alpha, x_desc, x, beta, \
    y_desc, y)) \
  X(queues, activation_backward, cudnnActivationBackward, (cuport_dnn_handle h, \
    cuport_dnn_activation desc, const void* alpha, cuport_dnn_tensor y_desc, const void* y, \
    cuport_dnn_tensor dy_desc, const void* dy, cuport_dnn_tensor x_desc, const void* x, \
    const void* beta, cuport_dnn_tensor dx_desc, void* dx), (h, desc, alpha, y_desc, y, dy_desc, \
    dy, x_desc, x, beta, dx_desc, dx)) \
  X(queues, pooling_forward, cudnnPoolingForward, (cuport_dnn_handle h, cuport_dnn_pooling desc, \
    const void* alpha, cuport_dnn_tensor x_desc, const void* x, const void* beta, \
    cuport_dnn_tensor y_desc, void* y), (h, desc, alpha, x_desc, x, beta, y_desc, y)) \
  X(queues, pooling_backward, cudnnPoolingBackward, (cuport_dnn_handle h, \
    cuport_dnn_pooling desc, const void* alpha, cuport_dnn_tensor y_desc, const void* y, \
    cuport_dnn_tensor dy_desc, const void* dy, cuport_dnn_tensor x_desc, const void* x, \
    const void* beta, cuport_dnn_tensor dx_desc, void* dx), (h, desc, alpha, y_desc, y, dy_desc, \
    dy, x_desc, x, beta, dx_desc, dx)) \
  X(queues, softmax_forward, cudnnSoftmaxForward, (cuport_dnn_handle h, \
    cuport_dnn_softmax_algorithm algorithm, cuport_dnn_softmax_mode mode, const void* alpha, \
    cuport_dnn_tensor x_desc, const void* x, const void* beta, cuport_dnn_tensor y_desc, \
    void* y), (h, algorithm, mode, alpha, x_desc, x, beta, y_desc, y)) \
  X(queues, softmax_backward, cudnnSoftmaxBackward, (cuport_dnn_handle h, \
    cuport_dnn_softmax_algorithm algorithm, cuport_dnn_softmax_mode mode, const void* alpha, \
    cuport_dnn_tensor y_desc, const void* y, cuport_dnn_tensor dy_desc, const void* dy, \
    const void* beta, cuport_dnn_tensor dx_desc, void* dx), (h, algorithm, mode, alpha, y_desc, \
    y, dy_desc, dy, beta, dx_desc, dx)) \
  X(queues, lrn_forward, cudnnLRNCrossChannelForward, (cuport_dnn_handle h, cuport_dnn_lrn desc, \
    cuport_dnn_lrn_mode mode, const void* alpha, cuport_dnn_tensor x_desc, const void* x, \
    const void* beta, cuport_dnn_tensor y_desc, void* y), (h, desc, mode, alpha, x_desc, x, beta, \
    y_desc, y)) \
  X(queues, lrn_backward, cudnnLRNCrossChannelBackward, (cuport_dnn_handle h, \
    cuport_dnn_lrn desc, cuport_dnn_lrn_mode mode, const void* alpha, cuport_dnn_tensor y_desc, \
    const void* y, cuport_dnn_tensor dy_desc, const void* dy, cuport_dnn_tensor x_desc, \
    const void* x, const void* beta, cuport_dnn_tensor dx_desc, void* dx), (h, desc, mode, alpha, \
    y_desc, y, dy_desc, dy, x_desc, x, beta, dx_desc, dx)) \
  X(queues, batch_norm_inference, cudnnBatchNormalizationForwardInference, (cuport_dnn_handle h, \
    cuport_dnn_batch_norm_mode mode, const void* alpha, const void* beta, \
    cuport_dnn_tensor x_desc, const void* x, cuport_dnn_tensor y_desc, void* y, \
    cuport_dnn_tensor stats_desc, const void* scale, const void* bias, const void* mean, \
    const void* variance, double epsilon), (h, mode, alpha, beta, x_desc, x, y_desc, y, \
    stats_desc, scale, bias, mean, variance, epsilon)) \
  X(queues, batch_norm_training, cudnnBatchNormalizationForwardTraining, (cuport_dnn_handle h, \
    cuport_dnn_batch_norm_mode mode, const void* alpha, const void* beta, \
    cuport_dnn_tensor x_desc, const void* x, cuport_dnn_tensor y_desc, void* y, \
    cuport_dnn_tensor stats_desc, const void* scale, const void* bias, double weight, \
    void* running_mean, void* running_variance, double epsilon, void* saved_mean, \
    void* saved_inverse), (h, mode, alpha, beta, x_desc, x, y_desc, y, stats_desc, scale, bias, \
    weight, running_mean, running_variance, epsilon, saved_mean, saved_inverse)) \
  X(queues, batch_norm_backward, cudnnBatchNormalizationBackward, (cuport_dnn_handle h, \
    cuport_dnn_batch_norm_mode mode, const void* alpha, const void* beta, \
    const void* stats_alpha, const void* stats_beta, cuport_dnn_tensor x_desc, const void* x, \
    cuport_dnn_tensor dy_desc, const void* dy, cuport_dnn_tensor dx_desc, void* dx, \
    cuport_dnn_tensor stats_desc, const void* scale, void* dscale, void* dbias, double epsilon, \
    const void* saved_mean, const void* saved_inverse), (h, mode, alpha, beta, stats_alpha, \
    stats_beta, x_desc, x, dy_desc, dy, dx_desc, dx, stats_desc, scale, dscale, dbias, epsilon, \
    saved_mean, saved_inverse)) \
  X(queues, fused_batch_norm_training, cudnnBatchNormalizationForwardTrainingEx, \
    (cuport_dnn_handle h, cuport_dnn_batch_norm_mode mode, cuport_dnn_batch_norm_ops steps, \
    const void* alpha, const void* beta, cuport_dnn_tensor x_desc, const void* x, \
    cuport_dnn_tensor z_desc, const void* z, cuport_dnn_tensor y_desc, void* y, \
    cuport_dnn_tensor stats_desc, const void* scale, const void* bias, double weight, \
    void* running_mean, void* running_variance, double epsilon, void* saved_mean, \
    void* saved_inverse, cuport_dnn_activation act, void* workspace, size_t workspace_bytes, \
    void* reserve, size_t reserve_bytes), (h, mode, steps, alpha, beta, x_desc, x, z_desc, z, \
    y_desc, y, stats_desc, scale, bias, weight, running_mean, running_variance, epsilon, \
    saved_mean, saved_inverse, act, workspace, workspace_bytes, reserve, reserve_bytes)) \
  X(queues, fused_batch_norm_backward, cudnnBatchNormalizationBackwardEx, (cuport_dnn_handle h, \
    cuport_dnn_batch_norm_mode mode, cuport_dnn_batch_norm_ops steps, const void* alpha, \
    const void* beta, const void* stats_alpha, const void* stats_beta, cuport_dnn_tensor x_desc, \
    const void* x, cuport_dnn_tensor y_desc, const void* y, cuport_dnn_tensor dy_desc, \
    const void* dy, cuport_dnn_tensor dz_desc, void* dz, cuport_dnn_tensor dx_desc, void* dx, \
    cuport_dnn_tensor stats_desc, const void* scale, const void* bias, void* dscale, void* dbias, \
    double epsilon, const void* saved_mean, const void* saved_inverse, cuport_dnn_activation act, \
    void* workspace, size_t workspace_bytes, void* reserve, size_t reserve_bytes), (h, mode, \
    steps, alpha, beta, stats_alpha, stats_beta, x_desc, x, y_desc, y, dy_desc, dy, dz_desc, dz, \
    dx_desc, dx, stats_desc, scale, bias, dscale, dbias, epsilon, saved_mean, saved_inverse, act, \
    workspace, workspace_bytes, reserve, reserve_bytes)) \
  X(queues, set_dropout, cudnnSetDropoutDescriptor, (cuport_dnn_dropout desc, \
    cuport_dnn_handle h, float rate, void* states, size_t bytes, unsigned long long seed), (desc, \
    h, rate, states, bytes, seed)) \
  X(queues, dropout_forward, cudnnDropoutForward, (cuport_dnn_handle h, cuport_dnn_dropout desc, \
    cuport_dnn_tensor x_desc, const void* x, cuport_dnn_tensor y_desc, void* y, void* reserve, \
    size_t reserve_bytes), (h, desc, x_desc, x, y_desc, y, reserve, reserve_bytes)) \
  X(queues, dropout_backward, cudnnDropoutBackward, (cuport_dnn_handle h, \
    cuport_dnn_dropout desc, cuport_dnn_tensor dy_desc, const void* dy, \
    cuport_dnn_tensor dx_desc, void* dx, void* reserve, size_t reserve_bytes), (h, desc, dy_desc, \
    dy, dx_desc, dx, reserve, reserve_bytes))

/* These are not passed on as they are. */
#define CUPORT_DNN_OWN_ROUTINES(X) \
  X(own, create, cudnnCreate, (cuport_dnn_handle* result), (result)) \
  X(own, destroy, cudnnDestroy, (cuport_dnn_handle h), (h)) \
  X(own, set_stream, cudnnSetStream, (cuport_dnn_handle h, cuport_library_stream stream), (h, \
    stream)) \
  X(own, get_stream, cudnnGetStream, (cuport_dnn_handle h, cuport_library_stream* stream), (h, \
    stream)) \
  X(own, choose_forward_algorithm, cudnnGetConvolutionForwardAlgorithm, (cuport_dnn_handle h, \
    cuport_dnn_tensor x, cuport_dnn_filter w, cuport_dnn_convolution desc, cuport_dnn_tensor y, \
    cuport_dnn_preference wish, size_t limit, cuport_dnn_forward_algorithm* chosen), (h, x, w, \
    desc, y, wish, limit, chosen)) \
  X(own, choose_data_algorithm, cudnnGetConvolutionBackwardDataAlgorithm, (cuport_dnn_handle h, \
    cuport_dnn_filter w, cuport_dnn_tensor dy, cuport_dnn_convolution desc, cuport_dnn_tensor dx, \
    cuport_dnn_preference wish, size_t limit, cuport_dnn_data_algorithm* chosen), (h, w, dy, \
    desc, dx, wish, limit, chosen)) \
  X(own, choose_filter_algorithm, cudnnGetConvolutionBackwardFilterAlgorithm, \
    (cuport_dnn_handle h, cuport_dnn_tensor x, cuport_dnn_tensor dy, cuport_dnn_convolution desc, \
    cuport_dnn_filter dw, cuport_dnn_preference wish, size_t limit, \
    cuport_dnn_filter_algorithm* chosen), (h, x, dy, desc, dw, wish, limit, chosen))
/* clang-format on */
