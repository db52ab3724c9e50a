// Conversions between numbers in a given rounding direction.
#pragma once

#include <cuport/backend/nvidia/rounding.hpp>

namespace cuport {

template <rounding Mode, class Real> Real round_to_whole(Real x) {
  return Mode == to_nearest    ? std::rint(x)
         : Mode == toward_zero ? std::trunc(x)
         : Mode == upward      ? std::ceil(x)
                               : std::floor(x);
}

// An integer result saturates. A NaN gives 0, or only the top bit where either type has 64 bits.
template <class To, rounding Mode, class From> To convert(From x) {
  CUPORT_ON_NVIDIA(if constexpr (requires {
                                   nvidia::convert<Mode>(std::type_identity<To>(), x);
                                 }) return nvidia::convert<Mode>(std::type_identity<To>(), x));
  if constexpr (std::is_integral_v<To>) {
    using limits = std::numeric_limits<To>;
    if (std::isnan(x))
      return sizeof(To) == 8 || sizeof(From) == 8 ? To(1ull << (8 * sizeof(To) - 1)) : 0;
    From whole = round_to_whole<Mode>(x);
    return whole >= From(limits::max())   ? limits::max()
           : whole <= From(limits::min()) ? limits::min()
                                          : To(whole);
  } else if constexpr (Mode == to_nearest) {
    return To(x);
  } else {
    return std::bit_cast<To>(format_of<To>::template encode<Mode>(x));
  }
}

#define CUPORT_CONVERSION(name, To, From)                                                          \
  template <rounding Mode> To name(From x) { return convert<To, Mode>(x); }
#define CUPORT_BOTH_WAYS(name, Integer)                                                            \
  CUPORT_CONVERSION(float_to_##name, Integer, float)                                               \
  CUPORT_CONVERSION(double_to_##name, Integer, double)                                             \
  CUPORT_CONVERSION(name##_to_float, float, Integer)                                               \
  CUPORT_CONVERSION(name##_to_double, double, Integer)

CUPORT_BOTH_WAYS(int, int)
CUPORT_BOTH_WAYS(uint, unsigned)
CUPORT_BOTH_WAYS(longlong, long long)
CUPORT_BOTH_WAYS(ulonglong, unsigned long long)
CUPORT_CONVERSION(double_to_float, float, double)

#undef CUPORT_BOTH_WAYS
#undef CUPORT_CONVERSION

} // namespace cuport
