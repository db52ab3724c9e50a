// HIP has operators for vector types, and overloads of some functions, that CUDA leaves to the
// program. This marks the program's own as the one to call where both match equally well.
#pragma once

#ifdef __clang__
#define CUPORT_PREFERRED __attribute__((enable_if(true, "")))
#else
#define CUPORT_PREFERRED
#endif
