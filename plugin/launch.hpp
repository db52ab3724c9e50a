// Launches. One that is ordinary takes no lock.
#pragma once

#include "repeat.hpp"

namespace plugin {

// The work-items of a launch, as SYCL gives them. `offset` and `local` may be null.
struct range {
  uint32_t dimensions;
  const size_t *offset, *global, *local;
};

// A kernel with its shape. Its arguments stay in the kernel.
class launch {
  using triple = std::array<size_t, 3>;

  loaded_kernel kernel;
  triple grid = {1, 1, 1}, block = {1, 1, 1};
  std::array<uint32_t, 3> offset = {};
  size_t dynamic_shared;

public:
  // The first `scratch` bytes of dynamic shared memory belong to no accessor.
  launch(ur_kernel_handle_t source, ur_device_handle_t device, const range& items,
         size_t scratch = 0)
      : dynamic_shared(scratch) {
    triple global = {1, 1, 1};
    for (uint32_t i = 0; i < items.dimensions; ++i) {
      global[i] = items.global[i];
      block[i] = items.local ? items.local[i] : 1;
      offset[i] = items.offset ? items.offset[i] : 0;
    }
    // The compiler makes a copy of each kernel that takes the offset as one more argument.
    kernel =
        has_offset() ? source->load(device, source->name + "_with_offset") : source->on(device);
    bool is_fixed = source->required_block[0] != 0;
    if (!items.local)
      block = is_fixed ? source->required_block : choose_block(global, device);
    require(!is_fixed || block == source->required_block, UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE);
    divide(global, device);
    place_arguments(source->arguments, device);
  }

  void run(driver::stream in, std::vector<void*>& arguments, bool cooperative = false) {
    if (grid[0] == 0 || grid[1] == 0 || grid[2] == 0)
      return;
    if (dynamic_shared)
      driver::allow_dynamic_shared(kernel.function, dynamic_shared);
    std::vector<void*> with_offset;
    if (has_offset())
      (with_offset = arguments).push_back(offset.data());
    void** all = (has_offset() ? with_offset : arguments).data();
    if (cooperative)
      driver::launch_cooperative(kernel.function, grid[0], grid[1], grid[2], block[0], block[1],
                                 block[2], dynamic_shared, in, all);
    else
      driver::launch(kernel.function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                     dynamic_shared, in, all, nullptr);
  }

private:
  bool has_offset() const { return offset[0] | offset[1] | offset[2]; }

  // Each side of a block must divide the range. The outer ones grow first only as far as the
  // grid's limits demand, since neighbours in x are neighbours in memory.
  triple choose_block(const triple& global, ur_device_handle_t device) const {
    constexpr size_t usual_threads = 256;
    triple sides = {1, 1, 1};
    for (int i : {2, 1})
      while (sides[i] < device->max_block[i] &&
             (global[i] % sides[i] || global[i] / sides[i] > device->max_grid[i]))
        ++sides[i];
    for (int i : {0, 1, 2}) {
      size_t others = sides[0] * sides[1] * sides[2] / sides[i];
      size_t side = std::min(usual_threads, kernel.max_threads) / others;
      side = std::min(side, device->max_block[i]);
      while (side > sides[i] && global[i] % side)
        --side;
      sides[i] = std::max(side, sides[i]);
    }
    return sides;
  }

  // SYCL explains these two results itself.
  void divide(const triple& global, ur_device_handle_t device) {
    for (int i = 0; i < 3; ++i) {
      require(block[i] - 1 < device->max_block[i] && global[i] % block[i] == 0,
              UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE);
      grid[i] = global[i] / block[i];
      require(grid[i] <= device->max_grid[i], UR_RESULT_ERROR_INVALID_VALUE);
    }
    if (size_t threads = block[0] * block[1] * block[2]; threads > kernel.max_threads)
      fail(UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
           "a launch has " + std::to_string(threads) + " threads in a block, and its kernel's " +
               "registers or bounds allow " + std::to_string(kernel.max_threads));
  }

  void place_arguments(std::vector<argument>& arguments, ur_device_handle_t device) {
    size_t bytes = 0;
    for (argument& one : arguments) {
      bytes += one.value.size();
      if (!one.local_size)
        continue;
      // The element type is not known, but its alignment divides the size.
      size_t alignment = std::min<size_t>(one.local_size & -one.local_size, 128);
      size_t start = (dynamic_shared + alignment - 1) & -alignment;
      std::memcpy(one.value.data(), &start, sizeof(uint32_t));
      dynamic_shared = start + one.local_size;
    }
    if (bytes > driver::max_argument_bytes)
      fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
           "a kernel has " + std::to_string(bytes) + " bytes of arguments, and the limit is " +
               std::to_string(driver::max_argument_bytes));
    if (size_t shared = kernel.static_shared + dynamic_shared; shared > device->max_shared)
      fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "a launch needs " + std::to_string(shared) +
                                                 " bytes of shared memory, and the GPU has " +
                                                 std::to_string(device->max_shared));
  }
};

void urEnqueueKernelLaunch(ur_queue_handle_t queue, ur_kernel_handle_t kernel, uint32_t dimensions,
                           const size_t* offset, const size_t* global, const size_t* local,
                           uint32_t count, const ur_kernel_launch_property_t* properties,
                           ordering order) {
  bool cooperative = false;
  size_t scratch = 0;
  for (uint32_t i = 0; i < count; ++i) {
    auto [id, value] = properties[i];
    if (id == UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE)
      cooperative = value.cooperative;
    else if (id == UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY)
      scratch = value.workgroup_mem_size;
    else if (id == UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION)
      fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "unsupported: clusters of work-groups");
  }
  launch shaped(kernel, queue->device, {dimensions, offset, global, local}, scratch);
  enqueue(queue, order, [&](driver::stream in) { shaped.run(in, kernel->pointers, cooperative); });
  if (repeats* own = repeats::of_thread())
    own->learn(queue, kernel);
}

} // namespace plugin
