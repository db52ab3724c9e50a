// For a program that adds its own overloads to a function that has a new name here.
#pragma once

#include <hip/hip_runtime.h>

// Makes `name` also take whatever `target` takes. The program's own overloads are the better match.
#define CUPORT_OVERLOAD(name, target)                                                              \
  template <class... Arguments>                                                                    \
  __host__ __device__ auto name(Arguments&&... arguments)->decltype(target(arguments...)) {        \
    return target(arguments...);                                                                   \
  }
