/* Declares a library's names for C. In C++ they are those of the library's own header. */
#pragma once

#include <cuport/c.h>

#ifdef __cplusplus
#define CUPORT_C_TYPE(name, in_c, in_cxx) using name = in_cxx;
#define CUPORT_C_CONSTANT(name, value, in_cxx)                                                     \
  inline constexpr auto name = in_cxx;                                                             \
  static_assert(int(name) == value);
#define CUPORT_C_FUNCTION(result, name, parameters, ...) extern "C" result(*const name) parameters;
/* A pointer, unlike a function, can be defined without naming its parameters. */
#define CUPORT_C_DEFINITION(result, name, parameters, ...)                                         \
  CUPORT_ONE_OF_MANY result(*const name) parameters = [](auto... arguments) -> result {            \
    return __VA_ARGS__(arguments...);                                                              \
  };
#else
#define CUPORT_C_TYPE(name, in_c, in_cxx) typedef in_c name;
#define CUPORT_C_CONSTANT(name, value, in_cxx) enum { name = value };
#define CUPORT_C_FUNCTION(result, name, parameters, ...) extern result(*const name) parameters;
#endif
