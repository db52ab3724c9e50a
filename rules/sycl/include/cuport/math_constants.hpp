// Constants that <numbers> lacks.
#pragma once

#include <cuport/base.hpp>

#include <bit>
#include <numbers>

namespace cuport::constants {

template <class T> inline constexpr T zero = 0;
template <class T> inline constexpr T negative_zero = -0.0;
template <class T> inline constexpr T one = 1;
template <class T> inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <class T> inline constexpr T smallest = std::numeric_limits<T>::denorm_min();
template <class T> inline constexpr T largest = std::numeric_limits<T>::max();
template <class T> inline constexpr T third = 0.3333333333333333;
template <class T> inline constexpr T two_thirds = 0.6666666666666666;
template <class T> inline constexpr T sqrt_half = 0.7071067811865476;
template <class T> inline constexpr T half_pi = 1.5707963267948966;
template <class T> inline constexpr T quarter_pi = 0.7853981633974483;
template <class T> inline constexpr T three_quarters_pi = 2.356194490192345;
template <class T> inline constexpr T two_over_pi = 0.6366197723675814;
template <class T> inline constexpr T sqrt_two_pi = 2.5066282746310007;
template <class T> inline constexpr T sqrt_half_pi = 1.2533141373155003;
template <class T> inline constexpr T sqrt_two_over_pi = 0.7978845608028654;
template <class T> inline constexpr T log2_ten = 3.321928094887362;
template <class T> inline constexpr T log10_two = 0.3010299956639812;
template <class T> inline constexpr T ln_pi = 1.1447298858494002;

inline constexpr float float_nan = std::bit_cast<float>(0x7fffffffu);
inline constexpr double double_nan = std::bit_cast<double>(0xfff8000000000000ull);

template <int Power>
inline constexpr float float_two_to = std::bit_cast<float>((127 + Power) << 23);
template <int Power>
inline constexpr double double_two_to = std::bit_cast<double>((1023ll + Power) << 52);

} // namespace cuport::constants
