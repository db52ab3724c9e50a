// Matrix products that are set up through descriptors: D = epilogue(alpha op(A) op(B) + beta C).
#pragma once

#include <cuport/blas/mixed.hpp>

namespace cuport::matmul {

using blas::index, blas::status;

CUPORT_ENUM(order, column_major, row_major);
CUPORT_ENUM(pointer_mode, host, device);
CUPORT_ENUM(epilogue, none = 1, relu = 2, bias = 4, relu_bias = 6, gelu = 32, gelu_bias = 36);
CUPORT_ENUM(layout_attribute, type, order, rows, columns, ld, batch, stride);
CUPORT_ENUM(attribute, precision, factor_type, pointer_mode, op_a, op_b, epilogue = 7, bias,
            multiprocessors = 15, a_scale = 17, b_scale, c_scale, d_scale, largest_result,
            fast_accumulation = 25, bias_type);
// Preferences narrow the choice among algorithms, and there is one.
CUPORT_ENUM(preference_attribute, search_mode, workspace_limit, a_alignment = 5, b_alignment,
            c_alignment, d_alignment);

// Apart, so that lookup by argument does not add these routines to a program's own overloads.
namespace types {
struct context {};
struct preference_state {};
struct algorithm {};

struct layout_state {
  data_type type;
  index rows, columns, ld;
  matmul::order order = order::column_major;
  int batch = 1;
  index stride = 0;
};

struct description_state {
  blas::compute_type precision;
  data_type factor_type;
  pointer_mode scalars = pointer_mode::host;
  blas::operation op_a = blas::operation::none, op_b = blas::operation::none;
  matmul::epilogue epilogue = epilogue::none;
  const void* bias = nullptr;
  data_type bias_type = data_type(-1);
  const float *a_scale = nullptr, *b_scale = nullptr, *c_scale = nullptr, *d_scale = nullptr;
  float* largest_result = nullptr;
  int multiprocessors = 0;
  char fast_accumulation = 0;
};

struct heuristic {
  algorithm algo;
  size_t workspaceSize;
  status state;
  float wavesCount;
};
} // namespace types
using namespace types;

using handle = context*;
using preference = preference_state*;
using layout = layout_state*;
using description = description_state*;

inline status create(handle* h) { return cuport::detail::create<status>(h); }
inline status create(preference* p) { return cuport::detail::create<status>(p); }
inline status create(layout* l, data_type type, index rows, index columns, index ld) {
  return cuport::detail::create<status>(l, {type, rows, columns, ld});
}
inline status create(description* d, blas::compute_type precision, data_type factor_type) {
  return cuport::detail::create<status>(d, {precision, factor_type});
}

template <class State, class... Settings> status init(State* state, Settings... settings) {
  State* made = nullptr;
  status result = matmul::create(&made, settings...);
  *state = *std::unique_ptr<State>(made);
  return result;
}

template <class State> status destroy(State* state) {
  delete state;
  return status::success;
}

namespace detail {

using namespace blas::detail;

template <class Visit> status visit(layout l, layout_attribute which, Visit use) {
  switch (which) {
  case layout_attribute::type:
    return use(l->type);
  case layout_attribute::order:
    return use(l->order);
  case layout_attribute::rows:
    return use(l->rows);
  case layout_attribute::columns:
    return use(l->columns);
  case layout_attribute::ld:
    return use(l->ld);
  case layout_attribute::batch:
    return use(l->batch);
  case layout_attribute::stride:
    return use(l->stride);
  }
  return status::invalid_value;
}

template <class Visit> status visit(description d, attribute which, Visit use) {
  switch (which) {
  case attribute::precision:
    return use(d->precision);
  case attribute::factor_type:
    return use(d->factor_type);
  case attribute::pointer_mode:
    return use(d->scalars);
  case attribute::op_a:
    return use(d->op_a);
  case attribute::op_b:
    return use(d->op_b);
  case attribute::epilogue:
    return use(d->epilogue);
  case attribute::bias:
    return use(d->bias);
  case attribute::bias_type:
    return use(d->bias_type);
  case attribute::a_scale:
    return use(d->a_scale);
  case attribute::b_scale:
    return use(d->b_scale);
  case attribute::c_scale:
    return use(d->c_scale);
  case attribute::d_scale:
    return use(d->d_scale);
  case attribute::largest_result:
    return use(d->largest_result);
  case attribute::multiprocessors:
    return use(d->multiprocessors);
  case attribute::fast_accumulation:
    return use(d->fast_accumulation);
  }
  return status::invalid_value;
}

// A row-major matrix is the column-major one's transpose.
inline blas::operation flipped(blas::operation op, bool flip) {
  if (flip && op == blas::operation::conjugate_transpose)
    throw status::not_supported;
  return flip ? blas::operation(!op) : op;
}

template <class T> T activate(epilogue kind, T x) {
  if (kind & epilogue::gelu)
    return x / 2 * (1 + sycl::tanh(T(0.7978845608028654) * (x + T(0.044715) * x * x * x)));
  return kind & epilogue::relu ? sycl::fmax(x, T(0)) : x;
}

template <int Id>
void run_in_float(sycl::queue& queue, description_state d, product p, matrices c, bool by_rows,
                  float alpha, float beta) {
  auto scale = [&](const float* s) { return s ? detail::fetch(queue, s) : 1; };
  batch_shape size{p.m, p.n, p.batch};
  widened sum(queue, size, p.c, false);
  matrices result = std::exchange(p.c, sum.view), total = sum.view;
  if (beta != 0)
    detail::convert<Id>(queue, size, c, total);
  detail::multiply_into_float<Id>(queue, p, alpha * scale(d.a_scale) * scale(d.b_scale),
                                  beta * scale(d.c_scale));
  data_type usual_bias = size_of(result.type) > 1       ? result.type
                         : result.type == data_type::i8 ? data_type::f32
                                                        : c.type;
  matrices bias{d.bias, d.bias_type < 0 ? usual_bias : d.bias_type, 1};
  if (d.largest_result)
    queue.memset(d.largest_result, 0, sizeof(float));
  detail::for_elements(queue, size, [=](index i, index j, index item) {
    float x = load(total, total.offset(i, j, item));
    x = activate(d.epilogue, d.epilogue & epilogue::bias ? x + load(bias, by_rows ? j : i) : x);
    if (d.largest_result)
      sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>(
          *d.largest_result)
          .fetch_max(sycl::fabs(x));
    store(result, result.offset(i, j, item), d.d_scale ? x * *d.d_scale : x);
  });
}

template <int Id>
void run(sycl::queue& queue, description_state d, product p, matrices c, bool by_rows,
         const any_scalar& alpha, const any_scalar& beta) {
  bool plain = d.epilogue == epilogue::none && !d.a_scale && !d.b_scale && !d.c_scale &&
               !d.d_scale && !d.largest_result;
  if (converts(p.c.type) && !(plain && c.data == p.c.data))
    return detail::run_in_float<Id>(queue, d, p, c, by_rows, alpha.get<float>(queue),
                                    beta.get<float>(queue));
  if (!plain && p.c.type != data_type::f64)
    throw status::not_supported;
  batch_shape words{p.m * size_of(c.type) / 4, p.n, p.batch};
  auto in_words = [](matrices x) {
    return matrices{x.data, data_type::f32, x.ld * size_of(x.type) / 4,
                    x.stride * size_of(x.type) / 4};
  };
  matrices from = in_words(c), to = in_words(p.c), result = p.c;
  if (c.data && c.data != p.c.data)
    detail::for_elements(queue, words, [=](index i, index j, index item) {
      to.as<int>()[to.offset(i, j, item)] = from.as<int>()[from.offset(i, j, item)];
    });
  detail::multiply<Id>(queue, p, alpha, beta);
  if (!plain)
    detail::for_elements(queue, {p.m, p.n, p.batch}, [=](index i, index j, index item) {
      double& x = result.as<double>()[result.offset(i, j, item)];
      auto bias = static_cast<const double*>(d.bias);
      x = activate(d.epilogue, d.epilogue & epilogue::bias ? x + bias[by_rows ? j : i] : x);
    });
}

} // namespace detail

template <class State, class Attribute>
status set(State* state, Attribute which, const void* value, size_t bytes) {
  if (!state || !value)
    return status::invalid_value;
  if constexpr (std::is_same_v<State, preference_state>)
    return status::success;
  else
    return detail::visit(state, which, [&](auto& setting) {
      if (bytes != sizeof setting)
        return status::invalid_value;
      ::memcpy(&setting, value, bytes);
      return status::success;
    });
}

template <class State, class Attribute>
status get(State* state, Attribute which, void* value, size_t bytes, size_t* written) {
  if (!state)
    return status::invalid_value;
  return detail::visit(state, which, [&](auto& setting) {
    if (written)
      *written = sizeof setting;
    if (bytes && (bytes != sizeof setting || !value))
      return status::invalid_value;
    ::memcpy(value, &setting, bytes);
    return status::success;
  });
}

inline status find_algorithms(handle h, description, layout, layout, layout, layout, preference,
                              int wanted, heuristic* found, int* count) {
  if (!h)
    return status::not_initialized;
  if (wanted <= 0 || !found || !count)
    return status::invalid_value;
  *found = {{}, 0, status::success, 1};
  *count = 1;
  return status::success;
}

template <int Id = 0>
status multiply(handle h, description how, const void* alpha, const void* a, layout la,
                const void* b, layout lb, const void* beta, const void* c, layout lc, void* d,
                layout ld, const algorithm*, void*, size_t, cuport::stream stream) {
  if (!h)
    return status::not_initialized;
  if (!how || !la || !lb || !lc || !ld)
    return status::invalid_value;
  if (lc->order != ld->order)
    return status::not_supported;
  return detail::guarded<status>([&] {
    bool by_rows = ld->order == order::row_major;
    auto view = [](const void* data, layout l) {
      return detail::matrices{data, l->type, l->ld, l->stride};
    };
    auto size = [](layout l, blas::operation op) {
      return op ? std::pair(l->columns, l->rows) : std::pair(l->rows, l->columns);
    };
    auto [m, k] = size(la, how->op_a);
    detail::product p{detail::flipped(how->op_a, la->order != ld->order),
                      detail::flipped(how->op_b, lb->order != ld->order),
                      m,
                      ld->columns,
                      k,
                      ld->batch,
                      view(a, la),
                      view(b, lb),
                      view(d, ld)};
    if (by_rows)
      std::swap(p.op_a, p.op_b), std::swap(p.m, p.n), std::swap(p.a, p.b);
    if (!p.valid() || m != ld->rows || size(lb, how->op_b) != std::pair(k, ld->columns) ||
        (how->epilogue & epilogue::bias && !how->bias))
      throw status::invalid_value;
    bool on_device = how->scalars == pointer_mode::device;
    detail::any_scalar times(alpha, how->factor_type, on_device),
        keep(beta, how->factor_type, on_device);
    detail::enqueue(stream, node_type::library,
                    [=, how = *how, c = view(c, lc)](sycl::queue& queue) {
                      detail::run<Id>(queue, how, p, c, by_rows, times, keep);
                    });
  });
}

} // namespace cuport::matmul
