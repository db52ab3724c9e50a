// A kernel's failure, which the next wait for its device reports, and all calls after that.
#pragma once

#include <cuport/backend/shared/control.hpp>
#include <cuport/managed_variable.hpp>

namespace cuport::detail {

struct fault_record {
  int code;
  char text[252];
};

// The host reads it without a copy, and it moves to a device only if a kernel fails.
inline managed_variable<fault_record> first_fault;

// Ends the work-item, on devices that can do so from inside a call.
inline void fail(status code, const char* text) {
  fault_record& record = first_fault.get();
  using flag = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  if (int none = 0; flag(record.code).compare_exchange_strong(none, code))
    // A second exit from this loop crashes Intel's CPU compiler at -O1.
    for (size_t i = 0; i + 1 < sizeof record.text; i++, text += *text != 0)
      record.text[i] = *text;
  backend::end_item_if_possible();
}

struct fault_observer final : observer {
  std::mutex mutex;

  void after_wait(device_state& device) override {
    fault_record& record = first_fault.get();
    if (record.code == 0)
      return;
    device.default_stream.queue.wait(); // The kernel may be another stream's, and still writing.
    streams().wait(device);
    if (std::lock_guard lock(mutex); record.code != 0) {
      device.fault = status(record.code);
      ::fprintf(stderr, "%s\n", record.text);
      record = {};
    }
  }
};

inline const fault_observer& faults_observed = detail::observe(new fault_observer);

} // namespace cuport::detail
