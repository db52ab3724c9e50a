// Each target's own printf.
#pragma once

#include <cuport/base.hpp>

#if defined(__SPIR__)
#define CUPORT_TARGET_PRINTF(format, ...)                                                          \
  ::sycl::ext::oneapi::experimental::printf(CUPORT_OPENCL_FORMAT(                                  \
      format, (__builtin_constant_p(format) ? (format) : "")) __VA_OPT__(, ) __VA_ARGS__)
// Without the `+`, DPC++ loses track of a format that is a parameter.
#define CUPORT_OPENCL_FORMAT(format, literal)                                                      \
  __builtin_choose_expr(                                                                           \
      ::cuport::backend::opencl_format<__builtin_strlen(literal)>(literal).differs,                \
      ::cuport::backend::stored_format<                                                            \
          ::cuport::backend::opencl_format<__builtin_strlen(literal)>(literal)>::text,             \
      +(format))

#include <string_view>

namespace cuport::backend {

// OpenCL's only length for 64 bits is `l`. PoCL drops the text from an `ll`, `j`, `t` or `z` on.
template <size_t Length> struct opencl_format {
  char text[Length + 1] = {};
  bool differs = false;

  constexpr explicit opencl_format(std::string_view rest) {
    for (char* end = text; !rest.empty(); rest.remove_prefix(1)) {
      if ((*end++ = rest[0]) != '%' || rest.size() == 1)
        continue;
      do
        rest.remove_prefix(1), *end++ = rest[0];
      while (rest.size() > 1 && std::string_view("-+ #.0123456789").find(rest[0]) != rest.npos);
      if (rest.starts_with("ll"))
        rest.remove_prefix(1), differs = true;
      else if (rest[0] == 'j' || rest[0] == 't' || rest[0] == 'z')
        end[-1] = 'l', differs = true;
    }
  }
};

template <auto Format, class = std::make_index_sequence<sizeof Format.text>> struct stored_format;
template <auto Format, size_t... At> struct stored_format<Format, std::index_sequence<At...>> {
  static constexpr __attribute__((opencl_constant)) char text[] = {Format.text[At]...};
};

} // namespace cuport::backend
#elif defined(__AMDGCN__)
#define CUPORT_TARGET_PRINTF ::cuport::backend::print

#include <bit>
#include <cstdint>
#include <type_traits>

// AMD's builtin needs a literal format at the call. Its device library, which HIP uses, does not.
extern "C" {
SYCL_EXTERNAL uint64_t __ockl_printf_begin(uint64_t version);
SYCL_EXTERNAL uint64_t __ockl_printf_append_string_n(uint64_t message, const char* text,
                                                     uint64_t bytes, uint32_t is_last);
SYCL_EXTERNAL uint64_t __ockl_printf_append_args(uint64_t message, uint32_t count, uint64_t,
                                                 uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                                 uint64_t, uint32_t is_last);
}

namespace cuport::backend {

class printed_line {
public:
  printed_line(const char* format, int values) : rest_(format), left_(values) { add_text(format); }

  template <class T> void add(T value) {
    const bool is_text = next_conversion() == 's';
    --left_;
    if constexpr (std::is_convertible_v<T, const char*>)
      if (is_text)
        return add_text(value);
    uint64_t bits;
    if constexpr (std::is_floating_point_v<T>)
      bits = std::bit_cast<uint64_t>(double(value));
    else
      bits = (uint64_t)value;
    message_ = __ockl_printf_append_args(message_, 1, bits, 0, 0, 0, 0, 0, 0, left_ == 0);
  }

  int result() const { return int(message_); }

private:
  void add_text(const char* text) {
    uint64_t bytes = 0;
    while (text && text[bytes++]) {
    }
    message_ = __ockl_printf_append_string_n(message_, text, bytes, left_ == 0);
  }

  // The letter that takes the next value, or `*` for a width or a precision.
  char next_conversion() {
    while (const char next = *rest_) {
      ++rest_;
      if (next == '%')
        is_inside_ = !is_inside_;
      else if (is_inside_ && next == '*')
        return next;
      else if (is_inside_ && is_conversion(next))
        return is_inside_ = false, next;
    }
    return 0;
  }

  static bool is_conversion(char letter) {
    for (char known : "diouxXfFeEgGaAcsp")
      if (letter == known)
        return true;
    return false;
  }

  uint64_t message_ = __ockl_printf_begin(0);
  const char* rest_;
  int left_;
  bool is_inside_ = false;
};

template <class... Values> int print(const char* format, Values... values) {
  printed_line line(format, sizeof...(values));
  (line.add(values), ...);
  return line.result();
}

} // namespace cuport::backend
#elif defined(__SYCL_DEVICE_ONLY__)
#define CUPORT_TARGET_PRINTF __builtin_printf
#else
#define CUPORT_TARGET_PRINTF ::printf
#endif
