// For NVIDIA and AMD, DPC++'s `fabs` keeps the sign of -0 and of a NaN. These overloads win over it.
#pragma once

#define CUPORT_ABSOLUTE(T, name)                                                                   \
  inline T name(T x) __attribute__((enable_if(true, ""))) { return sycl::fabs(x); }
CUPORT_ABSOLUTE(float, fabsf)
CUPORT_ABSOLUTE(float, fabs)
CUPORT_ABSOLUTE(double, fabs)
CUPORT_ABSOLUTE(float, abs)
CUPORT_ABSOLUTE(double, abs)
#undef CUPORT_ABSOLUTE
namespace std { using ::abs, ::fabs, ::fabsf; }
