/* NCCL's routines for C files, and for headers that C and C++ share. One C++ file of the program
   includes ccl_definitions.hpp. */
#pragma once

#ifdef __cplusplus
/* A C header is often included inside `extern "C"`. */
extern "C++" {
#endif
#include <cuport/ccl/types.h>
#ifdef __cplusplus
}
extern "C" {
#endif

#define CUPORT_CCL_DECLARE(name, original, parameters, arguments)                                  \
  cuport_ccl_status cuport_ccl_##name parameters;
CUPORT_CCL_ROUTINES(CUPORT_CCL_DECLARE)

const char* cuport_ccl_last_error(cuport_ccl_comm group);
const char* cuport_ccl_error_string(cuport_ccl_status code);

#ifdef __cplusplus
}
#endif
