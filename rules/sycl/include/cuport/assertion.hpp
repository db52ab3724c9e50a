// For programs that look for `status::assertion`: a failed `assert` in a kernel is reported by the
// next wait for the device, where SYCL would end the process.
#pragma once

#include <cuport/variable.hpp>
#include CUPORT_BACKEND(assertion.hpp)

namespace cuport::detail {

struct failed_assertions {
  unsigned count, first_line;
  char first_expression[120];
};

inline device_variable<failed_assertions> assertions;

inline void assertion_failed(const char* expression, unsigned line) {
  failed_assertions& failed = assertions.get();
  using counter =
      sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  if (counter(failed.count)++ == 0) {
    failed.first_line = line;
    for (size_t i = 0; i + 1 < sizeof(failed.first_expression) && expression[i]; i++)
      failed.first_expression[i] = expression[i];
  }
  backend::end_item_if_possible();
}

inline void report_assertions(device_state& device) {
  if (&device != &current_device())
    return;
  sycl::queue& queue = device.default_stream.queue;
  failed_assertions failed;
  void* address = detail::part_of(assertions, sizeof(failed), 0);
  queue.memcpy(&failed, address, sizeof(failed)).wait_and_throw();
  if (failed.count == 0)
    return;
  queue.memset(address, 0, sizeof(failed)).wait_and_throw();
  ::fprintf(stderr, "Assertions failed %u times in kernels; first `%s`, on line %u.\n",
            failed.count, failed.first_expression, failed.first_line);
  throw status::assertion;
}

inline const bool reports_assertions = (after_device_wait = report_assertions);

} // namespace cuport::detail
