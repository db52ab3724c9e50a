// Defines the functions of ccl.h. Any number of a program's C++ files may include it.
#pragma once

#include <cuport/c/ccl.h>
#include <cuport/ccl.hpp>

extern "C" {

#define CUPORT_CCL_DEFINE(name, original, parameters, arguments)                                   \
  [[gnu::weak]] cuport_ccl_status cuport_ccl_##name parameters {                                   \
    return cuport::ccl::name arguments;                                                            \
  }
CUPORT_CCL_ROUTINES(CUPORT_CCL_DEFINE)

[[gnu::weak]] const char* cuport_ccl_last_error(cuport_ccl_comm group) {
  return cuport::ccl::last_error(group);
}
[[gnu::weak]] const char* cuport_ccl_error_string(cuport_ccl_status code) {
  return cuport::ccl::error_string(code);
}
}
