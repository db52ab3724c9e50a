// One kernel for all work on single elements. It also changes types and layouts, and blends
// results as cuDNN does, which oneDNN and MIOpen do for few routines.
#pragma once

#include <cuport/dnn/platform.hpp>
#include <cuport/dnn/shapes.hpp>

#include <cmath>
#include <initializer_list>

namespace cuport::dnn::detail {

// The inputs are a to d, and the parameters p and q. The first six are those of `tensor_op_mode`.
enum class formula {
  add,
  mul,
  min,
  max,
  sqrt,
  complement,
  copy,
  constant,
  activate,
  slope, // of the activation, at input a and output b, times c
  magnitude,
  one_for_zero,
  for_nan,
  is_nan,
  nan_where,
  where_equal,
  inverse_deviation,
  variance,
  normalize,
  seed,
  advance,
  draw,
};

struct operation {
  formula which;
  float p = 1, q = 1;
  nan_mode nans = nan_mode::propagate;
  activation_mode curve = activation_mode::identity;
  uint64_t* generator = nullptr;
  uint64_t seed = 0;
};

struct elementwise {
  static constexpr int most = 5, dimensions = CUPORT_DNN_DIM_MAX;
  operation op;
  blend mix;
  int rank, inputs, sizes[dimensions];
  struct {
    void* data; // Without any, an input's value is its element's offset.
    data_type type;
    int strides[dimensions];
  } operands[most]; // the output first

  CUPORT_DNN_DEVICE void operator()(unsigned index) const {
    if (op.which == formula::seed || op.which == formula::advance)
      return void(*op.generator = scramble(op.which == formula::seed ? op.seed : *op.generator));
    int at[most] = {};
    for (unsigned d = 0, rest = index; d < unsigned(rank); ++d) {
      unsigned above = d + 1 < unsigned(rank) ? rest / sizes[d] : 0;
#pragma unroll
      for (int k = 0; k < most; ++k)
        at[k] += int(rest - above * sizes[d]) * operands[k].strides[d];
      rest = above;
    }
    auto input = [&](int k) { return k <= inputs ? load(k, at[k]) : 0.0f; };
    float value = mix.alpha * evaluate(index, input(1), input(2), input(3), input(4));
    store(at[0], mix.beta == 0 ? value : value + mix.beta * load(0, at[0]));
  }

private:
  CUPORT_DNN_DEVICE static uint64_t scramble(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  CUPORT_DNN_DEVICE float load(int k, int at) const {
    void* data = operands[k].data;
    if (!data)
      return at;
    switch (operands[k].type) {
    case data_type::f16:
      return static_cast<float16*>(data)[at];
    case data_type::bf16:
      return __builtin_bit_cast(float, uint32_t(static_cast<uint16_t*>(data)[at]) << 16);
    case data_type::u8:
      return static_cast<uint8_t*>(data)[at];
    default:
      return static_cast<float*>(data)[at];
    }
  }

  CUPORT_DNN_DEVICE void store(int at, float value) const {
    void* data = operands[0].data;
    uint32_t bits = __builtin_bit_cast(uint32_t, value);
    switch (operands[0].type) {
    case data_type::f16:
      return void(static_cast<float16*>(data)[at] = float16(value));
    case data_type::bf16:
      bits = value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
      return void(static_cast<uint16_t*>(data)[at] = uint16_t(bits));
    case data_type::u8:
      return void(static_cast<uint8_t*>(data)[at] = uint8_t(value));
    case data_type::i32:
      return void(static_cast<int*>(data)[at] = int(value));
    default:
      static_cast<float*>(data)[at] = value;
    }
  }

  CUPORT_DNN_DEVICE float larger(float a, float b) const {
    return op.nans == nan_mode::propagate && (a != a || b != b) ? a + b : std::fmax(a, b);
  }

  CUPORT_DNN_DEVICE static float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

  CUPORT_DNN_DEVICE float activate(float x) const {
    switch (op.curve) {
    case activation_mode::sigmoid:
      return sigmoid(x);
    case activation_mode::relu:
      return larger(x, 0);
    case activation_mode::tanh:
      return std::tanh(x);
    case activation_mode::clipped_relu:
      return x > op.p ? op.p : larger(x, 0);
    case activation_mode::elu:
      return x > 0 ? x : op.p * std::expm1(x);
    case activation_mode::swish:
      return x * sigmoid(op.q * x);
    default:
      return x;
    }
  }

  CUPORT_DNN_DEVICE float slope(float x, float y, float dy) const {
    switch (op.curve) {
    case activation_mode::sigmoid:
      return dy * y * (1 - y);
    case activation_mode::relu:
      return x > 0 ? dy : 0;
    case activation_mode::tanh:
      return dy * (1 - y * y);
    case activation_mode::clipped_relu:
      return x > 0 && x <= op.p ? dy : 0;
    case activation_mode::elu:
      return x >= 0 ? dy : dy * (y + op.p);
    case activation_mode::swish: {
      float gate = sigmoid(op.q * x);
      return dy * gate * (1 + op.q * x * (1 - gate));
    }
    default:
      return dy;
    }
  }

  CUPORT_DNN_DEVICE float evaluate(unsigned index, float a, float b, float c, float d) const {
    const float p = op.p, q = op.q;
    switch (op.which) {
    case formula::add:
      return p * a + q * b;
    case formula::mul:
      return p * a * (q * b);
    case formula::min:
      return -larger(-p * a, -q * b);
    case formula::max:
      return larger(p * a, q * b);
    case formula::sqrt:
      return std::sqrt(p * a);
    case formula::complement:
      return 1 - p * a;
    case formula::constant:
      return p;
    case formula::activate:
      return activate(a);
    case formula::slope:
      return slope(a, b, c);
    case formula::magnitude:
      return std::fabs(a);
    case formula::one_for_zero:
      return a == 0 ? 1 : a;
    case formula::for_nan:
      return a != a ? p : a;
    case formula::is_nan:
      return a != a;
    case formula::nan_where:
      return b > 0 ? NAN : a;
    case formula::where_equal:
      return a == b || (a != a && b != b) ? c : p;
    case formula::inverse_deviation:
      return 1 / std::sqrt(a + p);
    case formula::variance:
      return larger(1 / (a * a) - p, 0);
    case formula::normalize:
      return (a - b) * c + d;
    case formula::draw:
      return uint32_t(scramble(*op.generator ^ scramble(index)) >> 40) * 0x1p-24f >= p;
    default:
      return a;
    }
  }
};

// An input with a size of 1 is repeated along that dimension.
inline void apply(lane& on, const operation& op, const view& to, std::initializer_list<view> from,
                  blend mix = {}) {
  std::array<view, elementwise::most> all = {to};
  std::copy(from.begin(), from.end(), all.begin() + 1);
  for (const view& input : from)
    expect(input.spreads_to(to));
  numbers order = {0, 1, 2, 3, 4, 5, 6, 7};
  std::sort(order.begin(), order.begin() + to.rank,
            [&](int a, int b) { return std::abs(to.strides[a]) < std::abs(to.strides[b]); });

  elementwise kernel = {op, mix, 0, int(from.size()), {}, {}};
  for (int k = 0; k < kernel.most; ++k)
    kernel.operands[k] = {all[k].data, all[k].type, {}};
  // Dimensions that follow each other in every operand become one.
  for (int i = 0; i < to.rank; ++i) {
    const int d = order[i], last = kernel.rank - 1;
    if (to.sizes[d] == 1)
      continue;
    auto stride = [&](int k) { return all[k].sizes[d] > 1 ? all[k].strides[d] : 0; };
    bool follows = last >= 0;
    for (int k = 0; follows && k < kernel.most; ++k)
      follows = stride(k) == int64_t(kernel.operands[k].strides[last]) * kernel.sizes[last];
    if (follows) {
      kernel.sizes[last] *= to.sizes[d];
      continue;
    }
    for (int k = 0; k < kernel.most; ++k)
      kernel.operands[k].strides[kernel.rank] = stride(k);
    kernel.sizes[kernel.rank++] = to.sizes[d];
  }
  detail::for_each(on, to.count(), kernel);
}

} // namespace cuport::dnn::detail
