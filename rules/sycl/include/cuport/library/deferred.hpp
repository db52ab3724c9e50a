// Queues a call that would wait for its stream, as oneDPL's algorithms do and CUB's do not.
#pragma once

#include <cuport/runtime/streams.hpp>

namespace cuport::detail {

CUPORT_PROCESS_WIDE inline sycl::queue& side_queue(const device_state& device) {
  static auto& once = *new per_device<std::once_flag>;
  static auto& queues = *new per_device<std::optional<sycl::queue>>;
  auto& queue = queues[device.index];
  std::call_once(once[device.index],
                 [&] { queue = backend::make_queue(device.context, device.device); });
  return *queue;
}

// Behind work that is still to run, the action takes its turn as a host function, and submits to a
// queue of its own. So the caller never waits for what may be waiting for it.
inline void enqueue_waiting(stream s, work action) {
  const device_state* device = &detail::locate(s).device;
  detail::enqueue(s, node_type::library, [=](sycl::queue& queue) {
    if (!backend::host_work_may_wait || backend::idle(queue, streams().are_shared()))
      return action(queue);
    detail::host_work([action, side = &detail::side_queue(*device)] {
      action(*side);
      side->wait_and_throw();
    })(queue);
  });
}

} // namespace cuport::detail
