// Sends the failures of the C library's `assert` in device code to the support library.
#pragma once

#include <cuport/base.hpp>

inline constexpr auto& cuport_assert_on_host = __assert_fail;

#define CUPORT_ASSERT_FAIL(text, file, line, function)                                             \
  (__acpp_sscp_is_device ? CUPORT_ASSERTION_FAILED(text, __LINE__)                                 \
                         : cuport_assert_on_host(text, file, line, function))
