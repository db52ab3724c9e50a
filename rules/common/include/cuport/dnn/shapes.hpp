// Tensors in device memory, the settings of layers, and how a call fails.
#pragma once

#include <cuport/dnn/types.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace cuport::dnn::detail {

using numbers = std::array<int, CUPORT_DNN_DIM_MAX>;

// One with a text is a failure that cuDNN would not have had.
struct failure : std::runtime_error {
  failure(status code, const std::string& text) : runtime_error(text), code(code) {}
  status code;
};

inline void expect(bool condition) {
  if (!condition)
    throw failure(status::bad_param, "");
}

[[noreturn]] inline void refuse(const std::string& what) {
  throw failure(status::not_supported, "on this device there is no support for " + what);
}

// The object behind a pointer that the program passed.
template <class T> T& given(T* pointer) { return detail::expect(pointer), *pointer; }

constexpr size_t size_of(data_type type) {
  switch (type) {
  case data_type::i8:
  case data_type::u8:
    return 1;
  case data_type::f16:
  case data_type::bf16:
    return 2;
  case data_type::f64:
  case data_type::i64:
    return 8;
  default:
    return 4;
  }
}

// The dimensions are the batch, the channels and those of space, whatever the strides.
struct view {
  void* data = nullptr;
  data_type type = data_type::f32;
  int rank = 0;
  numbers sizes = {}, strides = {};

  int count(int from = 0) const {
    int product = 1;
    for (int d = from; d < rank; ++d)
      product *= sizes[d];
    return product;
  }

  int64_t span() const {
    int64_t last = 0;
    for (int d = 0; d < rank; ++d)
      last += int64_t(sizes[d] - 1) * strides[d];
    return last + 1;
  }

  // With no gaps.
  view packed(data_type element = data_type::f32, layout order = layout::nchw) const {
    view result{data, element, rank, sizes};
    int next = 1;
    auto place = [&](int d) { result.strides[d] = next, next *= sizes[d]; };
    if (order == layout::nhwc)
      place(1);
    for (int d = rank - 1; d >= 0; --d)
      if (order != layout::nhwc || d != 1)
        place(d);
    return result;
  }

  // For a packed view.
  view reshaped(int n, int c, int rest) const {
    return view{data, type, 4, {n, c, rest, 1}}.packed(type);
  }

  bool has_sizes_of(const view& other) const { return rank == other.rank && sizes == other.sizes; }

  bool lies_as(const view& other) const {
    for (int d = 0; d < rank; ++d)
      if (sizes[d] > 1 && strides[d] != other.strides[d])
        return false;
    return type == other.type;
  }

  // Whether each of its sizes is 1, or that of `whole`.
  bool spreads_to(const view& whole) const {
    for (int d = 0; d < rank; ++d)
      if (sizes[d] != 1 && sizes[d] != whole.sizes[d])
        return false;
    return rank == whole.rank;
  }
};

// How a filter or a pool moves over the dimensions of space.
struct movement {
  int rank = 0;
  numbers pad = {}, stride = {};

  int positions(int d, int size, int window) const {
    detail::expect(size + 2 * pad[d] >= window);
    return 1 + (size + 2 * pad[d] - window) / stride[d];
  }
};

// A tensor as the operand of a routine.
template <class Descriptor> view at(Descriptor* descriptor, const void* data) {
  view result = detail::given(descriptor);
  detail::expect(data && result.rank);
  if (result.type != data_type::f32 && result.type != data_type::f16 &&
      result.type != data_type::bf16)
    detail::refuse("tensors of other types than float, half and bfloat16");
  result.data = const_cast<void*>(data);
  return result;
}

// A result is stored as `alpha * result + beta * what was there`.
struct blend {
  float alpha = 1, beta = 0;
};

inline float factor(const void* pointer) { return given(static_cast<const float*>(pointer)); }
inline blend blend_of(const void* alpha, const void* beta) { return {factor(alpha), factor(beta)}; }

} // namespace cuport::dnn::detail

// On NVIDIA the descriptors are cuDNN's own, and these are not used.
namespace cuport::dnn::types {

struct tensor_state : detail::view {};

struct filter_state : detail::view {
  layout order = layout::nchw;
};

struct convolution_state : detail::movement {
  detail::numbers dilation = {};
  convolution_mode mode = convolution_mode::cross_correlation;
  data_type compute = data_type::f32;
  math_mode math = math_mode::standard;
  int groups = 1;
};

struct pooling_state : detail::movement {
  detail::numbers window = {};
  pooling_mode mode = pooling_mode::max;
  nan_mode nans = nan_mode::ignore;
};

struct activation_state {
  activation_mode mode = activation_mode::sigmoid;
  nan_mode nans = nan_mode::ignore;
  double coefficient = 0, swish_beta = 1;
};

struct lrn_state {
  unsigned window = 5;
  double alpha = 1e-4, beta = 0.75, k = 2;
};

struct dropout_state {
  float rate = 0;
  uint64_t* generator = nullptr;
};

struct tensor_op_state {
  tensor_op_mode mode = tensor_op_mode::add;
  nan_mode nans = nan_mode::ignore;
};

struct reduction_state {
  reduction_mode mode = reduction_mode::add;
  nan_mode nans = nan_mode::ignore;
  index_mode indices = index_mode::none;
};

} // namespace cuport::dnn::types
