// Launches a kernel whose blocks all run at once, so that they can wait for each other.
#pragma once

#include <cuport/occupancy.hpp>

namespace cuport {
namespace detail {

// Two such kernels at once could each hold half of the device, and they share one grid barrier.
struct cooperative_order {
  std::mutex mutex;
  std::unordered_map<int, sycl::event> last; // by device
};

CUPORT_PROCESS_WIDE inline cooperative_order& cooperative_launches() {
  static cooperative_order& order = *new cooperative_order;
  return order;
}

inline void require_resident(kernel_address kernel, const launch_config& config) {
  dims grid = config.grid, block = config.block;
  size_t blocks = size_t(grid.x) * grid.y * grid.z;
  size_t room =
      kernel_facts(kernel).resident_blocks(block.x * block.y * block.z, config.local_bytes) *
      backend::multiprocessors(current_device().device);
  if (blocks <= room)
    return;
  // A grid that was sized for a large GPU would otherwise fail without a word.
  ::fprintf(stderr, "A cooperative launch needs %zu blocks at once; this device holds %zu.\n",
            blocks, room);
  throw status::cooperative_launch_too_large;
}

} // namespace detail

inline status launch_cooperative(detail::kernel_address kernel, dims grid, dims block,
                                 void** arguments, size_t local_bytes = 0, stream s = nullptr) {
  return detail::attempt([&] {
    launch_config config{grid, block, local_bytes, s};
    detail::kept_launch launch = kernel.entry().keep(config, arguments);
    detail::require_resident(kernel, config);
    detail::enqueue(s, node_type::kernel,
                    [launch, device = &detail::locate(s).device](sycl::queue& queue) {
                      std::lock_guard lock(detail::cooperative_launches().mutex);
                      sycl::event& last = detail::cooperative_launches().last[device->index];
                      backend::wait_for(queue, last);
                      launch(queue);
                      last = backend::mark(queue);
                    });
  });
}

} // namespace cuport
