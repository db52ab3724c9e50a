// A failed `assert` in a kernel becomes `status::assertion`, where SYCL would end the process.
#pragma once

#include <cuport/runtime/fault.hpp>
#include CUPORT_BACKEND(assertion.hpp)
#include CUPORT_BACKEND(side.hpp)

#define CUPORT_TEXT_OF(line) #line
#define CUPORT_ASSERTION_FAILED(text, line)                                                        \
  ::cuport::detail::fail(::cuport::status::assertion,                                              \
                         __FILE__ ":" CUPORT_TEXT_OF(line) ": Assertion `" text "` failed.")

// A macro of this name outlasts each new #include of <assert.h>. That may declare the function
// again, which shows in the `unsigned int` of its third parameter.
#ifdef CUPORT_ASSERT_FAIL
#define __assert_fail(text, file, line, function)                                                  \
  CUPORT_SECOND(CUPORT_IF_##line, CUPORT_ASSERT_FAIL, )(text, file, line, function)
#define CUPORT_IF_unsigned , cuport_unused_declaration,
#define CUPORT_SECOND(...) CUPORT_SECOND_OF(__VA_ARGS__)
#define CUPORT_SECOND_OF(first, second, ...) second
#endif

// `assert` in a function that returns void. It also returns, since on CPUs and Intel GPUs no call
// can end a work-item. The inner `assert` is what heeds NDEBUG.
#define CUPORT_ASSERT(...)                                                                         \
  do {                                                                                             \
    CUPORT_ON_DEVICE({                                                                             \
      bool cuport_holds = true;                                                                    \
      assert((cuport_holds = static_cast<bool>(__VA_ARGS__), true));                               \
      if (!cuport_holds)                                                                           \
        return CUPORT_ASSERTION_FAILED(#__VA_ARGS__, __LINE__);                                    \
    })                                                                                             \
    CUPORT_ELSE_ON_HOST({ assert(__VA_ARGS__); })                                                  \
  } while (false)
