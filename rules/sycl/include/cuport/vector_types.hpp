// Plain vectors with CUDA's size, alignment and members. Unlike sycl::vec, three components are
// not padded to four, and there are no operators: programs define their own.
#pragma once

#include <cuport/backend/shared/attributes.hpp>
#include <cuport/base.hpp>

// As a template argument, this makes lookup by argument reach a program's global operators.
struct cuport_global_lookup;

// Alone in a namespace, so that lookup by argument for free(p) or min(a, b) does not reach cuport.
namespace cuport::vectors {

constexpr int natural_alignment(int component, int count) {
  return count == 3 ? component : component * count < 16 ? component * count : 16;
}

template <class T, int N, int Align = natural_alignment(sizeof(T), N), class = cuport_global_lookup>
struct vector_of;

template <class T, int Align> struct CUPORT_MAY_ALIAS alignas(Align) vector_of<T, 1, Align> {
  T x;
};
template <class T, int Align> struct CUPORT_MAY_ALIAS alignas(Align) vector_of<T, 2, Align> {
  T x, y;
};
template <class T, int Align> struct CUPORT_MAY_ALIAS alignas(Align) vector_of<T, 3, Align> {
  T x, y, z;
};
template <class T, int Align> struct CUPORT_MAY_ALIAS alignas(Align) vector_of<T, 4, Align> {
  T x, y, z, w;
};

} // namespace cuport::vectors

namespace cuport {

using vectors::vector_of;

// The functions are templates so that a program's own overload wins over them.
#define CUPORT_VECTOR4(name, T, ...)                                                               \
  using name = vector_of<T, 4 __VA_OPT__(, ) __VA_ARGS__>;                                         \
  template <int = 0> constexpr name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }
#define CUPORT_VECTORS(name, T)                                                                    \
  using name##1 = vector_of<T, 1>;                                                                 \
  using name##2 = vector_of<T, 2>;                                                                 \
  using name##3 = vector_of<T, 3>;                                                                 \
  template <int = 0> constexpr name##1 make_##name##1(T x) { return {x}; }                         \
  template <int = 0> constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
  template <int = 0> constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
  CUPORT_VECTOR4(name##4, T)

CUPORT_VECTORS(char, signed char)
CUPORT_VECTORS(uchar, unsigned char)
CUPORT_VECTORS(short, short)
CUPORT_VECTORS(ushort, unsigned short)
CUPORT_VECTORS(int, int)
CUPORT_VECTORS(uint, unsigned)
CUPORT_VECTORS(long, long)
CUPORT_VECTORS(ulong, unsigned long)
CUPORT_VECTORS(longlong, long long)
CUPORT_VECTORS(ulonglong, unsigned long long)
CUPORT_VECTORS(float, float)
CUPORT_VECTORS(double, double)

CUPORT_VECTOR4(long4_16a, long, 16)
CUPORT_VECTOR4(long4_32a, long, 32)
CUPORT_VECTOR4(ulong4_16a, unsigned long, 16)
CUPORT_VECTOR4(ulong4_32a, unsigned long, 32)
CUPORT_VECTOR4(longlong4_16a, long long, 16)
CUPORT_VECTOR4(longlong4_32a, long long, 32)
CUPORT_VECTOR4(ulonglong4_16a, unsigned long long, 16)
CUPORT_VECTOR4(ulonglong4_32a, unsigned long long, 32)
CUPORT_VECTOR4(double4_16a, double, 16)
CUPORT_VECTOR4(double4_32a, double, 32)

#undef CUPORT_VECTORS
#undef CUPORT_VECTOR4

} // namespace cuport
