/* cuDNN's routines for C files, and for headers that C and C++ share. One C++ file of the program
   includes dnn_definitions.hpp. */
#pragma once

#ifdef __cplusplus
/* A C header is often included inside `extern "C"`. */
extern "C++" {
#endif
#include <cuport/dnn/routines.h>
#ifdef __cplusplus
}
extern "C" {
#endif

#define CUPORT_DNN_DECLARE(kind, name, original, parameters, arguments)                            \
  cuport_dnn_status cuport_dnn_##name parameters;
CUPORT_DNN_ROUTINES(CUPORT_DNN_DECLARE)
CUPORT_DNN_OWN_ROUTINES(CUPORT_DNN_DECLARE)

size_t cuport_dnn_version(void);
const char* cuport_dnn_error_string(cuport_dnn_status code);

#ifdef __cplusplus
}
#endif
