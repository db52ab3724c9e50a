// Pooling, softmax and normalisation.
#pragma once

#include <cuport/dnn/descriptors.hpp>
#include <cuport/dnn/worker.hpp>

namespace cuport::dnn::detail {

inline bool takes_largest(const pooling_state& how) {
  return how.mode == pooling_mode::max || how.mode == pooling_mode::max_deterministic;
}

// cuDNN lets the output be smaller than the windows allow, or have a last window that hangs over.
inline pooling_state checked(pooling_state how, const view& x, const view& y) {
  numbers sizes = output_of(how, x);
  expect(y.rank == x.rank && y.sizes[0] == sizes[0] && y.sizes[1] == sizes[1]);
  for (int d = 0; d < how.rank; ++d)
    if (how.pad[d] >= how.window[d] ||
        (y.sizes[d + 2] - 1) * how.stride[d] >= x.sizes[d + 2] + how.pad[d])
      refuse("a pooling window that lies wholly outside its input");
  // What hangs over is not counted, as padding is.
  for (int d = 2; d < x.rank; ++d)
    if (how.mode == pooling_mode::average_with_padding && y.sizes[d] > sizes[d]) {
      if (how.pad != numbers{})
        refuse("an average that counts padding, with a window that hangs over it");
      how.mode = pooling_mode::average;
    }
  return how;
}

inline void pooling_forward(handle h, pooling desc, const void* alpha, tensor x_desc, const void* x,
                            const void* beta, tensor y_desc, void* y) {
  const view from = at(x_desc, x), to = at(y_desc, y);
  submit(h, [=, how = checked(given(desc), from, to), mix = blend_of(alpha, beta)](worker& w) {
    const view in = w.input(from), out = w.output(to, mix);
    library_of(w).pool(how, in, out, {}, {});
    // The libraries pass over a NaN.
    if (takes_largest(how) && how.nans == nan_mode::propagate) {
      const view nans = w.temporary(to);
      library_of(w).pool(how, w.computed({formula::is_nan}, {in}), nans, {}, {});
      w.apply({formula::nan_where}, out, {out, nans});
    }
  });
}

// An average's gradient needs neither x nor y.
inline void pooling_backward(handle h, pooling desc, const void* alpha, tensor y_desc,
                             const void* y, tensor dy_desc, const void* dy, tensor x_desc,
                             const void* x, const void* beta, tensor dx_desc, void* dx) {
  const view from = at(dy_desc, dy), to = at(dx_desc, dx);
  const view values = takes_largest(given(desc)) ? at(x_desc, x) : to;
  expect(values.has_sizes_of(to));
  submit(h, [=, how = checked(*desc, to, from), mix = blend_of(alpha, beta)](worker& w) {
    const view in = takes_largest(how) ? w.input(values) : to.packed(), gradient = w.input(from);
    library_of(w).pool(how, in, w.temporary(from), gradient, w.output(to, mix));
  });
}

// With the elements that belong together along the channels.
inline view grouped(const view& x, bool whole_instance) {
  return whole_instance ? x.reshaped(x.sizes[0], x.count(1), 1)
                        : x.reshaped(x.sizes[0], x.sizes[1], x.count(2));
}

inline void softmax_forward(handle h, softmax_algorithm algorithm, softmax_mode mode,
                            const void* alpha, tensor x_desc, const void* x, const void* beta,
                            tensor y_desc, void* y) {
  const view from = at(x_desc, x), to = at(y_desc, y);
  expect(from.has_sizes_of(to));
  submit(h, [=, whole = mode == softmax_mode::instance, mix = blend_of(alpha, beta)](worker& w) {
    const view in = grouped(w.input(from), whole);
    library_of(w).softmax(algorithm == softmax_algorithm::log, in,
                          grouped(w.output(to, mix), whole));
  });
}

inline void softmax_backward(handle h, softmax_algorithm algorithm, softmax_mode mode,
                             const void* alpha, tensor y_desc, const void* y, tensor dy_desc,
                             const void* dy, const void* beta, tensor dx_desc, void* dx) {
  const view values = at(y_desc, y), from = at(dy_desc, dy), to = at(dx_desc, dx);
  expect(from.has_sizes_of(to) && values.has_sizes_of(to));
  submit(h, [=, whole = mode == softmax_mode::instance, mix = blend_of(alpha, beta)](worker& w) {
    const view in = grouped(w.input(values), whole), gradient = grouped(w.input(from), whole);
    library_of(w).softmax_backward(algorithm == softmax_algorithm::log, in, gradient,
                                   grouped(w.output(to, mix), whole));
  });
}

inline lrn_state centred(lrn desc) {
  if (given(desc).window % 2 == 0)
    refuse("local response normalisation over an even number of channels");
  return *desc;
}

inline void lrn_forward(handle h, lrn desc, lrn_mode mode, const void* alpha, tensor x_desc,
                        const void* x, const void* beta, tensor y_desc, void* y) {
  const view from = at(x_desc, x), to = at(y_desc, y);
  expect(from.has_sizes_of(to));
  submit(h, [=, how = centred(desc), mix = blend_of(alpha, beta)](worker& w) {
    const view in = grouped(w.input(from), false);
    library_of(w).response_norm(how, in, grouped(w.output(to, mix), false), {}, {});
  });
}

inline void lrn_backward(handle h, lrn desc, lrn_mode mode, const void* alpha, tensor y_desc,
                         const void* y, tensor dy_desc, const void* dy, tensor x_desc,
                         const void* x, const void* beta, tensor dx_desc, void* dx) {
  const view values = at(x_desc, x), from = at(dy_desc, dy), to = at(dx_desc, dx);
  expect(from.has_sizes_of(to) && values.has_sizes_of(to));
  submit(h, [=, how = centred(desc), mix = blend_of(alpha, beta)](worker& w) {
    const view in = grouped(w.input(values), false), gradient = grouped(w.input(from), false);
    library_of(w).response_norm(how, in, w.temporary(in), gradient,
                                grouped(w.output(to, mix), false));
  });
}

// Makes views of the scales, biases and statistics that go with `x`. They may have no data.
inline auto statistics_of(batch_norm_mode mode, tensor x, tensor desc) {
  tensor_state wanted;
  derive_batch_norm(&wanted, x, mode);
  expect(given(desc).has_sizes_of(wanted));
  return [shape = view(*desc)](const void* data) { return data ? at(&shape, data) : view{}; };
}

inline void batch_norm_inference(handle h, batch_norm_mode mode, const void* alpha,
                                 const void* beta, tensor x_desc, const void* x, tensor y_desc,
                                 void* y, tensor stats_desc, const void* scale, const void* bias,
                                 const void* mean, const void* variance, double epsilon) {
  const view from = at(x_desc, x), to = at(y_desc, y);
  auto stats = statistics_of(mode, x_desc, stats_desc);
  expect(from.has_sizes_of(to) && scale && bias && mean && variance && epsilon >= 0);
  submit(h, [=, mix = blend_of(alpha, beta)](worker& w) {
    const view slope = w.computed({formula::inverse_deviation, float(epsilon)}, {stats(variance)});
    w.apply({formula::mul}, slope, {slope, stats(scale)});
    w.apply({formula::normalize}, to, {from, stats(mean), slope, stats(bias)}, mix);
  });
}

inline void batch_norm_training(handle h, batch_norm_mode mode, const void* alpha, const void* beta,
                                tensor x_desc, const void* x, tensor y_desc, void* y,
                                tensor stats_desc, const void* scale, const void* bias,
                                double weight, void* running_mean, void* running_variance,
                                double epsilon, void* saved_mean, void* saved_inverse) {
  const view from = at(x_desc, x), to = at(y_desc, y);
  auto stats = statistics_of(mode, x_desc, stats_desc);
  expect(from.has_sizes_of(to) && scale && bias && epsilon >= 0);
  expect(!running_mean == !running_variance && !saved_mean == !saved_inverse);
  submit(h, [=, each = mode == batch_norm_mode::per_activation,
             mix = blend_of(alpha, beta)](worker& w) {
    const view in = grouped(w.input(from), each), scales = w.input(stats(scale)),
               biases = w.input(stats(bias));
    auto kept = [&](void* data) { return data ? w.output(stats(data), {}) : w.temporary(scales); };
    const view mean = kept(saved_mean), inverse = kept(saved_inverse);
    library_of(w).batch_norm(in, grouped(w.output(to, mix), each), scales, biases, epsilon, mean,
                             inverse);
    if (!running_mean)
      return;
    const double samples = from.count() / scales.count(),
                 unbiased = samples / std::max(samples - 1, 1.0);
    w.apply({formula::copy}, stats(running_mean), {mean}, {float(weight), float(1 - weight)});
    w.apply({formula::variance, float(epsilon)}, stats(running_variance), {inverse},
            {float(weight * unbiased), float(1 - weight)});
  });
}

inline void batch_norm_backward(handle h, batch_norm_mode mode, const void* alpha, const void* beta,
                                const void* stats_alpha, const void* stats_beta, tensor x_desc,
                                const void* x, tensor dy_desc, const void* dy, tensor dx_desc,
                                void* dx, tensor stats_desc, const void* scale, void* dscale,
                                void* dbias, double epsilon, const void* saved_mean,
                                const void* saved_inverse) {
  const view values = at(x_desc, x), from = at(dy_desc, dy), to = at(dx_desc, dx);
  auto stats = statistics_of(mode, x_desc, stats_desc);
  expect(from.has_sizes_of(to) && values.has_sizes_of(to) && scale && dscale && dbias);
  expect(!saved_mean == !saved_inverse && epsilon >= 0);
  const blend mix = blend_of(alpha, beta), stats_mix = blend_of(stats_alpha, stats_beta);
  submit(h, [=, each = mode == batch_norm_mode::per_activation](worker& w) {
    const view in = grouped(w.input(values), each), gradient = grouped(w.input(from), each);
    const view scales = w.input(stats(scale));
    auto kept = [&](const void* data) { return data ? w.input(stats(data)) : w.temporary(scales); };
    const view mean = kept(saved_mean), inverse = kept(saved_inverse);
    if (!saved_mean)
      library_of(w).batch_norm(in, w.temporary(in), scales, scales, epsilon, mean, inverse);
    library_of(w).batch_norm_backward(in, gradient, grouped(w.output(to, mix), each), scales, mean,
                                      inverse, w.output(stats(dscale), stats_mix),
                                      w.output(stats(dbias), stats_mix));
  });
}

inline size_t unfused(batch_norm_ops steps) {
  if (steps != batch_norm_ops::alone)
    refuse("batch normalisation with an activation or a sum in the same call");
  return 0;
}

inline void batch_norm_training_workspace(handle h, batch_norm_mode mode, batch_norm_ops steps,
                                          tensor x, tensor z, tensor y, tensor stats,
                                          activation act, size_t* bytes) {
  given(bytes) = unfused(steps);
}

inline void batch_norm_backward_workspace(handle h, batch_norm_mode mode, batch_norm_ops steps,
                                          tensor x, tensor y, tensor dy, tensor dz, tensor dx,
                                          tensor stats, activation act, size_t* bytes) {
  given(bytes) = unfused(steps);
}

inline void batch_norm_reserve_bytes(handle h, batch_norm_mode mode, batch_norm_ops steps,
                                     activation act, tensor x, size_t* bytes) {
  given(bytes) = unfused(steps);
}

inline void fused_batch_norm_training(handle h, batch_norm_mode mode, batch_norm_ops steps,
                                      const void* alpha, const void* beta, tensor x_desc,
                                      const void* x, tensor z_desc, const void* z, tensor y_desc,
                                      void* y, tensor stats_desc, const void* scale,
                                      const void* bias, double weight, void* running_mean,
                                      void* running_variance, double epsilon, void* saved_mean,
                                      void* saved_inverse, activation act, void* workspace,
                                      size_t workspace_bytes, void* reserve, size_t reserve_bytes) {
  unfused(steps);
  batch_norm_training(h, mode, alpha, beta, x_desc, x, y_desc, y, stats_desc, scale, bias, weight,
                      running_mean, running_variance, epsilon, saved_mean, saved_inverse);
}

inline void fused_batch_norm_backward(
    handle h, batch_norm_mode mode, batch_norm_ops steps, const void* alpha, const void* beta,
    const void* stats_alpha, const void* stats_beta, tensor x_desc, const void* x, tensor y_desc,
    const void* y, tensor dy_desc, const void* dy, tensor dz_desc, void* dz, tensor dx_desc,
    void* dx, tensor stats_desc, const void* scale, const void* bias, void* dscale, void* dbias,
    double epsilon, const void* saved_mean, const void* saved_inverse, activation act,
    void* workspace, size_t workspace_bytes, void* reserve, size_t reserve_bytes) {
  unfused(steps);
  batch_norm_backward(h, mode, alpha, beta, stats_alpha, stats_beta, x_desc, x, dy_desc, dy,
                      dx_desc, dx, stats_desc, scale, dscale, dbias, epsilon, saved_mean,
                      saved_inverse);
}

} // namespace cuport::dnn::detail
