// GCC's <complex.h> has C's numbers only in GNU's dialect. DPC++ has already declared some of their
// functions for devices: without glibc's `noexcept`, and `cpow` with one parameter.
#pragma once

#include <complex>

#ifdef __SYCL_DEVICE_ONLY__
#define cpow cuport_host_cpow
#define cpowf cuport_host_cpowf
#endif

#pragma push_macro("__STRICT_ANSI__")
#pragma push_macro("__THROW")
#undef __STRICT_ANSI__
#undef __THROW
#define __THROW
#include <complex.h>
#pragma pop_macro("__THROW")
#pragma pop_macro("__STRICT_ANSI__")
