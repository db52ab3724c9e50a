// Routines whose element types are given at run time, and may differ from each other. What oneMath
// does not take as it is, is computed in float and rounded once.
#pragma once

#include <cuport/blas/conversion.hpp>
#include <cuport/blas/level1.hpp>
#include <cuport/blas/level3.hpp>

namespace cuport::blas {

// Older programs name the precision of a product by a data type.
struct precision {
  constexpr precision(compute_type type) : type(type) {}
  constexpr precision(data_type given)
      : type(given == data_type::f16                                      ? compute_type::f16
             : given == data_type::i32                                    ? compute_type::i32
             : given == data_type::f64 || given == data_type::complex_f64 ? compute_type::f64
                                                                          : compute_type::f32) {}
  constexpr operator compute_type() const { return type; }
  compute_type type;
};

namespace detail {

struct product {
  operation op_a, op_b;
  index m, n, k, batch;
  matrices a, b, c;

  bool valid() const { return product_fits(op_a, op_b, m, n, k, a.ld, b.ld, c.ld) && batch >= 0; }

  template <class In, class Out, class Factor>
  void run(sycl::queue& queue, Factor alpha, Factor beta) const {
    strided_products(queue, native(op_a), native(op_b), m, n, k, alpha, a.as<const In>(), a.ld,
                     a.stride, b.as<const In>(), b.ld, b.stride, beta, c.as<Out>(), c.ld, c.stride,
                     batch);
  }
};

// The type of alpha and beta.
inline data_type factor_type(compute_type precision, data_type result) {
  if (result == data_type::complex_f32 || result == data_type::complex_f64)
    return result;
  if (precision <= compute_type::f16_pedantic)
    return data_type::f16;
  if (precision == compute_type::f64 || precision == compute_type::f64_pedantic)
    return data_type::f64;
  if (precision == compute_type::i32 || precision == compute_type::i32_pedantic)
    return data_type::i32;
  return data_type::f32;
}

// Like `scalar`, for a type known at run time.
class any_scalar {
public:
  any_scalar(const void* pointer, data_type type, bool on_device)
      : type(type), later(on_device ? pointer : nullptr) {
    if (!pointer)
      throw status::invalid_value;
    if (!on_device)
      ::memcpy(&bytes, pointer, size_of(type));
  }
  template <class T> T get(sycl::queue& queue) const {
    double2 now = bytes;
    if (later)
      queue.memcpy(&now, later, size_of(type)).wait_and_throw();
    auto as = [&]<class Stored>(Stored value) {
      ::memcpy(static_cast<void*>(&value), &now, sizeof value);
      return value;
    };
    if constexpr (std::is_same_v<T, float>)
      return type == data_type::i32   ? as(0)
             : type == data_type::f16 ? float(as(sycl::half()))
                                      : as(0.0f);
    else
      return as(T());
  }
  data_type type;

private:
  double2 bytes{};
  const void* later;
};

// The result must be float.
template <int Id = 0>
void multiply_into_float(sycl::queue& queue, product p, float alpha, float beta) {
  if (p.a.type == data_type::f16 && p.b.type == data_type::f16)
    return p.run<sycl::half, float>(queue, alpha, beta);
  auto stored = [&](operation op, index rows, index columns) {
    return op == operation::none ? batch_shape{rows, columns, p.batch}
                                 : batch_shape{columns, rows, p.batch};
  };
  widened a(queue, stored(p.op_a, p.m, p.k), p.a), b(queue, stored(p.op_b, p.k, p.n), p.b);
  p.a = a.view, p.b = b.view;
  p.run<float, float>(queue, alpha, beta);
}

template <int Id = 0>
void multiply(sycl::queue& queue, product p, const any_scalar& alpha, const any_scalar& beta) {
  using enum data_type;
  if (p.m == 0 || p.n == 0 || p.batch == 0)
    return;
  auto all = [&](data_type type) {
    return p.a.type == type && p.b.type == type && p.c.type == type && alpha.type == type;
  };
  auto directly = [&]<class T>(T) { p.run<T, T>(queue, alpha.get<T>(queue), beta.get<T>(queue)); };
  if (all(f64))
    return directly(0.0);
  if (all(f16))
    return directly(sycl::half());
  if (all(complex_f32))
    return directly(std::complex<float>());
  if (all(complex_f64))
    return directly(std::complex<double>());
  if (alpha.type != f32 && alpha.type != f16 && alpha.type != i32)
    throw status::not_supported;
  float times = alpha.get<float>(queue), keep = beta.get<float>(queue);
  if (p.a.type == i8 && p.b.type == i8 && p.c.type == i32)
    return p.run<std::int8_t, std::int32_t>(queue, times, keep);
  if (!converts(p.a.type) || !converts(p.b.type) || !converts(p.c.type))
    throw status::not_supported;
  batch_shape size{p.m, p.n, p.batch};
  widened sum(queue, size, p.c, keep != 0);
  matrices result = std::exchange(p.c, sum.view);
  detail::multiply_into_float<Id>(queue, p, times, keep);
  if (result.type != f32)
    detail::convert<Id>(queue, size, sum.view, result);
}

// `each(queue, p, multiply)` calls `multiply` on the products that `p` stands for.
template <class Each>
status submit_product(handle h, product p, const void* alpha, const void* beta,
                      compute_type precision, Each each) {
  return detail::submit<status>(h, p.valid(), [&] {
    data_type type = factor_type(precision, p.c.type);
    bool on_device = h->scalars == pointer_mode::device;
    return [=, times = any_scalar(alpha, type, on_device),
            keep = any_scalar(beta, type, on_device)](sycl::queue& queue) {
      each(queue, p,
           [&](product one) { detail::multiply<0 * sizeof each>(queue, one, times, keep); });
    };
  });
}

// A vector, as a matrix of one row.
inline matrices row(const void* x, data_type type, index n, index step) {
  index last = step < 0 ? (n - 1) * -step : 0;
  return {static_cast<const char*>(x) + last * size_of(type), type, step};
}

template <class Routine>
status reduce_16_bit(handle h, index n, void* result, data_type type, Routine routine) {
  auto compute = [=](sycl::queue& queue, unsigned short* to) {
    scratch<float> sum(queue, 1);

    routine(queue, sum.get());
    detail::convert<0 * sizeof routine>(queue, {1, 1}, {sum.get(), data_type::f32, 1},
                                        {to, type, 1});
  };
  auto in_bytes = [=](sycl::queue& queue, auto* to) {
    compute(queue, reinterpret_cast<unsigned short*>(to));
  };
  return detail::call_for(static_cast<sycl::half*>(result), h, n <= 0, in_bytes);
}

constexpr bool is_16_bit(data_type type) {
  return type == data_type::f16 || type == data_type::bf16;
}

} // namespace detail

namespace portable {

// These are templates so that only a program that uses them gets their kernels.

template <int = 0>
status gemm_strided_mixed(handle h, operation op_a, operation op_b, index m, index n, index k,
                          const void* alpha, const void* a, data_type a_type, index lda,
                          index stride_a, const void* b, data_type b_type, index ldb,
                          index stride_b, const void* beta, void* c, data_type c_type, index ldc,
                          index stride_c, index batch, blas::precision precision, algorithm) {
  detail::product p{op_a,
                    op_b,
                    m,
                    n,
                    k,
                    batch,
                    {a, a_type, lda, stride_a},
                    {b, b_type, ldb, stride_b},
                    {c, c_type, ldc, stride_c}};
  return detail::submit_product(
      h, p, alpha, beta, precision,
      [](sycl::queue&, detail::product all, auto multiply) { multiply(all); });
}

template <int Id = 0>
status gemm_mixed(handle h, operation op_a, operation op_b, index m, index n, index k,
                  const void* alpha, const void* a, data_type a_type, index lda, const void* b,
                  data_type b_type, index ldb, const void* beta, void* c, data_type c_type,
                  index ldc, blas::precision precision, algorithm how) {
  return portable::gemm_strided_mixed<Id>(h, op_a, op_b, m, n, k, alpha, a, a_type, lda, 0, b,
                                          b_type, ldb, 0, beta, c, c_type, ldc, 0, 1, precision,
                                          how);
}

template <int = 0>
status gemm_batched_mixed(handle h, operation op_a, operation op_b, index m, index n, index k,
                          const void* alpha, const void* const* a, data_type a_type, index lda,
                          const void* const* b, data_type b_type, index ldb, const void* beta,
                          void* const* c, data_type c_type, index ldc, index batch,
                          blas::precision precision, algorithm) {
  detail::product p{
      op_a, op_b, m, n, k, batch, {a, a_type, lda}, {b, b_type, ldb}, {c, c_type, ldc}};
  auto each = [=](sycl::queue& queue, detail::product one, auto multiply) {
    auto as = detail::fetch(queue, a, batch), bs = detail::fetch(queue, b, batch);
    auto cs = detail::fetch(queue, c, batch);
    one.batch = 1;
    for (index i = 0; i < batch; ++i) {
      one.a.data = as[i], one.b.data = bs[i], one.c.data = cs[i];
      multiply(one);
    }
  };
  return detail::submit_product(h, p, alpha, beta, precision, each);
}

template <bool Conjugate = false>
status dot_mixed(handle h, index n, const void* x, data_type x_type, index incx, const void* y,
                 data_type y_type, index incy, void* result, data_type result_type, data_type) {
  if (x_type != y_type || x_type != result_type)
    return status::not_supported;
  if (detail::is_16_bit(x_type))
    return detail::reduce_16_bit(h, n, result, x_type, [=](sycl::queue& queue, float* sum) {
      detail::widened a(queue, {1, n}, detail::row(x, x_type, n, incx));
      detail::widened b(queue, {1, n}, detail::row(y, y_type, n, incy));
      detail::float_dot(queue, n, a.view.as<const float>(), 1, b.view.as<const float>(), 1, sum);
    });
  return detail::with_type<status>(x_type, [&]<class T>(T*) {
    return (Conjugate ? portable::dotc<T> : portable::dot<T>)(h, n, static_cast<const T*>(x), incx,
                                                              static_cast<const T*>(y), incy,
                                                              static_cast<T*>(result));
  });
}

template <int = 0>
status dotc_mixed(handle h, index n, const void* x, data_type x_type, index incx, const void* y,
                  data_type y_type, index incy, void* result, data_type result_type, data_type in) {
  return portable::dot_mixed<true>(h, n, x, x_type, incx, y, y_type, incy, result, result_type, in);
}

template <int Id = 0>
status scal_mixed(handle h, index n, const void* alpha, data_type alpha_type, void* x,
                  data_type type, index incx, data_type) {
  auto in_float = [=](sycl::queue& queue, float times) {
    detail::matrices vector = detail::row(x, type, n, incx);
    detail::for_elements(queue, {1, incx > 0 ? n : 0}, [=](index, index i, index) {
      store(vector, i * incx, times * load(vector, i * incx));
    });
  };
  if (detail::is_16_bit(type) && alpha_type == data_type::f32)
    return detail::call(h, true, in_float, detail::factor{static_cast<const float*>(alpha)});
  return alpha_type != type ? status::not_supported
                            : detail::with_type<status>(type, [&]<class T>(T*) {
                                return portable::scal(h, n, static_cast<const T*>(alpha),
                                                      static_cast<T*>(x), incx);
                              });
}

template <int = 0>
status nrm2_mixed(handle h, index n, const void* x, data_type type, index incx, void* result,
                  data_type, data_type) {
  if (detail::is_16_bit(type))
    return detail::reduce_16_bit(
        h, incx > 0 ? n : 0, result, type, [=](sycl::queue& queue, float* norm) {
          detail::widened a(queue, {1, n}, detail::row(x, type, n, incx));
          detail::routines::nrm2(backend::in_turn(queue), n, a.view.as<const float>(), 1, norm);
        });
  return detail::with_type<status>(type, [&]<class T>(T*) {
    return portable::nrm2(h, n, static_cast<const T*>(x), incx, static_cast<real_t<T>*>(result));
  });
}

template <int Id = 0>
status axpy_mixed(handle h, index n, const void* alpha, data_type, const void* x, data_type x_type,
                  index incx, void* y, data_type y_type, index incy, data_type) {
  if (x_type != y_type)
    return status::not_supported;
  auto in_float = [=](sycl::queue& queue, float times) {
    detail::widened a(queue, {1, n}, detail::row(x, x_type, n, incx));
    detail::widened b(queue, {1, n}, detail::row(y, y_type, n, incy));
    detail::routines::axpy(backend::in_turn(queue), n, times, a.view.as<const float>(), 1,
                           b.view.as<float>(), 1);
    detail::convert<Id>(queue, {1, n}, b.view, detail::row(y, y_type, n, incy));
  };
  if (detail::is_16_bit(x_type) && n > 0)
    return detail::call(h, true, in_float, detail::factor{static_cast<const float*>(alpha)});
  return n <= 0 ? status::success : detail::with_type<status>(x_type, [&]<class T>(T*) {
    return portable::axpy(h, n, static_cast<const T*>(alpha), static_cast<const T*>(x), incx,
                          static_cast<T*>(y), incy);
  });
}

} // namespace portable

CUPORT_ROW(gemm_mixed, "GemmEx");
CUPORT_ROW(gemm_strided_mixed, "GemmStridedBatchedEx");
CUPORT_ROW(gemm_batched_mixed, "GemmBatchedEx");
CUPORT_ROW(dot_mixed, "DotEx");
CUPORT_ROW(dotc_mixed, "DotcEx");
CUPORT_ROW(nrm2_mixed, "Nrm2Ex");
CUPORT_ROW(axpy_mixed, "AxpyEx");
CUPORT_ROW(scal_mixed, "ScalEx");

template <class Routine = decltype(gemm_mixed)>
status gemm_in_float(handle h, operation op_a, operation op_b, index m, index n, index k,
                     const float* alpha, const void* a, data_type a_type, index lda, const void* b,
                     data_type b_type, index ldb, const float* beta, void* c, data_type c_type,
                     index ldc) {
  return Routine()(h, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type,
                   ldc, compute_type::f32, algorithm::standard);
}

} // namespace cuport::blas
