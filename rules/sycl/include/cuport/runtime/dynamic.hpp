// What virtual calls, function pointers, recursion and the heap have in common.
#pragma once

#include <cuport/device.hpp>
#include <cuport/runtime/fault.hpp>
#include CUPORT_BACKEND(dynamic.hpp)
#include CUPORT_BACKEND(side.hpp)

namespace cuport::detail {

template <class T>
using shared_word = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device,
                                     sycl::access::address_space::global_space>;

// Fails the kernel. A work-item that cannot be ended goes on with zeros, which nobody will see.
template <class Result> Result give_up(const char* why) {
  detail::fail(status::launch_failure, why);
  if constexpr (std::is_reference_v<Result>) {
    return Result(*(std::remove_reference_t<Result>*)(first_fault.get().text + 124));
  } else if constexpr (!std::is_void_v<Result>) {
    alignas(Result) char zeros[sizeof(Result)] = {};
    return std::move(*(std::remove_cv_t<Result>*)zeros);
  }
}

inline void set_on(stream_state& s, symbol variable, const auto& value) {
  variable_state& state = variable.find();
  std::lock_guard lock(variable_list().mutex);
  s.queue.memcpy(state.place_on(s.device).address, &value, sizeof value).wait_and_throw();
}

// Calls `prepare` before a device's first work, after a reset, and when `wanted` has changed.
struct preparation : observer {
  virtual size_t wanted(const device_state&) = 0;
  virtual void prepare(stream_state&, size_t wanted) = 0;

  void before_work(stream_state& s) final {
    std::atomic<size_t>& done = prepared[s.device.index];
    if (done == wanted(s.device) + 1) [[likely]]
      return;
    std::lock_guard lock(mutex);
    if (size_t now = wanted(s.device); done != now + 1)
      prepare(s, now), done = now + 1;
  }
  void reset(device_state& device) final { prepared[device.index] = 0; }

  std::mutex mutex;
  per_device<std::atomic<size_t>> prepared = {};
};

} // namespace cuport::detail
