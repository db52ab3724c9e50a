// Matrices whose element type is known at run time only, and their conversion through float.
#pragma once

#include <cuport/blas/options.hpp>
#include <cuport/fp8.hpp>

namespace cuport::blas::detail {

constexpr index size_of(data_type type) {
  using enum data_type;
  if (type == i8 || type == e4m3 || type == e5m2)
    return 1;
  if (type == f16 || type == bf16)
    return 2;
  return type == complex_f64 ? 16 : type == f64 || type == complex_f32 ? 8 : 4;
}

constexpr bool converts(data_type type) {
  using enum data_type;
  return type == f32 || type == f16 || type == bf16 || type == i8 || type == e4m3 || type == e5m2;
}

// A batch of column-major matrices.
struct matrices {
  const void* data;
  data_type type;
  index ld, stride = 0;

  template <class T> T* as() const { return static_cast<T*>(const_cast<void*>(data)); }
  index offset(index row, index column, index item) const {
    return row + column * ld + item * stride;
  }
};

inline float load(const matrices& from, index at) {
  switch (from.type) {
  case data_type::f16:
    return from.as<half>()[at];
  case data_type::bf16:
    return from.as<bfloat16>()[at];
  case data_type::i8:
    return from.as<signed char>()[at];
  case data_type::e4m3:
    return float(from.as<fp8::number<fp8::e4m3>>()[at]);
  case data_type::e5m2:
    return float(from.as<fp8::number<fp8::e5m2>>()[at]);
  default:
    return from.as<float>()[at];
  }
}

inline void store(const matrices& to, index at, float value) {
  if (to.type == data_type::f16)
    to.as<half>()[at] = value;
  else if (to.type == data_type::bf16)
    to.as<bfloat16>()[at] = value;
  else if (to.type == data_type::i8)
    to.as<signed char>()[at] = sycl::rint(sycl::clamp(value, -128.0f, 127.0f));
  else if (to.type == data_type::e4m3 || to.type == data_type::e5m2)
    to.as<uint8_t>()[at] =
        fp8::encode(value, fp8::to_largest, to.type == data_type::e4m3 ? fp8::e4m3 : fp8::e5m2);
  else
    to.as<float>()[at] = value;
}

struct batch_shape {
  index rows, columns, batch = 1;
};

template <class Body> void for_elements(sycl::queue& queue, batch_shape s, Body body) {
  if (s.rows > 0 && s.columns > 0 && s.batch > 0)
    queue.parallel_for(sycl::range<3>(s.batch, s.columns, s.rows),
                       [=](sycl::id<3> at) { body(index(at[2]), index(at[1]), index(at[0])); });
}

template <int = 0> void convert(sycl::queue& queue, batch_shape s, matrices from, matrices to) {
  detail::for_elements(queue, s, [=](index i, index j, index item) {
    store(to, to.offset(i, j, item), load(from, from.offset(i, j, item)));
  });
}

// Matrices as floats: the original if it holds floats, else a copy.
class widened {
public:
  template <int Id = 0>
  widened(sycl::queue& queue, batch_shape s, matrices original, bool read = true) : view(original) {
    if (original.type == data_type::f32)
      return;
    index ld = std::max<index>(s.rows, 1);
    view = {copy.emplace(queue, ld * s.columns * s.batch).get(), data_type::f32, ld,
            ld * s.columns};
    if (read)
      detail::convert<Id>(queue, s, original, view);
  }
  matrices view;

private:
  std::optional<scratch<float>> copy;
};

} // namespace cuport::blas::detail
