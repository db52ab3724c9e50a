// The special functions: NVIDIA's own on its GPUs, and series elsewhere.
#pragma once

#include <cuport/numbers/special_series.hpp>

#ifdef __NVPTX__
// Declares the function for float and for double. Its parameters are spelled with T.
#define CUPORT_SPECIAL_FOR(Real, name, symbol, parameters, arguments)                              \
  namespace cuport::nvidia::for_##Real {                                                           \
    using T = Real;                                                                                \
    extern "C" SYCL_EXTERNAL T symbol parameters;                                                  \
    inline T name parameters { return symbol arguments; }                                          \
  }
#define CUPORT_SPECIAL_BACKEND(name, parameters, arguments)                                        \
  CUPORT_SPECIAL_FOR(float, name, __nv_##name##f, parameters, arguments)                           \
  CUPORT_SPECIAL_FOR(double, name, __nv_##name, parameters, arguments)                             \
  namespace cuport::backend::special {                                                             \
  using cuport::nvidia::for_float::name, cuport::nvidia::for_double::name;                         \
  }
#else
#define CUPORT_SPECIAL_BACKEND(name, parameters, arguments)                                        \
  namespace cuport::backend::special {                                                             \
  using series::name;                                                                              \
  }
#endif
