// The heavy steps on CPUs and Intel GPUs, by oneDNN.
#pragma once

#include <cuport/dnn/layers.hpp>

#include <oneapi/dnnl/dnnl_sycl.h>

#define CUPORT_ONEDNN(name) onednn.get<decltype(dnnl_##name)>("dnnl_" #name)
// Makes an object with `dnnl_<make>(&object, ...)`, and owns it.
#define CUPORT_ONEDNN_NEW(kind, make, ...)                                                         \
  own<dnnl_##kind>(CUPORT_ONEDNN(kind##_destroy), #make, CUPORT_ONEDNN(make), __VA_ARGS__)
#define CUPORT_ONEDNN_PLAN(name, ...)                                                              \
  CUPORT_ONEDNN_NEW(primitive_desc, name##_primitive_desc_create, device.get(), __VA_ARGS__,       \
                    nullptr)

namespace cuport::dnn::detail {

inline const vendor::library onednn{"oneDNN", "libdnnl.so.3",
                                    "it with `cuport toolchain install --libraries`"};

class onednn_engine final : public engine {
public:
  explicit onednn_engine(worker& w) : w(w) {
    // It has no run path of its own, and these lie in the program's.
    for (const char* needed :
         {"libintlc.so.5", "libimf.so", "libsvml.so", "libtbb.so.12", "libOpenCL.so.1"})
      ::dlopen(needed, RTLD_LAZY);
    const sycl::device where = w.on.get_device();
    const sycl::context context = w.on.get_context();
    device = CUPORT_ONEDNN_NEW(engine, sycl_interop_engine_create, &where, &context);
    stream = CUPORT_ONEDNN_NEW(stream, sycl_interop_stream_create, device.get(), &w.on);
  }
  ~onednn_engine() override {
    if (!detail::finish(w.on))
      new auto(std::tuple(device, stream, running));
  }

  bool takes(data_type type) const override {
    return type == data_type::f32 || (type == data_type::f16 && w.on.get_device().is_gpu());
  }

  void convolve(direction way, const convolution_state& how, view x, view k, view y) override {
    if (how.groups > 1) { // They are a first dimension of the filter.
      std::copy_backward(k.sizes.begin(), k.sizes.end() - 1, k.sizes.end());
      std::copy_backward(k.strides.begin(), k.strides.end() - 1, k.strides.end());
      ++k.rank, k.sizes[0] = how.groups, k.sizes[1] /= how.groups, k.strides[0] *= k.sizes[1];
    }
    const shape xs = any(x), ks = any(k), ys = any(y);
    const wide stride = widen(how.stride), gaps = widen(how.dilation, -1), pad = widen(how.pad);
    const auto direct = dnnl_convolution_direct;
    plan forward =
        CUPORT_ONEDNN_PLAN(convolution_forward, dnnl_forward_training, direct, xs.get(), ks.get(),
                           nullptr, ys.get(), stride.data(), gaps.data(), pad.data(), pad.data());
    if (way == direction::forward)
      run(forward, {{DNNL_ARG_SRC, x}, {DNNL_ARG_WEIGHTS, k}}, {{DNNL_ARG_DST, y}});
    else if (way == direction::data)
      run(CUPORT_ONEDNN_PLAN(convolution_backward_data, direct, xs.get(), ks.get(), ys.get(),
                             stride.data(), gaps.data(), pad.data(), pad.data(), forward.get()),
          {{DNNL_ARG_DIFF_DST, y}, {DNNL_ARG_WEIGHTS, k}}, {{DNNL_ARG_DIFF_SRC, x}});
    else
      run(CUPORT_ONEDNN_PLAN(convolution_backward_weights, direct, xs.get(), ks.get(), nullptr,
                             ys.get(), stride.data(), gaps.data(), pad.data(), pad.data(),
                             forward.get()),
          {{DNNL_ARG_SRC, x}, {DNNL_ARG_DIFF_DST, y}}, {{DNNL_ARG_DIFF_WEIGHTS, k}});
  }

  void pool(const pooling_state& how, view x, view y, view dy, view dx) override {
    const auto mode = takes_largest(how) ? dnnl_pooling_max
                      : how.mode == pooling_mode::average_with_padding
                          ? dnnl_pooling_avg_include_padding
                          : dnnl_pooling_avg_exclude_padding;
    const shape xs = exact(x), ys = exact(y);
    const wide stride = widen(how.stride), window = widen(how.window), gaps = {},
               before = widen(how.pad);
    wide after = before;
    for (int d = 0; d < how.rank; ++d)
      after[d] += (y.sizes[d + 2] - output_of(how, x)[d + 2]) * stride[d];
    plan forward = CUPORT_ONEDNN_PLAN(
        pooling_forward, dx.data ? dnnl_forward_training : dnnl_forward_inference, mode, xs.get(),
        ys.get(), stride.data(), window.data(), gaps.data(), before.data(), after.data());
    const operand kept = workspace(forward);
    if (!dx.data || takes_largest(how))
      run(forward, {{DNNL_ARG_SRC, x}}, {{DNNL_ARG_DST, y}, kept});
    if (dx.data)
      run(CUPORT_ONEDNN_PLAN(pooling_backward, mode, xs.get(), ys.get(), stride.data(),
                             window.data(), gaps.data(), before.data(), after.data(),
                             forward.get()),
          {{DNNL_ARG_DIFF_DST, dy}, kept}, {{DNNL_ARG_DIFF_SRC, dx}});
  }

  void response_norm(const lrn_state& how, view x, view y, view dy, view dx) override {
    const shape all = exact(x);
    const auto across = dnnl_lrn_across_channels;
    plan forward =
        CUPORT_ONEDNN_PLAN(lrn_forward, dx.data ? dnnl_forward_training : dnnl_forward_inference,
                           across, all.get(), all.get(), how.window, how.alpha, how.beta, how.k);
    const operand kept = workspace(forward);
    if (!dx.data || kept.second.data)
      run(forward, {{DNNL_ARG_SRC, x}}, {{DNNL_ARG_DST, y}, kept});
    if (dx.data)
      run(CUPORT_ONEDNN_PLAN(lrn_backward, across, all.get(), all.get(), all.get(), how.window,
                             how.alpha, how.beta, how.k, forward.get()),
          {{DNNL_ARG_SRC, x}, {DNNL_ARG_DIFF_DST, dy}, kept}, {{DNNL_ARG_DIFF_SRC, dx}});
  }

  void softmax(bool log, view x, view y) override {
    run(plan_softmax(log, x), {{DNNL_ARG_SRC, x}}, {{DNNL_ARG_DST, y}});
  }

  void softmax_backward(bool log, view y, view dy, view dx) override {
    const shape all = exact(y);
    run(CUPORT_ONEDNN_PLAN(softmax_backward, log ? dnnl_softmax_log : dnnl_softmax_accurate,
                           all.get(), all.get(), all.get(), 1, plan_softmax(log, y).get()),
        {{DNNL_ARG_DST, y}, {DNNL_ARG_DIFF_DST, dy}}, {{DNNL_ARG_DIFF_SRC, dx}});
  }

  void batch_norm(view x, view y, view scale, view bias, float epsilon, view mean,
                  view inverse) override {
    run(plan_batch_norm(x, epsilon),
        {{DNNL_ARG_SRC, x}, {DNNL_ARG_SCALE, flat(scale)}, {DNNL_ARG_SHIFT, flat(bias)}},
        {{DNNL_ARG_DST, y}, {DNNL_ARG_MEAN, flat(mean)}, {DNNL_ARG_VARIANCE, flat(inverse)}});
    w.apply({formula::inverse_deviation, epsilon}, inverse, {inverse});
  }

  // The variance that it is given has epsilon in it.
  void batch_norm_backward(view x, view dy, view dx, view scale, view mean, view inverse,
                           view dscale, view dbias) override {
    const shape all = exact(x);
    const view variance = w.computed({formula::variance, 0}, {inverse});
    run(CUPORT_ONEDNN_PLAN(batch_normalization_backward, dnnl_backward, all.get(), all.get(),
                           all.get(), 0.0f, affine, plan_batch_norm(x, 0).get()),
        {{DNNL_ARG_SRC, x},
         {DNNL_ARG_DIFF_DST, dy},
         {DNNL_ARG_SCALE, flat(scale)},
         {DNNL_ARG_MEAN, flat(mean)},
         {DNNL_ARG_VARIANCE, flat(variance)}},
        {{DNNL_ARG_DIFF_SRC, dx},
         {DNNL_ARG_DIFF_SCALE, flat(dscale)},
         {DNNL_ARG_DIFF_SHIFT, flat(dbias)}});
  }

  void reduce(reduction_mode mode, view x, view y) override {
    const dnnl_alg_kind_t modes[] = {dnnl_reduction_sum, dnnl_reduction_mul, dnnl_reduction_min,
                                     dnnl_reduction_max};
    run(CUPORT_ONEDNN_PLAN(reduction, modes[mode], exact(x).get(), exact(y).get(), 0.0f, 0.0f),
        {{DNNL_ARG_SRC, x}}, {{DNNL_ARG_DST, y}});
  }

private:
  using shape = std::shared_ptr<dnnl_memory_desc>;
  using plan = std::shared_ptr<dnnl_primitive_desc>;
  using wide = std::array<dnnl_dim_t, DNNL_MAX_NDIMS>;
  using operand = std::pair<int, view>;
  using layouts = std::vector<std::tuple<int, const_dnnl_memory_desc_t, void*>>;
  static constexpr unsigned affine = dnnl_use_scale | dnnl_use_shift;

  static void check(const char* what, dnnl_status_t result) {
    if (result == dnnl_unimplemented)
      refuse(std::string("these arguments of oneDNN's ") + what);
    if (result == dnnl_out_of_memory)
      throw std::bad_alloc();
    if (result != dnnl_success)
      throw failure(status::execution_failed,
                    "oneDNN's " + (what + (" failed with status " + std::to_string(result))));
  }

  template <class T>
  static std::shared_ptr<T> own(auto destroy, const char* what, auto make, auto... arguments) {
    T* made = nullptr;
    check(what, make(&made, arguments...));
    return {made, destroy};
  }

  static wide widen(const numbers& values, int offset = 0) {
    wide result = {};
    std::transform(values.begin(), values.end(), result.begin(), [=](int n) { return n + offset; });
    return result;
  }

  static dnnl_data_type_t type_of(const view& x) {
    return x.type == data_type::f16 ? dnnl_f16 : dnnl_f32;
  }
  static view flat(const view& x) { return {x.data, x.type, 1, {x.count()}, {1}}; }

  static shape exact(const view& x) {
    return CUPORT_ONEDNN_NEW(memory_desc, memory_desc_create_with_strides, x.rank,
                             widen(x.sizes).data(), type_of(x), widen(x.strides).data());
  }

  // In the layout that suits oneDNN.
  static shape any(const view& x) {
    return CUPORT_ONEDNN_NEW(memory_desc, memory_desc_create_with_tag, x.rank,
                             widen(x.sizes).data(), type_of(x), dnnl_format_tag_any);
  }

  plan plan_softmax(bool log, const view& x) {
    const shape all = exact(x);
    return CUPORT_ONEDNN_PLAN(softmax_forward, dnnl_forward_training,
                              log ? dnnl_softmax_log : dnnl_softmax_accurate, all.get(), all.get(),
                              1);
  }

  plan plan_batch_norm(const view& x, float epsilon) {
    const shape all = exact(x);
    return CUPORT_ONEDNN_PLAN(batch_normalization_forward, dnnl_forward_training, all.get(),
                              all.get(), epsilon, affine);
  }

  static const_dnnl_memory_desc_t wanted(const plan& step, int role) {
    return CUPORT_ONEDNN(primitive_desc_query_md)(step.get(), dnnl_query_exec_arg_md, role);
  }

  void* memory_for(const_dnnl_memory_desc_t layout) {
    size_t bytes = CUPORT_ONEDNN(memory_desc_get_size)(layout);
    return bytes ? w.memory(bytes) : nullptr;
  }

  // What a forward step leaves for its gradient. It has no data if there is nothing.
  operand workspace(const plan& step) {
    return {DNNL_ARG_WORKSPACE, {memory_for(wanted(step, DNNL_ARG_WORKSPACE))}};
  }

  // Operands go through the layouts that the plan asks for.
  void run(const plan& step, std::initializer_list<operand> inputs,
           std::initializer_list<operand> outputs) {
    layouts all;
    auto place = [&](const operand& each) {
      auto& [role, x] = each;
      const_dnnl_memory_desc_t layout = wanted(step, role);
      bool moves = x.rank && !CUPORT_ONEDNN(memory_desc_equal)(layout, exact(x).get());
      if (x.data)
        all.emplace_back(role, layout, moves ? memory_for(layout) : x.data);
      return moves;
    };
    for (const operand& each : inputs)
      if (place(each))
        reorder(exact(each.second).get(), each.second.data, std::get<1>(all.back()),
                std::get<2>(all.back()));
    std::vector<std::pair<size_t, view>> moved;
    for (const operand& each : outputs)
      if (place(each))
        moved.emplace_back(all.size() - 1, each.second);
    execute(step, all);
    for (auto& [index, to] : moved)
      reorder(std::get<1>(all[index]), std::get<2>(all[index]), exact(to).get(), to.data);
  }

  void reorder(const_dnnl_memory_desc_t from, void* source, const_dnnl_memory_desc_t to,
               void* target) {
    execute(CUPORT_ONEDNN_NEW(primitive_desc, reorder_primitive_desc_create, from, device.get(), to,
                              device.get(), nullptr),
            {{DNNL_ARG_FROM, from, source}, {DNNL_ARG_TO, to, target}});
  }

  void execute(const plan& step, const layouts& operands) {
    auto primitive = CUPORT_ONEDNN_NEW(primitive, primitive_create, step.get());
    task started = {{}, {primitive}};
    std::vector<dnnl_exec_arg_t> arguments;
    for (auto [role, layout, data] : operands) {
      auto memory = CUPORT_ONEDNN_NEW(memory, sycl_interop_memory_create, layout, device.get(),
                                      dnnl_sycl_interop_usm, data);
      arguments.push_back({role, memory.get()}), started.objects.push_back(memory);
    }
    check("primitive_execute", CUPORT_ONEDNN(sycl_interop_primitive_execute)(
                                   primitive.get(), stream.get(), arguments.size(),
                                   arguments.data(), nullptr, &started.end));
    while (!running.empty() &&
           running.front().end.get_info<sycl::info::event::command_execution_status>() ==
               sycl::info::event_command_status::complete)
      running.pop_front();
    running.push_back(std::move(started));
  }

  struct task {
    sycl::event end;
    std::vector<std::shared_ptr<void>> objects;
  };

  worker& w;
  std::shared_ptr<dnnl_engine> device;
  std::shared_ptr<dnnl_stream> stream;
  std::deque<task> running;
};

} // namespace cuport::dnn::detail
