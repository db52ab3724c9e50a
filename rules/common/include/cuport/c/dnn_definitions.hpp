// Defines the functions of dnn.h. Any number of a program's C++ files may include it.
#pragma once

#include <cuport/c/dnn.h>
#include <cuport/dnn.hpp>

extern "C" {

#define CUPORT_DNN_DEFINE(kind, name, original, parameters, arguments)                             \
  [[gnu::weak]] cuport_dnn_status cuport_dnn_##name parameters {                                   \
    return cuport::dnn::name arguments;                                                            \
  }
CUPORT_DNN_ROUTINES(CUPORT_DNN_DEFINE)
CUPORT_DNN_OWN_ROUTINES(CUPORT_DNN_DEFINE)

[[gnu::weak]] size_t cuport_dnn_version() { return cuport::dnn::version(); }
[[gnu::weak]] const char* cuport_dnn_error_string(cuport_dnn_status code) {
  return cuport::dnn::error_string(code);
}
}
