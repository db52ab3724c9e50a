// half and bfloat16, alone and in pairs. Unlike SYCL's types they round alike on the host and on
// every device, and pairs have the members x and y.
#pragma once

#include <cuport/backend/nvidia/half.hpp>
#include <cuport/convert.hpp>
#include <cuport/vector_types.hpp>
#include CUPORT_BACKEND(side.hpp)

// Alone in a namespace for the same reason as the vector types.
namespace cuport::narrow_floats {

template <class Format> struct raw {
  unsigned short x;
};

template <class Format> struct alignas(4) raw_pair {
  unsigned short x, y;
};

// PyTorch's type of the same format, which converts to and from CUDA's.
template <class T, class Format>
concept twin =
    requires { T::from_bits(); } && std::numeric_limits<T>::digits == Format::fraction_bits + 1;

template <class Format, class = cuport_global_lookup> class number {
  uint16_t bits;

  template <class T> static constexpr uint16_t nearest(T x) {
#ifdef CUPORT_DEVICE_PASS
    if constexpr (std::is_same_v<T, float>) {
      if (!std::is_constant_evaluated()) {
        CUPORT_ON_NVIDIA(
            if constexpr (nvidia::has<Format>(0, 800)) return nvidia::narrow(Format(), x));
        if (x != x)
          return Format::nan;
        if constexpr (std::is_same_v<Format, half_format>)
          return sycl::bit_cast<uint16_t>(sycl::half(x));
        uint32_t wide = std::bit_cast<uint32_t>(x);
        return (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
      }
    } else if constexpr (std::is_integral_v<T>) {
      if (x < 1 << 24 && (x >= 0 || -x < 1 << 24))
        return nearest(float(x));
    }
#endif
    return Format::template encode<to_nearest>(x);
  }

public:
  using format = Format;

  number() = default;
  constexpr number(float x) : bits(nearest(x)) {}
  constexpr number(double x) : bits(nearest(x)) {}
  template <std::integral T> constexpr number(T x) : bits(nearest(+x)) {}
  template <class T>
    requires std::is_enum_v<T>
  constexpr number(T x) : number(+x) {}
  constexpr number(raw<Format> from) : bits(from.x) {}
  template <twin<Format> T> constexpr number(T from) : bits(from.x) {}
  template <twin<Format> T> constexpr operator T() const { return {bits, T::from_bits()}; }
  template <class Other> explicit number(number<Other> from) : number(float(from)) {}
  template <int = 0> number(const volatile number& from) : bits(from.bits) {}
  template <int = 0> void operator=(number from) volatile { bits = from.bits; }

  constexpr operator raw<Format>() const { return {bits}; }
  operator float() const volatile { return number(*this); }

  template <std::integral T> explicit operator T() const {
    if constexpr (std::is_same_v<T, bool>)
      return float(*this) != 0;
    else
      return convert<T, toward_zero>(float(*this));
  }

  operator float() const {
    if constexpr (std::is_same_v<Format, half_format>) {
      float wide = sycl::bit_cast<sycl::half>(bits);
      CUPORT_ON_NVIDIA(return wide);
      // There is one NaN, whatever the payload was.
      return wide == wide ? wide : std::bit_cast<float>(format_of<float>::nan);
    }
    return std::bit_cast<float>(uint32_t(bits) << 16);
  }
};

template <class Format, class = cuport_global_lookup> struct alignas(4) pair {
  using format = Format;

  // With the word, compilers keep a pair in one register and do not take it apart in loops.
  union {
    struct {
      number<Format> x, y;
    };
    uint32_t word;
  };

  pair() = default;
  constexpr pair(number<Format> low, number<Format> high) : x(low), y(high) {}
  constexpr pair(raw_pair<Format> from) : x(raw<Format>{from.x}), y(raw<Format>{from.y}) {}
  constexpr operator raw_pair<Format>() const { return sycl::bit_cast<raw_pair<Format>>(*this); }
};

} // namespace cuport::narrow_floats

namespace cuport {

using half = narrow_floats::number<half_format>;
using half2 = narrow_floats::pair<half_format>;
using half_raw = narrow_floats::raw<half_format>;
using half2_raw = narrow_floats::raw_pair<half_format>;
using bfloat16 = narrow_floats::number<bfloat16_format>;
using bfloat16x2 = narrow_floats::pair<bfloat16_format>;
using bfloat16_raw = narrow_floats::raw<bfloat16_format>;
using bfloat16x2_raw = narrow_floats::raw_pair<bfloat16_format>;

} // namespace cuport

// A partial specialisation, so that a program's own wins over it.
template <class Format>
struct std::numeric_limits<cuport::narrow_floats::number<Format>> : std::numeric_limits<float> {
  using number = cuport::narrow_floats::number<Format>;
  using raw = cuport::narrow_floats::raw<Format>;
  static constexpr int digits = Format::fraction_bits + 1;
  static constexpr int digits10 = (digits - 1) * 30103 / 100000;
  static constexpr int max_digits10 = digits * 30103 / 100000 + 2;
  static constexpr int min_exponent = 2 - Format::bias, max_exponent = Format::bias + 1;
  static constexpr int min_exponent10 = (min_exponent - 1) * 30103 / 100000;
  static constexpr int max_exponent10 = max_exponent * 30103 / 100000;

  static constexpr number min() { return raw{1 << Format::fraction_bits}; }
  static constexpr number max() { return raw{Format::infinity - 1}; }
  static constexpr number lowest() { return raw{Format::sign | (Format::infinity - 1)}; }
  static constexpr number epsilon() { return 1.0 / (1 << Format::fraction_bits); }
  static constexpr number round_error() { return 0.5; }
  static constexpr number infinity() { return raw{Format::infinity}; }
  static constexpr number quiet_NaN() { return raw{Format::nan}; }
  static constexpr number signaling_NaN() { return raw{Format::infinity | 1}; }
  static constexpr number denorm_min() { return raw{1}; }
};
