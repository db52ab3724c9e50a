// The heavy steps on AMD GPUs, by MIOpen.
#pragma once

#include <cuport/dnn/layers.hpp>
#include <cuport/library/shared_object.hpp>

// Defined otherwise to check each call and number against MIOpen's header.
#ifndef CUPORT_MIOPEN
#define CUPORT_MIOPEN(function, ...) check(#function, miopen.call(#function, __VA_ARGS__))
#define CUPORT_MIOPEN_NUMBER(name, value) value
#endif

#define CUPORT_MIOPEN_OBJECT(kind)                                                                 \
  [&] {                                                                                            \
    void* made = nullptr;                                                                          \
    CUPORT_MIOPEN(miopenCreate##kind, &made);                                                      \
    return object(made, [](void* it) { miopen.call("miopenDestroy" #kind, it); });                 \
  }()

namespace cuport::dnn::detail {

inline const vendor::library miopen{"MIOpen", "libMIOpen.so.1", "the package miopen-hip"};

class miopen_engine final : public engine {
public:
  struct solution {
    float time;
    size_t workspace_size;
    uint64_t solution_id;
    int algorithm;
  };

  explicit miopen_engine(worker& w) : w(w) {
    CUPORT_MIOPEN(miopenCreateWithStream, &made, native_stream(w.on));
  }
  ~miopen_engine() override {
    if (detail::finish(w.on))
      miopen.call("miopenDestroy", made);
  }

  bool takes(data_type) const override { return true; }

  void convolve(direction way, const convolution_state& how, view x, view k, view y) override {
    object conv = CUPORT_MIOPEN_OBJECT(ConvolutionDescriptor);
    object xs = describe(x), ks = describe(k), ys = describe(y);
    void *c = conv.get(), *xd = xs.get(), *kd = ks.get(), *yd = ys.get();
    CUPORT_MIOPEN(miopenInitConvolutionNdDescriptor, c, how.rank, how.pad.data(), how.stride.data(),
                  how.dilation.data(), CUPORT_MIOPEN_NUMBER(miopenConvolution, 0));
    CUPORT_MIOPEN(miopenSetConvolutionGroupCount, c, how.groups);
    solution best = {};
    size_t found = 0, wanted = 1;
    if (way == direction::forward)
      CUPORT_MIOPEN(miopenConvolutionForwardGetSolution, handle(), kd, xd, c, yd, wanted, &found,
                    &best);
    else if (way == direction::data)
      CUPORT_MIOPEN(miopenConvolutionBackwardDataGetSolution, handle(), yd, kd, c, xd, wanted,
                    &found, &best);
    else
      CUPORT_MIOPEN(miopenConvolutionBackwardWeightsGetSolution, handle(), yd, xd, c, kd, wanted,
                    &found, &best);
    if (!found)
      refuse("this convolution");
    void* space = space_of(best.workspace_size);
    if (way == direction::forward)
      CUPORT_MIOPEN(miopenConvolutionForwardImmediate, handle(), kd, k.data, xd, x.data, c, yd,
                    y.data, space, best.workspace_size, best.solution_id);
    else if (way == direction::data)
      CUPORT_MIOPEN(miopenConvolutionBackwardDataImmediate, handle(), yd, y.data, kd, k.data, c, xd,
                    x.data, space, best.workspace_size, best.solution_id);
    else
      CUPORT_MIOPEN(miopenConvolutionBackwardWeightsImmediate, handle(), yd, y.data, xd, x.data, c,
                    kd, k.data, space, best.workspace_size, best.solution_id);
  }

  void pool(const pooling_state& how, view x, view y, view dy, view dx) override {
    if (y.sizes != output_of(how, x))
      refuse("pooling into a tensor of other sizes than its output's");
    object desc = CUPORT_MIOPEN_OBJECT(PoolingDescriptor), xs = describe(x), ys = describe(y);
    const bool backward = dx.data, indexed = backward && takes_largest(how);
    int mode = takes_largest(how) ? CUPORT_MIOPEN_NUMBER(miopenPoolingMax, 0)
               : how.mode == pooling_mode::average_with_padding
                   ? CUPORT_MIOPEN_NUMBER(miopenPoolingAverageInclusive, 2)
                   : CUPORT_MIOPEN_NUMBER(miopenPoolingAverage, 1);
    CUPORT_MIOPEN(miopenSetNdPoolingDescriptor, desc.get(), mode, how.rank, how.window.data(),
                  how.pad.data(), how.stride.data());
    CUPORT_MIOPEN(miopenSetPoolingIndexType, desc.get(),
                  CUPORT_MIOPEN_NUMBER(miopenIndexUint32, 2));
    CUPORT_MIOPEN(miopenSetPoolingWorkSpaceIndexMode, desc.get(),
                  CUPORT_MIOPEN_NUMBER(miopenPoolingWorkspaceIndexImage, 1));
    size_t bytes = 0;
    if (indexed)
      CUPORT_MIOPEN(miopenPoolingGetWorkSpaceSizeV2, desc.get(), ys.get(), &bytes);
    void* space = space_of(bytes);
    if (indexed || !backward)
      CUPORT_MIOPEN(miopenPoolingForward, handle(), desc.get(), &one, xs.get(), x.data, &zero,
                    ys.get(), y.data, indexed, space, bytes);
    if (backward)
      CUPORT_MIOPEN(miopenPoolingBackward, handle(), desc.get(), &one, ys.get(), y.data, ys.get(),
                    dy.data, xs.get(), x.data, &zero, xs.get(), dx.data, space);
  }

  void response_norm(const lrn_state& how, view x, view y, view dy, view dx) override {
    object desc = CUPORT_MIOPEN_OBJECT(LRNDescriptor), shape = describe(x);
    const bool backward = dx.data;
    CUPORT_MIOPEN(miopenSetLRNDescriptor, desc.get(),
                  CUPORT_MIOPEN_NUMBER(miopenLRNCrossChannel, 1), how.window, how.alpha, how.beta,
                  how.k);
    size_t bytes = 0;
    if (backward)
      CUPORT_MIOPEN(miopenLRNGetWorkSpaceSize, shape.get(), &bytes);
    void *space = space_of(bytes), *all = shape.get();
    CUPORT_MIOPEN(miopenLRNForward, handle(), desc.get(), &one, all, x.data, &zero, all, y.data,
                  backward, space);
    if (backward)
      CUPORT_MIOPEN(miopenLRNBackward, handle(), desc.get(), &one, all, y.data, all, dy.data, all,
                    x.data, &zero, all, dx.data, space);
  }

  void softmax(bool log, view x, view y) override {
    object shape = describe(x);
    CUPORT_MIOPEN(miopenSoftmaxForward_V2, handle(), &one, shape.get(), x.data, &zero, shape.get(),
                  y.data, log ? logarithmic : accurate, by_channel);
  }

  void softmax_backward(bool log, view y, view dy, view dx) override {
    object shape = describe(y);
    CUPORT_MIOPEN(miopenSoftmaxBackward_V2, handle(), &one, shape.get(), y.data, shape.get(),
                  dy.data, &zero, shape.get(), dx.data, log ? logarithmic : accurate, by_channel);
  }

  void batch_norm(view x, view y, view scale, view bias, float epsilon, view mean,
                  view inverse) override {
    object shape = describe(x), stats = describe(x.reshaped(1, x.sizes[1], 1));
    void* none = nullptr;
    CUPORT_MIOPEN(miopenBatchNormalizationForwardTraining, handle(), spatial, &one, &zero,
                  shape.get(), x.data, shape.get(), y.data, stats.get(), scale.data, bias.data, 1.0,
                  none, none, double(epsilon), mean.data, inverse.data);
  }

  // With saved statistics, epsilon is not used.
  void batch_norm_backward(view x, view dy, view dx, view scale, view mean, view inverse,
                           view dscale, view dbias) override {
    object shape = describe(x), stats = describe(x.reshaped(1, x.sizes[1], 1));
    CUPORT_MIOPEN(miopenBatchNormalizationBackward, handle(), spatial, &one, &zero, &one, &zero,
                  shape.get(), x.data, shape.get(), dy.data, shape.get(), dx.data, stats.get(),
                  scale.data, dscale.data, dbias.data, 1e-5, mean.data, inverse.data);
  }

  void reduce(reduction_mode mode, view x, view y) override {
    object desc = CUPORT_MIOPEN_OBJECT(ReduceTensorDescriptor), xs = describe(x), ys = describe(y);
    const int modes[] = {CUPORT_MIOPEN_NUMBER(MIOPEN_REDUCE_TENSOR_ADD, 0),
                         CUPORT_MIOPEN_NUMBER(MIOPEN_REDUCE_TENSOR_MUL, 1),
                         CUPORT_MIOPEN_NUMBER(MIOPEN_REDUCE_TENSOR_MIN, 2),
                         CUPORT_MIOPEN_NUMBER(MIOPEN_REDUCE_TENSOR_MAX, 3)};
    CUPORT_MIOPEN(miopenSetReduceTensorDescriptor, desc.get(), modes[mode], single,
                  CUPORT_MIOPEN_NUMBER(MIOPEN_NOT_PROPAGATE_NAN, 0),
                  CUPORT_MIOPEN_NUMBER(MIOPEN_REDUCE_TENSOR_NO_INDICES, 0),
                  CUPORT_MIOPEN_NUMBER(MIOPEN_32BIT_INDICES, 0));
    size_t bytes = 0;
    CUPORT_MIOPEN(miopenGetReductionWorkspaceSize, handle(), desc.get(), xs.get(), ys.get(),
                  &bytes);
    CUPORT_MIOPEN(miopenReduceTensor, handle(), desc.get(), space_of(0), size_t(0), space_of(bytes),
                  bytes, &one, xs.get(), x.data, &zero, ys.get(), y.data);
  }

private:
  using object = std::shared_ptr<void>;
  static constexpr float one = 1, zero = 0;
  static constexpr int single = CUPORT_MIOPEN_NUMBER(miopenFloat, 1);
  static constexpr int spatial = CUPORT_MIOPEN_NUMBER(miopenBNSpatial, 1);
  static constexpr int accurate = CUPORT_MIOPEN_NUMBER(MIOPEN_SOFTMAX_ACCURATE, 1);
  static constexpr int logarithmic = CUPORT_MIOPEN_NUMBER(MIOPEN_SOFTMAX_LOG, 2);
  static constexpr int by_channel = CUPORT_MIOPEN_NUMBER(MIOPEN_SOFTMAX_MODE_CHANNEL, 1);

  static void check(const char* function, int result) {
    if (result)
      throw failure(status::execution_failed,
                    function + (" failed with status " + std::to_string(result)));
  }

  static object describe(const view& x) {
    object desc = CUPORT_MIOPEN_OBJECT(TensorDescriptor);
    int type = x.type == data_type::f16    ? CUPORT_MIOPEN_NUMBER(miopenHalf, 0)
               : x.type == data_type::bf16 ? CUPORT_MIOPEN_NUMBER(miopenBFloat16, 5)
                                           : single;
    CUPORT_MIOPEN(miopenSetTensorDescriptor, desc.get(), type, x.rank, x.sizes.data(),
                  x.strides.data());
    return desc;
  }

  void* space_of(size_t bytes) { return bytes ? w.memory(bytes) : nullptr; }
  // For a call that is to follow the stream's work so far.
  void* handle() { return native_stream(w.on), made; }

  worker& w;
  void* made = nullptr;
};

} // namespace cuport::dnn::detail
