// Arithmetic on the host, on elements whose type is known only at run time.
#pragma once

#include <cuport/ccl/types.h>
#include <cuport/fp8.hpp>

namespace cuport::ccl::detail {

// One with a text is a failure that NCCL would not have had.
struct failure {
  status code;
  std::string text = {};
};

inline void expect(bool condition, status otherwise = status::invalid_argument) {
  if (!condition)
    throw failure{otherwise};
}

// The object behind a pointer that the program passed.
template <class T> T& given(T* pointer) { return detail::expect(pointer), *pointer; }

// Calls `action` with a value of the type.
auto with_type(data_type type, auto&& action) {
  switch (type) {
  case data_type::i8:
    return action(int8_t());
  case data_type::u8:
    return action(uint8_t());
  case data_type::i32:
    return action(int32_t());
  case data_type::u32:
    return action(uint32_t());
  case data_type::i64:
    return action(int64_t());
  case data_type::u64:
    return action(uint64_t());
  case data_type::f16:
    return action(sycl::half());
  case data_type::bf16:
    return action(cuport::bfloat16());
  case data_type::e4m3:
    return action(fp8_e4m3());
  case data_type::e5m2:
    return action(fp8_e5m2());
  case data_type::f32:
    return action(float());
  case data_type::f64:
    return action(double());
  default:
    throw failure{status::invalid_argument};
  }
}

inline size_t size_of(data_type type) {
  return detail::with_type(type, [](auto value) { return sizeof value; });
}

// Integers wrap, and short floats are worked on as floats.
template <class T> auto widened(T value) {
  if constexpr (std::is_integral_v<T>)
    return uint64_t(value);
  else
    return std::conditional_t<sizeof(T) == 8, double, float>(value);
}

// It has the form of MPI's functions of users. MPI's own lack the short floats.
using combiner = void(void* from, void* into, int* count, void* type);

template <class T, op which> void combine(void* from, void* into, int* count, void*) {
  const T* a = static_cast<T*>(from);
  T* b = static_cast<T*>(into);
  for (int i = 0, n = *count; i < n; ++i) {
    auto x = detail::widened(a[i]), y = detail::widened(b[i]);
    if constexpr (which == op::sum || which == op::product)
      b[i] = T(which == op::sum ? x + y : x * y);
    else if constexpr (std::is_integral_v<T>)
      b[i] = which == op::max ? std::max(a[i], b[i]) : std::min(a[i], b[i]);
    else
      b[i] = T(which == op::max ? std::fmax(x, y) : std::fmin(x, y));
  }
}

// Averages and scaled sums are sums.
inline combiner* combiner_of(data_type type, op which) {
  return detail::with_type(type, [=]<class T>(T) -> combiner* {
    return which == op::product ? combine<T, op::product>
           : which == op::max   ? combine<T, op::max>
           : which == op::min   ? combine<T, op::min>
                                : combine<T, op::sum>;
  });
}

// Replaces each element by `change(element)`.
void transform(data_type type, std::vector<char>& bytes, auto change) {
  detail::with_type(type, [&]<class T>(T) {
    T* values = reinterpret_cast<T*>(bytes.data());
    std::transform(values, values + bytes.size() / sizeof(T), values,
                   [&](T value) { return T(change(value)); });
  });
}

} // namespace cuport::ccl::detail
