// Sets and reads descriptors.
#pragma once

#include <cuport/dnn/shapes.hpp>

namespace cuport::dnn::detail {

inline void create_tensor(tensor* result) { given(result) = new tensor_state; }
inline void destroy_tensor(tensor desc) { delete desc; }
inline void create_filter(filter* result) { given(result) = new filter_state; }
inline void destroy_filter(filter desc) { delete desc; }
inline void create_convolution(convolution* result) { given(result) = new convolution_state; }
inline void destroy_convolution(convolution desc) { delete desc; }
inline void create_pooling(pooling* result) { given(result) = new pooling_state; }
inline void destroy_pooling(pooling desc) { delete desc; }
inline void create_activation(activation* result) { given(result) = new activation_state; }
inline void destroy_activation(activation desc) { delete desc; }
inline void create_lrn(lrn* result) { given(result) = new lrn_state; }
inline void destroy_lrn(lrn desc) { delete desc; }
inline void create_dropout(dropout* result) { given(result) = new dropout_state; }
inline void destroy_dropout(dropout desc) { delete desc; }
inline void create_tensor_op(tensor_op* result) { given(result) = new tensor_op_state; }
inline void destroy_tensor_op(tensor_op desc) { delete desc; }
inline void create_reduction(reduction* result) { given(result) = new reduction_state; }
inline void destroy_reduction(reduction desc) { delete desc; }

inline numbers numbers_from(const int* values, int count, int least) {
  expect(values && count > 0 && count <= CUPORT_DNN_DIM_MAX);
  expect(*std::min_element(values, values + count) >= least);
  numbers result = {};
  std::copy_n(values, count, result.begin());
  return result;
}

inline void hand_back(const numbers& values, int count, int* to) {
  std::copy_n(values.begin(), std::max(count, 0), &given(to));
}

// One number through each pointer.
template <class... Int> void hand_out(const numbers& values, Int*... to) {
  int d = 0;
  ((given(to) = values[d++]), ...);
}

inline view shape_of(data_type type, int rank, const int* sizes) {
  view shape{nullptr, type, rank, numbers_from(sizes, rank, 1)};
  double count = 1;
  for (int d = 0; d < rank; ++d)
    count *= sizes[d];
  if (count > INT_MAX)
    refuse("tensors of 2^31 elements or more");
  return shape;
}

inline view shape_of(data_type type, layout order, int rank, const int* sizes) {
  if (order != layout::nchw && order != layout::nhwc)
    refuse("layouts other than NCHW and NHWC");
  expect(rank > 1);
  return shape_of(type, rank, sizes).packed(type, order);
}

inline void set_tensor_nd_strided(tensor desc, data_type type, int rank, const int* sizes,
                                  const int* strides) {
  view shape = shape_of(type, rank, sizes);
  shape.strides = numbers_from(strides, rank, 1);
  if (shape.span() > INT_MAX)
    refuse("tensors that span 2^31 elements or more");
  given(desc) = {shape};
}

inline void set_tensor_nd(tensor desc, layout order, data_type type, int rank, const int* sizes) {
  given(desc) = {shape_of(type, order, rank, sizes)};
}

inline void set_tensor_4d(tensor desc, layout order, data_type type, int n, int c, int h, int w) {
  set_tensor_nd(desc, order, type, 4, numbers{n, c, h, w}.data());
}

inline void set_tensor_4d_strided(tensor desc, data_type type, int n, int c, int h, int w,
                                  int n_stride, int c_stride, int h_stride, int w_stride) {
  set_tensor_nd_strided(desc, type, 4, numbers{n, c, h, w}.data(),
                        numbers{n_stride, c_stride, h_stride, w_stride}.data());
}

inline void get_tensor_nd(tensor desc, int wanted, data_type* type, int* rank, int* sizes,
                          int* strides) {
  given(type) = given(desc).type, given(rank) = desc->rank;
  hand_back(desc->sizes, std::min(wanted, desc->rank), sizes);
  hand_back(desc->strides, std::min(wanted, desc->rank), strides);
}

inline void get_tensor_4d(tensor desc, data_type* type, int* n, int* c, int* h, int* w,
                          int* n_stride, int* c_stride, int* h_stride, int* w_stride) {
  given(type) = given(desc).type;
  hand_out(desc->sizes, n, c, h, w);
  hand_out(desc->strides, n_stride, c_stride, h_stride, w_stride);
}

inline void get_tensor_bytes(tensor desc, size_t* bytes) {
  given(bytes) = given(desc).span() * size_of(given(desc).type);
}

inline void set_filter_nd(filter desc, data_type type, layout order, int rank, const int* sizes) {
  given(desc) = {shape_of(type, order, rank, sizes), order};
}

inline void set_filter_4d(filter desc, data_type type, layout order, int k, int c, int h, int w) {
  set_filter_nd(desc, type, order, 4, numbers{k, c, h, w}.data());
}

inline void get_filter_nd(filter desc, int wanted, data_type* type, layout* order, int* rank,
                          int* sizes) {
  given(type) = given(desc).type, given(order) = desc->order, given(rank) = desc->rank;
  hand_back(desc->sizes, std::min(wanted, desc->rank), sizes);
}

inline void get_filter_4d(filter desc, data_type* type, layout* order, int* k, int* c, int* h,
                          int* w) {
  given(type) = given(desc).type, given(order) = desc->order;
  hand_out(desc->sizes, k, c, h, w);
}

inline void get_filter_bytes(filter desc, size_t* bytes) {
  given(bytes) = given(desc).span() * size_of(given(desc).type);
}

inline movement movement_of(int rank, const int* pad, const int* stride) {
  if (rank > 3)
    refuse("more than three dimensions of space");
  return {rank, numbers_from(pad, rank, 0), numbers_from(stride, rank, 1)};
}

inline void set_convolution_nd(convolution desc, int rank, const int* pad, const int* stride,
                               const int* dilation, convolution_mode mode, data_type compute) {
  convolution_state& old = given(desc);
  old = {movement_of(rank, pad, stride),
         numbers_from(dilation, rank, 1),
         mode,
         compute,
         old.math,
         old.groups};
}

inline void set_convolution_2d(convolution desc, int pad_h, int pad_w, int stride_h, int stride_w,
                               int dilation_h, int dilation_w, convolution_mode mode,
                               data_type compute) {
  set_convolution_nd(desc, 2, numbers{pad_h, pad_w}.data(), numbers{stride_h, stride_w}.data(),
                     numbers{dilation_h, dilation_w}.data(), mode, compute);
}

inline void get_convolution_nd(convolution desc, int wanted, int* rank, int* pad, int* stride,
                               int* dilation, convolution_mode* mode, data_type* compute) {
  given(rank) = given(desc).rank, given(mode) = desc->mode, given(compute) = desc->compute;
  hand_back(desc->pad, std::min(wanted, desc->rank), pad);
  hand_back(desc->stride, std::min(wanted, desc->rank), stride);
  hand_back(desc->dilation, std::min(wanted, desc->rank), dilation);
}

inline void get_convolution_2d(convolution desc, int* pad_h, int* pad_w, int* stride_h,
                               int* stride_w, int* dilation_h, int* dilation_w,
                               convolution_mode* mode, data_type* compute) {
  given(mode) = given(desc).mode, given(compute) = desc->compute;
  hand_out(desc->pad, pad_h, pad_w);
  hand_out(desc->stride, stride_h, stride_w);
  hand_out(desc->dilation, dilation_h, dilation_w);
}

inline void set_convolution_math(convolution desc, math_mode math) { given(desc).math = math; }
inline void get_convolution_math(convolution desc, math_mode* math) {
  given(math) = given(desc).math;
}

inline void set_convolution_groups(convolution desc, int groups) {
  expect(groups > 0);
  given(desc).groups = groups;
}

inline void get_convolution_groups(convolution desc, int* groups) {
  given(groups) = given(desc).groups;
}

inline numbers output_of(const convolution_state& conv, const view& x, const view& w) {
  expect(conv.rank && x.rank == conv.rank + 2 && w.rank == x.rank);
  expect(x.sizes[1] == w.sizes[1] * conv.groups && w.sizes[0] % conv.groups == 0);
  numbers sizes = {x.sizes[0], w.sizes[0]};
  for (int d = 0; d < conv.rank; ++d)
    sizes[d + 2] = conv.positions(d, x.sizes[d + 2], (w.sizes[d + 2] - 1) * conv.dilation[d] + 1);
  return sizes;
}

inline void convolution_output_nd(convolution desc, tensor x, filter weights, int rank,
                                  int* sizes) {
  hand_back(output_of(given(desc), given(x), given(weights)), std::min(rank, given(x).rank), sizes);
}

inline void convolution_output_2d(convolution desc, tensor x, filter weights, int* n, int* c,
                                  int* h, int* w) {
  hand_out(output_of(given(desc), given(x), given(weights)), n, c, h, w);
}

inline void set_pooling_nd(pooling desc, pooling_mode mode, nan_mode nans, int rank,
                           const int* window, const int* pad, const int* stride) {
  given(desc) = {movement_of(rank, pad, stride), numbers_from(window, rank, 1), mode, nans};
}

inline void set_pooling_2d(pooling desc, pooling_mode mode, nan_mode nans, int window_h,
                           int window_w, int pad_h, int pad_w, int stride_h, int stride_w) {
  set_pooling_nd(desc, mode, nans, 2, numbers{window_h, window_w}.data(),
                 numbers{pad_h, pad_w}.data(), numbers{stride_h, stride_w}.data());
}

inline void get_pooling_nd(pooling desc, int wanted, pooling_mode* mode, nan_mode* nans, int* rank,
                           int* window, int* pad, int* stride) {
  given(rank) = given(desc).rank, given(mode) = desc->mode, given(nans) = desc->nans;
  hand_back(desc->window, std::min(wanted, desc->rank), window);
  hand_back(desc->pad, std::min(wanted, desc->rank), pad);
  hand_back(desc->stride, std::min(wanted, desc->rank), stride);
}

inline void get_pooling_2d(pooling desc, pooling_mode* mode, nan_mode* nans, int* window_h,
                           int* window_w, int* pad_h, int* pad_w, int* stride_h, int* stride_w) {
  given(mode) = given(desc).mode, given(nans) = desc->nans;
  hand_out(desc->window, window_h, window_w);
  hand_out(desc->pad, pad_h, pad_w);
  hand_out(desc->stride, stride_h, stride_w);
}

inline numbers output_of(const pooling_state& pool, const view& x) {
  expect(pool.rank && x.rank == pool.rank + 2);
  numbers sizes = x.sizes;
  for (int d = 0; d < pool.rank; ++d)
    sizes[d + 2] = pool.positions(d, x.sizes[d + 2], pool.window[d]);
  return sizes;
}

inline void pooling_output_nd(pooling desc, tensor x, int rank, int* sizes) {
  hand_back(output_of(given(desc), given(x)), std::min(rank, given(x).rank), sizes);
}

inline void pooling_output_2d(pooling desc, tensor x, int* n, int* c, int* h, int* w) {
  hand_out(output_of(given(desc), given(x)), n, c, h, w);
}

inline void set_activation(activation desc, activation_mode mode, nan_mode nans,
                           double coefficient) {
  expect(mode >= activation_mode::sigmoid && mode <= activation_mode::swish);
  given(desc) = {mode, nans, coefficient, given(desc).swish_beta};
}

inline void get_activation(activation desc, activation_mode* mode, nan_mode* nans,
                           double* coefficient) {
  given(mode) = given(desc).mode, given(nans) = desc->nans, given(coefficient) = desc->coefficient;
}

inline void set_swish_beta(activation desc, double beta) { given(desc).swish_beta = beta; }

inline void set_lrn(lrn desc, unsigned window, double alpha, double beta, double k) {
  expect(window >= CUPORT_DNN_LRN_MIN_N && window <= CUPORT_DNN_LRN_MAX_N &&
         beta >= CUPORT_DNN_LRN_MIN_BETA && k >= CUPORT_DNN_LRN_MIN_K);
  given(desc) = {window, alpha, beta, k};
}

inline void get_lrn(lrn desc, unsigned* window, double* alpha, double* beta, double* k) {
  auto offer = [](auto* to, auto value) { to ? void(*to = value) : void(); };
  offer(window, given(desc).window), offer(alpha, desc->alpha), offer(beta, desc->beta),
      offer(k, desc->k);
}

inline void set_tensor_op(tensor_op desc, tensor_op_mode mode, data_type compute, nan_mode nans) {
  expect(mode >= tensor_op_mode::add && mode <= tensor_op_mode::complement);
  given(desc) = {mode, nans};
}

inline void set_reduction(reduction desc, reduction_mode mode, data_type compute, nan_mode nans,
                          index_mode indices, index_type width) {
  expect(mode >= reduction_mode::add && mode <= reduction_mode::mul_no_zeros);
  if (indices != index_mode::none && width != index_type::u32)
    refuse("indices that do not have 32 bits");
  given(desc) = {mode, nans, indices};
}

inline void derive_batch_norm(tensor result, tensor x, batch_norm_mode mode) {
  view shape = given(x);
  for (int d = 0; d < shape.rank; ++d)
    if (d == 0 || (d > 1 && mode != batch_norm_mode::per_activation))
      shape.sizes[d] = 1;
  given(result) = {shape.packed(shape.type == data_type::f64 ? shape.type : data_type::f32)};
}

} // namespace cuport::dnn::detail
