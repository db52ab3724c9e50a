// Sends the failures of the C library's `assert` in device code to the support library.
#pragma once

// A macro of this name outlasts each new #include of <assert.h>.
#ifdef __SYCL_DEVICE_ONLY__
#define __assert_fail(text, file, line, function) CUPORT_ASSERTION_FAILED(text, __LINE__)
#endif
