// Kernels whose launch says what they need: sub-groups that hold warps, or a bound on their blocks.
#pragma once

#include <cuport/backend/dpcpp/launch.hpp>
#include <cuport/backend/dpcpp/runtimes.hpp>
#include <cuport/backend/dpcpp/tile_counters.hpp>

// The least lanes of such sub-groups on SPIR devices. 64 is there for tests.
#ifndef CUPORT_SUB_GROUP_SIZE
#define CUPORT_SUB_GROUP_SIZE 32
#endif

namespace cuport::backend {

inline bool runs_spir(const sycl::device& device) {
  return device.get_backend() != sycl::backend::ext_oneapi_cuda &&
         device.get_backend() != sycl::backend::ext_oneapi_hip;
}

inline sycl::sub_group sub_group() { return sycl::ext::oneapi::this_work_item::get_sub_group(); }

template <unsigned Threads, unsigned Lanes, bool WideTiles = (Lanes > 32)> struct needs {
  static constexpr unsigned threads = Threads, lanes = Lanes;
};

template <class Call, bool Dynamic, unsigned Threads, unsigned Lanes, bool WideTiles>
struct entry_point<Call, Dynamic, needs<Threads, Lanes, WideTiles>>
    : entry_point<Call, Dynamic> {
  using plain = entry_point<Call, Dynamic>;
  // The form that every device can run. Only CPUs have sub-groups of both 32 and 64.
  using portable = entry_point<Call, Dynamic, needs<Threads, std::min(Lanes, 32u), WideTiles>>;
  static constexpr unsigned max_threads = Threads ? Threads : plain::max_threads;
  static constexpr unsigned lanes = std::max<unsigned>(Lanes, CUPORT_SUB_GROUP_SIZE);

  block_shape shape = {};
  unsigned last_item = 0; // of a flattened block, on a device that runs its work-items in turn

  void operator()([[maybe_unused]] sycl::nd_item<3> item) const {
    if constexpr (WideTiles && Lanes == 32)
      clear_tile_counters();
    plain::run(Lanes ? shape : block_shape());
#ifdef __SPIR__
    if (Lanes && last_item && item.get_local_id(2) == last_item)
      launched_shape = block_shape(); // or a kernel that is launched by hand could find it
#endif
  }

  auto get(extension::properties_tag) const {
#if defined(__SPIR__)
    if constexpr (Lanes != 0)
      return extension::properties{extension::sub_group_size<lanes>};
    else
#elif defined(__NVPTX__)
    if constexpr (Threads != 0)
      return extension::properties{extension::max_linear_work_group_size<Threads>};
    else
#endif
      return extension::properties{};
  }

  static void submit(sycl::queue& queue, dims grid, dims block, size_t bytes, const void* call) {
    if constexpr (Lanes != 0)
      require_warps(queue);
    if (Lanes > 32 && !queue.get_device().is_cpu())
      return portable::submit(queue, grid, block, bytes, call);
    entry_point kernel{{*static_cast<const Call*>(call)}};
    if (Lanes && block.y * block.z > 1 && block.x % lanes && runs_spir(queue.get_device())) {
      kernel.shape = {block.z, block.y, block.x};
      block = block.x * block.y * block.z;
      kernel.last_item = queue.get_device().is_cpu() ? block.x - 1 : 0;
    }
    backend::start(queue, kernel, grid, block, bytes);
  }
};

} // namespace cuport::backend
