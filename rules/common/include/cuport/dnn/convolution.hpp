// Convolutions and their gradients.
#pragma once

#include <cuport/dnn/descriptors.hpp>
#include <cuport/dnn/tensors.hpp>

namespace cuport::dnn::detail {

struct problem {
  convolution_state how;
  view x, w, y;
};

inline problem problem_of(convolution desc, const view* x, const view* w, const view* y) {
  expect(output_of(given(desc), given(x), given(w)) == given(y).sizes);
  return {*desc, *x, *w, *y};
}

inline problem problem_of(convolution desc, const view& x, const view& w, const view& y) {
  return problem_of(desc, &x, &w, &y);
}

// The filter with each dimension of space backwards.
inline view mirrored(view w) {
  for (int d = 2; d < w.rank; ++d) {
    w.data = static_cast<char*>(w.data) + (w.sizes[d] - 1) * size_of(w.type) * w.strides[d];
    w.strides[d] = -w.strides[d];
  }
  return w;
}

inline void convolve(worker& on, direction way, const problem& task, blend mix) {
  auto [how, x, w, y] = task;
  const data_type type = x.type == w.type && x.type == y.type && library_of(on).takes(x.type)
                             ? x.type
                             : data_type::f32;
  const layout order = x.strides[1] < x.strides[x.rank - 1] ? layout::nhwc : layout::nchw;
  if (how.mode == convolution_mode::convolution)
    w = mirrored(w);
  view& result = way == direction::forward ? y : way == direction::data ? x : w;
  for (view* each : {&x, &w, &y})
    if (each != &result)
      *each = on.input(*each, type, order);
  result = on.output(result, mix, type, order);
  library_of(on).convolve(way, how, x, w, y);
}

inline void submit_convolution(handle h, direction way, problem task, blend mix) {
  submit(h, [=](worker& on) { convolve(on, way, task, mix); });
}

inline void convolution_forward(handle h, const void* alpha, tensor x_desc, const void* x,
                                filter w_desc, const void* w, convolution desc,
                                forward_algorithm algorithm, void* workspace,
                                size_t workspace_bytes, const void* beta, tensor y_desc, void* y) {
  submit_convolution(h, direction::forward,
                     problem_of(desc, at(x_desc, x), at(w_desc, w), at(y_desc, y)),
                     blend_of(alpha, beta));
}

inline void convolution_backward_data(handle h, const void* alpha, filter w_desc, const void* w,
                                      tensor dy_desc, const void* dy, convolution desc,
                                      data_algorithm algorithm, void* workspace,
                                      size_t workspace_bytes, const void* beta, tensor dx_desc,
                                      void* dx) {
  submit_convolution(h, direction::data,
                     problem_of(desc, at(dx_desc, dx), at(w_desc, w), at(dy_desc, dy)),
                     blend_of(alpha, beta));
}

inline void convolution_backward_filter(handle h, const void* alpha, tensor x_desc, const void* x,
                                        tensor dy_desc, const void* dy, convolution desc,
                                        filter_algorithm algorithm, void* workspace,
                                        size_t workspace_bytes, const void* beta, filter dw_desc,
                                        void* dw) {
  submit_convolution(h, direction::filter,
                     problem_of(desc, at(x_desc, x), at(dw_desc, dw), at(dy_desc, dy)),
                     blend_of(alpha, beta));
}

// Over space first, since the libraries are quickest along the last dimension.
inline void convolution_backward_bias(handle h, const void* alpha, tensor dy_desc, const void* dy,
                                      const void* beta, tensor db_desc, void* db) {
  const view from = at(dy_desc, dy), to = at(db_desc, db);
  const int n = from.sizes[0], c = from.sizes[1];
  expect(to.sizes[1] == c && to.count() == c);
  submit(h, [=, mix = blend_of(alpha, beta)](worker& w) {
    view terms = w.input(from).reshaped(n, c, from.count(2));
    view each = reduced(w, reduction_mode::add, terms, terms.reshaped(n, c, 1));
    view total = to.packed();
    total.data = reduced(w, reduction_mode::add, each, terms.reshaped(1, c, 1)).data;
    w.apply({formula::copy}, to, {total}, mix);
  });
}

inline void convolution_bias_activation(handle h, const void* alpha, tensor x_desc, const void* x,
                                        filter w_desc, const void* w, convolution desc,
                                        forward_algorithm algorithm, void* workspace,
                                        size_t workspace_bytes, const void* alpha_z, tensor z_desc,
                                        const void* z, tensor bias_desc, const void* bias,
                                        activation act, tensor y_desc, void* y) {
  const problem task = problem_of(desc, at(x_desc, x), at(w_desc, w), at(y_desc, y));
  const view offsets = at(bias_desc, bias), added = at(z_desc, z);
  const float scale = factor(alpha), added_scale = factor(alpha_z);
  expect(offsets.spreads_to(task.y) && added.has_sizes_of(task.y));
  submit(h, [=, curve = operation_of(formula::activate, given(act))](worker& on) {
    const view sum = on.temporary(task.y);
    convolve(on, direction::forward, {task.how, task.x, task.w, sum}, {});
    on.store_results();
    on.apply({formula::add, scale}, sum, {sum, offsets});
    if (added_scale != 0)
      on.apply({formula::add, 1, added_scale}, sum, {sum, added});
    on.apply(curve, task.y, {sum});
  });
}

} // namespace cuport::dnn::detail
