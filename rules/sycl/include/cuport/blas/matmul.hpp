// Matrix products that are set up through descriptors: D = epilogue(alpha op(A) op(B) + beta C).
#pragma once

#include <cuport/blas/matmul_vendor.hpp>
#include <cuport/blas/mixed.hpp>

namespace cuport::matmul {

namespace detail {

// A row-major matrix is the column-major one's transpose.
inline blas::operation flipped(blas::operation op, bool flip) {
  if (flip && op == blas::operation::conjugate_transpose)
    throw status::not_supported;
  return flip ? blas::operation(!op) : op;
}

// Bits of an epilogue.
constexpr int uses_bias = 4 | 16 | 256 | 512, uses_auxiliary = 128;

constexpr bool is_for_training(epilogue kind) { return kind > epilogue::gelu_bias; }

template <class T> T activate(epilogue kind, T x) {
  if (kind & epilogue::gelu)
    return x / 2 * (1 + sycl::tanh(T(0.7978845608028654) * (x + T(0.044715) * x * x * x)));
  return kind & epilogue::relu ? sycl::fmax(x, T(0)) : x;
}

inline float gelu_slope(float x) {
  float root = 0.7978845608f, t = sycl::tanh(root * (x + 0.044715f * x * x * x));
  return (1 + t) / 2 + x / 2 * (1 - t * t) * root * (1 + 3 * 0.044715f * x * x);
}

// Stores the sum of each row of `x`, which is read as its transpose if `across` is set.
template <int Id>
void sum_rows(sycl::queue& queue, batch_shape size, matrices x, bool across, matrices sums) {
  detail::for_elements(queue, {size.rows, 1, size.batch}, [=](index i, index, index item) {
    float sum = 0;
    for (index j = 0; j < size.columns; ++j)
      sum += load(x, across ? x.offset(j, i, item) : x.offset(i, j, item));
    store(sums, sums.offset(i, 0, item), sum);
  });
}

// ReLU keeps one bit for each element, which says whether it was positive.
template <int Id>
void keep_signs(sycl::queue& queue, batch_shape size, matrices x, matrices bias, matrices bits) {
  batch_shape bytes{(size.rows + 7) / 8, size.columns, size.batch};
  detail::for_elements(queue, bytes, [=](index byte, index j, index item) {
    unsigned signs = 0;
    for (index i = 8 * byte; i < std::min(8 * byte + 8, size.rows); ++i) {
      float shift = bias.data ? load(bias, bias.offset(i, 0, item)) : 0;
      signs |= (load(x, x.offset(i, j, item)) + shift > 0) << i % 8;
    }
    bits.as<uint8_t>()[bits.offset(8 * byte, j, item) / 8] = signs;
  });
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
  matrices bias{d.bias, d.bias_type < 0 ? usual_bias : d.bias_type, 1, d.bias_stride};
  matrices kept{d.auxiliary, d.auxiliary_type < 0 ? usual_bias : d.auxiliary_type, d.auxiliary_ld,
                d.auxiliary_stride};
  if (d.largest_result)
    queue.memset(d.largest_result, 0, sizeof(float));
  auto has = [kind = d.epilogue](int part) { return (kind & part) == part; };
  if (has(epilogue::relu_kept))
    detail::keep_signs<Id>(queue, size, total, has(epilogue::bias) ? bias : matrices{}, kept);
  detail::for_elements(queue, size, [=](index i, index j, index item) {
    float& x = total.as<float>()[total.offset(i, j, item)];
    index at = kept.offset(i, j, item);
    if (has(epilogue::bias))
      x += load(bias, bias.offset(by_rows ? j : i, 0, item));
    if (has(epilogue::gelu_kept))
      store(kept, at, x);
    if (has(epilogue::gelu_gradient))
      x *= gelu_slope(load(kept, at));
    if (has(epilogue::relu_gradient) && !(kept.as<uint8_t>()[at / 8] >> at % 8 & 1))
      x = 0;
    x = activate(d.epilogue, x);
    if (d.largest_result)
      sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>(
          *d.largest_result)
          .fetch_max(sycl::fabs(x));
    store(result, result.offset(i, j, item), d.d_scale ? x * *d.d_scale : x);
  });
  if (has(epilogue::relu_bias_gradient) || has(epilogue::gelu_bias_gradient))
    detail::sum_rows<Id>(queue, size, total, false, bias);
  if (has(epilogue::bias_gradient_of_a))
    detail::sum_rows<Id>(queue, {p.m, p.k, p.batch}, p.a, p.op_a, bias);
  if (has(epilogue::bias_gradient_of_b))
    detail::sum_rows<Id>(queue, {p.n, p.k, p.batch}, p.b, !p.op_b, bias);
}

template <int Id>
void run(sycl::queue& queue, description_state d, product p, matrices c, bool by_rows,
         const any_scalar& alpha, const any_scalar& beta) {
  bool plain = d.epilogue == epilogue::none && !d.a_scale && !d.b_scale && !d.c_scale &&
               !d.d_scale && !d.largest_result;
  if (converts(p.c.type) && !(plain && c.data == p.c.data))
    return detail::run_in_float<Id>(queue, d, p, c, by_rows, alpha.get<float>(queue),
                                    beta.get<float>(queue));
  if (!plain && (p.c.type != data_type::f64 || is_for_training(d.epilogue)))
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

inline status find_algorithms(handle h, description how, layout a, layout b, layout c, layout d,
                              preference limits, int wanted, heuristic* found, int* count) {
  if (!h)
    return status::not_initialized;
  if (!how || !a || !b || !c || !d || !limits || wanted <= 0 || !found || !count)
    return status::invalid_value;
  if (vendor::serving() != vendor::maker::other)
    return detail::guarded<status>([&] {
      detail::native_problem(how, a, b, c, d).find_algorithms(limits, wanted, found, count);
    });
  *found = {{}, 0, status::success, 1, {}};
  *count = 1;
  return status::success;
}

template <int Id = 0>
status multiply(handle h, description how, const void* alpha, const void* a, layout la,
                const void* b, layout lb, const void* beta, const void* c, layout lc, void* d,
                layout ld, const algorithm* method, void* workspace, size_t bytes,
                cuport::stream stream) {
  if (!h)
    return status::not_initialized;
  if (!how || !la || !lb || !lc || !ld)
    return status::invalid_value;
  if (vendor::serving() != vendor::maker::other)
    return detail::guarded<status>([&] {
      detail::native_problem(how, la, lb, lc, ld)
          .multiply(alpha, a, b, beta, c, d, method, workspace, bytes, stream);
    });
  if (lc->order != ld->order ||
      (ld->order == order::row_major && detail::is_for_training(how->epilogue)))
    return status::not_supported;
  return detail::guarded<status>([&] {
    vendor::prepare_portable();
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
        (how->epilogue & detail::uses_bias && !how->bias) ||
        (how->epilogue & detail::uses_auxiliary && !how->auxiliary))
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
