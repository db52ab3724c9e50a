// Arithmetic on tensors, reductions, activations and dropout.
#pragma once

#include <cuport/dnn/worker.hpp>

namespace cuport::dnn::detail {

template <class... Views>
void submit_elementwise(handle h, operation op, blend mix, view to, Views... from) {
  expect((from.spreads_to(to) && ...));
  submit(h, [=](worker& w) { w.apply(op, to, {from...}, mix); });
}

inline void add_tensor(handle h, const void* alpha, tensor x_desc, const void* x, const void* beta,
                       tensor y_desc, void* y) {
  submit_elementwise(h, {formula::copy}, blend_of(alpha, beta), at(y_desc, y), at(x_desc, x));
}

inline void transform_tensor(handle h, const void* alpha, tensor x_desc, const void* x,
                             const void* beta, tensor y_desc, void* y) {
  expect(given(x_desc).has_sizes_of(given(y_desc)));
  add_tensor(h, alpha, x_desc, x, beta, y_desc, y);
}

inline void scale_tensor(handle h, tensor y_desc, void* y, const void* alpha) {
  const float none = 0;
  add_tensor(h, alpha, y_desc, y, &none, y_desc, y);
}

inline void fill_tensor(handle h, tensor y_desc, void* y, const void* value) {
  submit_elementwise(h, {formula::constant, factor(value)}, {}, at(y_desc, y));
}

inline void combine_tensors(handle h, tensor_op desc, const void* alpha_a, tensor a_desc,
                            const void* a, const void* alpha_b, tensor b_desc, const void* b,
                            const void* beta, tensor c_desc, void* c) {
  operation op{formula(given(desc).mode), factor(alpha_a), 0, desc->nans};
  if (desc->mode == tensor_op_mode::sqrt || desc->mode == tensor_op_mode::complement)
    return submit_elementwise(h, op, {1, factor(beta)}, at(c_desc, c), at(a_desc, a));
  op.q = factor(alpha_b);
  submit_elementwise(h, op, {1, factor(beta)}, at(c_desc, c), at(a_desc, a), at(b_desc, b));
}

inline view reduced(worker& w, reduction_mode mode, const view& x, const view& like) {
  if (x.has_sizes_of(like))
    return w.computed({formula::copy}, {x});
  view y = w.temporary(like);
  library_of(w).reduce(mode, x, y);
  return y;
}

inline bool finds_indices(const reduction_state& how) {
  return how.indices != index_mode::none && how.mode >= reduction_mode::min &&
         how.mode <= reduction_mode::absolute_max;
}

// Stores the first place of each of `found`, counted along the dimensions that were reduced.
inline void locate(worker& w, const view& x, const view& found, void* indices) {
  view places{nullptr, data_type::f32, x.rank, x.sizes};
  for (int d = 0; d < x.rank; ++d)
    places.sizes[d] /= found.sizes[d];
  if (places.count() > 1 << 24)
    refuse("the index of one among more than 2^24 values");
  view matches =
      w.computed({formula::where_equal, float(places.count() - 1)}, {x, found, places.packed()});
  view to = found.packed(data_type::i32);
  to.data = indices;
  w.apply({formula::copy}, to, {reduced(w, reduction_mode::min, matches, found)});
}

inline void reduce_tensor(handle h, reduction desc, void* indices, size_t index_bytes,
                          void* workspace, size_t workspace_bytes, const void* alpha, tensor x_desc,
                          const void* x, const void* beta, tensor y_desc, void* y) {
  const view from = at(x_desc, x), to = at(y_desc, y);
  expect(to.spreads_to(from));
  expect(!finds_indices(given(desc)) || (indices && index_bytes >= to.count() * sizeof(int)));
  submit(h, [=, how = *desc, mix = blend_of(alpha, beta)](worker& w) {
    using mode = reduction_mode;
    auto is = [&](auto... modes) { return ((how.mode == modes) || ...); };
    view terms = is(mode::absolute_max, mode::norm1) ? w.computed({formula::magnitude}, {from})
                 : is(mode::norm2)                   ? w.computed({formula::mul}, {from, from})
                 : is(mode::mul_no_zeros)            ? w.computed({formula::one_for_zero}, {from})
                                                     : w.input(from);
    mode core = is(mode::mul, mode::mul_no_zeros)   ? mode::mul
                : is(mode::max, mode::absolute_max) ? mode::max
                : is(mode::min)                     ? mode::min
                                                    : mode::add;
    // The libraries do not say what their comparisons make of a NaN.
    const bool compares = core == mode::min || core == mode::max;
    operation no_nans{formula::for_nan, core == mode::min ? INFINITY : -INFINITY};
    view result = reduced(w, core, compares ? w.computed(no_nans, {terms}) : terms, to);
    if (compares && how.nans == nan_mode::propagate) {
      view nans = reduced(w, mode::max, w.computed({formula::is_nan}, {terms}), to);
      w.apply({formula::nan_where}, result, {result, nans});
    }
    if (finds_indices(how))
      locate(w, terms, result, indices);
    float share = is(mode::average) ? float(to.count()) / from.count() : 1;
    w.apply({is(mode::norm2) ? formula::sqrt : formula::copy}, to, {result},
            {mix.alpha * share, mix.beta});
  });
}

inline void reduction_index_bytes(handle h, reduction desc, tensor x, tensor y, size_t* bytes) {
  given(bytes) = finds_indices(given(desc)) ? given(y).count() * sizeof(int) : 0;
}

inline void reduction_workspace(handle h, reduction desc, tensor x, tensor y, size_t* bytes) {
  given(bytes) = 0;
}

inline operation operation_of(formula which, const activation_state& how) {
  return {which, float(how.coefficient), float(how.swish_beta), how.nans, how.mode};
}

inline void activation_forward(handle h, activation desc, const void* alpha, tensor x_desc,
                               const void* x, const void* beta, tensor y_desc, void* y) {
  expect(given(x_desc).has_sizes_of(given(y_desc)));
  submit_elementwise(h, operation_of(formula::activate, given(desc)), blend_of(alpha, beta),
                     at(y_desc, y), at(x_desc, x));
}

inline void activation_backward(handle h, activation desc, const void* alpha, tensor y_desc,
                                const void* y, tensor dy_desc, const void* dy, tensor x_desc,
                                const void* x, const void* beta, tensor dx_desc, void* dx) {
  expect(given(dx_desc).has_sizes_of(given(dy_desc)));
  submit_elementwise(h, operation_of(formula::slope, given(desc)), blend_of(alpha, beta),
                     at(dx_desc, dx), at(x_desc, x), at(y_desc, y), at(dy_desc, dy));
}

// The generator lies in the program's memory for states, so that it goes on in a graph's replays.
inline void dropout_state_bytes(handle h, size_t* bytes) { given(bytes) = sizeof(uint64_t); }
inline void dropout_reserve_bytes(tensor x, size_t* bytes) {
  given(bytes) = (size_t(given(x).count()) + 3) / 4 * 4;
}

inline operation on_generator(formula which, const dropout_state& how, uint64_t seed = 0) {
  return {which, how.rate, 0, nan_mode::ignore, activation_mode::identity, how.generator, seed};
}

inline void restore_dropout(dropout desc, handle h, float rate, void* states, size_t bytes,
                            unsigned long long seed) {
  expect(rate >= 0 && rate <= 1 && (!states || bytes >= sizeof(uint64_t)));
  given(desc) = {rate, states ? static_cast<uint64_t*>(states) : given(desc).generator};
}

inline void set_dropout(dropout desc, handle h, float rate, void* states, size_t bytes,
                        unsigned long long seed) {
  restore_dropout(desc, h, rate, states, bytes, seed);
  if (states)
    submit_elementwise(h, on_generator(formula::seed, *desc, seed), {}, {});
}

inline view mask_of(const view& x, void* reserve, size_t bytes) {
  expect(reserve && bytes >= size_t(x.count()));
  return view{reserve, data_type::u8, x.rank, x.sizes}.packed(data_type::u8);
}

inline void dropout_backward(handle h, dropout desc, tensor dy_desc, const void* dy, tensor dx_desc,
                             void* dx, void* reserve, size_t reserve_bytes) {
  float scale = given(desc).rate < 1 ? 1 / (1 - desc->rate) : 0;
  view from = at(dy_desc, dy);
  submit_elementwise(h, {formula::mul, 1, scale}, {}, at(dx_desc, dx), from,
                     mask_of(from, reserve, reserve_bytes));
}

inline void dropout_forward(handle h, dropout desc, tensor x_desc, const void* x, tensor y_desc,
                            void* y, void* reserve, size_t reserve_bytes) {
  const view mask = mask_of(at(x_desc, x), reserve, reserve_bytes);
  if (given(desc).rate == 0) {
    submit_elementwise(h, {formula::constant}, {}, mask);
  } else {
    expect(desc->generator);
    submit_elementwise(h, on_generator(formula::draw, *desc), {}, mask);
    submit_elementwise(h, on_generator(formula::advance, *desc), {}, {});
  }
  dropout_backward(h, desc, x_desc, x, y_desc, y, reserve, reserve_bytes);
}

} // namespace cuport::dnn::detail
