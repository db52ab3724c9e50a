/* Vector types and launch sizes for C, laid out as in C++. */
#pragma once

#ifdef __cplusplus

extern "C++" {
#include <cuport/dims.hpp>
#include <cuport/vector_types.hpp>
}

using cuport_dims = cuport::dims;
#define CUPORT_C_VECTOR(name, T, alignment, members) using cuport_##name = cuport::name;

#else

typedef struct cuport_dims {
  unsigned x, y, z;
} cuport_dims;
#define CUPORT_C_VECTOR(name, T, alignment, members)                                               \
  typedef struct __attribute__((aligned(alignment))) cuport_##name {                               \
    T members;                                                                                     \
  } cuport_##name;

#endif

#define CUPORT_XY x, y
#define CUPORT_XYZ x, y, z
#define CUPORT_XYZW x, y, z, w
#define CUPORT_C_MAKER(name, parameters, members)                                                  \
  static __inline__ cuport_##name cuport_make_##name parameters {                                  \
    cuport_##name made = {members};                                                                \
    return made;                                                                                   \
  }
#define CUPORT_C_VECTORS(name, T)                                                                  \
  CUPORT_C_VECTOR(name##1, T, sizeof(T), x)                                                        \
  CUPORT_C_VECTOR(name##2, T, 2 * sizeof(T), CUPORT_XY)                                            \
  CUPORT_C_VECTOR(name##3, T, sizeof(T), CUPORT_XYZ)                                               \
  CUPORT_C_VECTOR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16, CUPORT_XYZW)                     \
  CUPORT_C_MAKER(name##1, (T x), x)                                                                \
  CUPORT_C_MAKER(name##2, (T x, T y), CUPORT_XY)                                                   \
  CUPORT_C_MAKER(name##3, (T x, T y, T z), CUPORT_XYZ)                                             \
  CUPORT_C_MAKER(name##4, (T x, T y, T z, T w), CUPORT_XYZW)
#define CUPORT_C_WIDE_VECTORS(name, T)                                                             \
  CUPORT_C_VECTORS(name, T)                                                                        \
  CUPORT_C_VECTOR(name##4_16a, T, 16, CUPORT_XYZW)                                                 \
  CUPORT_C_VECTOR(name##4_32a, T, 32, CUPORT_XYZW)                                                 \
  CUPORT_C_MAKER(name##4_16a, (T x, T y, T z, T w), CUPORT_XYZW)                                   \
  CUPORT_C_MAKER(name##4_32a, (T x, T y, T z, T w), CUPORT_XYZW)

CUPORT_C_VECTORS(char, signed char)
CUPORT_C_VECTORS(uchar, unsigned char)
CUPORT_C_VECTORS(short, short)
CUPORT_C_VECTORS(ushort, unsigned short)
CUPORT_C_VECTORS(int, int)
CUPORT_C_VECTORS(uint, unsigned)
CUPORT_C_WIDE_VECTORS(long, long)
CUPORT_C_WIDE_VECTORS(ulong, unsigned long)
CUPORT_C_WIDE_VECTORS(longlong, long long)
CUPORT_C_WIDE_VECTORS(ulonglong, unsigned long long)
CUPORT_C_VECTORS(float, float)
CUPORT_C_WIDE_VECTORS(double, double)

#undef CUPORT_C_WIDE_VECTORS
#undef CUPORT_C_VECTORS
#undef CUPORT_C_MAKER
#undef CUPORT_C_VECTOR
#undef CUPORT_XYZW
#undef CUPORT_XYZ
#undef CUPORT_XY
