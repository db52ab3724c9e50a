// Sends the failures of the C library's `assert` in device code to the support library.
#pragma once

#include <cuport/base.hpp>

// A macro of this name outlasts each new #include of <assert.h>.
#define __assert_fail(text, file, line, function)                                                  \
  (__acpp_sscp_is_device ? CUPORT_ASSERTION_FAILED(text, __LINE__)                                 \
                         : __assert_fail(text, file, line, function))
