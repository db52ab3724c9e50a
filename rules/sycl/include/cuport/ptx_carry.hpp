// Arithmetic through the work-item's carry flag, which lasts from one call to the next.
#pragma once

#include <cuport/backend/nvidia/carry.hpp>

namespace cuport::ptx {

enum carry_in { zero, one, flag };

// As in the hardware, a subtraction adds the complement, so its flag means "no borrow".
template <class T> T sum_with(T first, T second, carry_in in, bool out) {
  std::make_unsigned_t<T> a = first, partial = a + second,
                          sum = partial + (in == flag ? backend::carry_flag() : bool(in));
  if (out)
    backend::carry_flag() = partial < a || sum < partial;
  return sum;
}

template <class T> T low_product(T a, T b) { return std::make_unsigned_t<T>(a) * b; }

#define CUPORT_CARRY(suffix, with, sets, add_in, subtract_in, out)                                 \
  template <class T> T add_carry_##suffix(T a, T b) {                                              \
    CUPORT_CARRY_ADD("add" with sets);                                                             \
    return sum_with(a, b, add_in, out);                                                            \
  }                                                                                                \
  template <class T> T subtract_carry_##suffix(T a, T b) {                                         \
    CUPORT_CARRY_ADD("sub" with sets);                                                             \
    return sum_with(a, ~b, subtract_in, out);                                                      \
  }                                                                                                \
  template <class T> T mad_low_carry_##suffix(T a, T b, T c) {                                     \
    CUPORT_CARRY_MAD("mad" with ".lo" sets);                                                       \
    return sum_with(low_product(a, b), c, add_in, out);                                            \
  }                                                                                                \
  template <class T> T mad_high_carry_##suffix(T a, T b, T c) {                                    \
    CUPORT_CARRY_MAD("mad" with ".hi" sets);                                                       \
    return sum_with(sycl::mul_hi(a, b), c, add_in, out);                                           \
  }

CUPORT_CARRY(out, "", ".cc", zero, one, true)
CUPORT_CARRY(in, "c", "", flag, flag, false)
CUPORT_CARRY(in_out, "c", ".cc", flag, flag, true)

#undef CUPORT_CARRY

} // namespace cuport::ptx
