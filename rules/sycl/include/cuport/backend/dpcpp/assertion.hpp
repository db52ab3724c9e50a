// Sends the failures of the C library's `assert` in device code to the support library.
#pragma once

#ifdef __SYCL_DEVICE_ONLY__
#define CUPORT_ASSERT_FAIL(text, file, line, function) CUPORT_ASSERTION_FAILED(text, __LINE__)
#endif
