// Kernels and their arguments. SYCL holds a kernel's lock from its first argument to its launch.
#pragma once

#include "buffer.hpp"
#include "program.hpp"

namespace plugin {

// A kernel as one device has it.
struct loaded_kernel {
  driver::function function = nullptr;
  size_t max_threads = 0, static_shared = 0;

  size_t get(driver::function_attribute which) const {
    int value = 0;
    driver::function_get(&value, which, function);
    return value;
  }
};

struct argument {
  std::vector<char> value;
  size_t local_size = 0; // for a local accessor, whose value is an offset into shared memory
};

} // namespace plugin

struct ur_kernel_handle_t_ : plugin::handle {
  plugin::held<ur_program_handle_t_> program;
  std::string name;
  std::array<size_t, 3> required_block = {};
  std::vector<plugin::argument> arguments;
  std::vector<void*> pointers; // to each argument's value, as drivers take them

  ur_kernel_handle_t_(ur_program_handle_t program, const char* name)
      : program(program), name(name), loaded(plugin::platform()->devices.size()) {
    std::string required = program->note(name, "reqd_work_group_size");
    uint32_t sizes[3] = {1, 1, 1};
    if (required.copy(reinterpret_cast<char*>(sizes), sizeof sizes))
      required_block = {sizes[0], sizes[1], sizes[2]};
  }

  const plugin::loaded_kernel& on(ur_device_handle_t device) {
    auto& [is_loaded, kernel] = loaded[device->index];
    if (!is_loaded.load(std::memory_order_acquire)) {
      std::lock_guard lock(mutex);
      if (!is_loaded)
        kernel = load(device, name);
      is_loaded = true;
    }
    return kernel;
  }

  plugin::loaded_kernel load(ur_device_handle_t device, const std::string& symbol) {
    using namespace plugin;
    loaded_kernel kernel;
    if (!driver::module_function(&kernel.function, program->on(device), symbol.c_str(),
                                 driver::not_found))
      fail(UR_RESULT_ERROR_INVALID_KERNEL_NAME, "the program has no kernel " + symbol);
    kernel.max_threads = kernel.get(driver::function_attribute::max_threads);
    kernel.static_shared = kernel.get(driver::function_attribute::shared);
    return kernel;
  }

  void set(uint32_t index, const void* value, size_t size, size_t local_size = 0) {
    if (index >= arguments.size()) {
      arguments.resize(index + 1);
      pointers.resize(index + 1);
    }
    auto* bytes = static_cast<const char*>(value);
    arguments[index].value.assign(bytes, bytes + size);
    arguments[index].local_size = local_size;
    pointers[index] = arguments[index].value.data();
  }

private:
  std::mutex mutex;                                                        // for loading
  std::vector<std::pair<std::atomic<bool>, plugin::loaded_kernel>> loaded; // by device
};

namespace plugin {

void urKernelCreate(ur_program_handle_t program, const char* name, ur_kernel_handle_t* kernel) {
  *kernel = new ur_kernel_handle_t_(program, name);
}
void urKernelRetain(ur_kernel_handle_t kernel) { retain(kernel); }
void urKernelRelease(ur_kernel_handle_t kernel) { ++epoch, release(kernel); }

void urKernelSetArgValue(ur_kernel_handle_t kernel, uint32_t index, size_t size,
                         const ur_kernel_arg_value_properties_t*, const void* value) {
  kernel->set(index, value, size);
}

void urKernelSetArgPointer(ur_kernel_handle_t kernel, uint32_t index,
                           const ur_kernel_arg_pointer_properties_t*, const void* pointer) {
  kernel->set(index, &pointer, sizeof pointer);
}

void urKernelSetArgMemObj(ur_kernel_handle_t kernel, uint32_t index,
                          const ur_kernel_arg_mem_obj_properties_t*, ur_mem_handle_t buffer) {
  plugin::urKernelSetArgPointer(kernel, index, nullptr, buffer ? buffer->data : nullptr);
}

void urKernelSetArgLocal(ur_kernel_handle_t kernel, uint32_t index, size_t size,
                         const ur_kernel_arg_local_properties_t*) {
  uint32_t offset = 0;
  kernel->set(index, &offset, sizeof offset, size);
}

// Kernels reach all memory anyway, and the driver divides the cache by what they use.
void urKernelSetExecInfo(ur_kernel_handle_t, ur_kernel_exec_info_t, size_t,
                         const ur_kernel_exec_info_properties_t*, const void*) {}

void urKernelGetInfo(ur_kernel_handle_t kernel, ur_kernel_info_t what, reply out) {
  switch (what) {
  case UR_KERNEL_INFO_FUNCTION_NAME:
    return out.text(kernel->name);
  case UR_KERNEL_INFO_ATTRIBUTES:
    return out.text("");
  case UR_KERNEL_INFO_CONTEXT:
    return out.as<ur_context_handle_t>(kernel->program->context);
  case UR_KERNEL_INFO_PROGRAM:
    return out.as<ur_program_handle_t>(kernel->program);
  case UR_KERNEL_INFO_REFERENCE_COUNT:
    return out.as<uint32_t>(kernel->references);
  case UR_KERNEL_INFO_NUM_REGS:
    return out.as<uint32_t>(
        kernel->on(kernel->program->devices.front()).get(driver::function_attribute::registers));
  default:
    out.unknown();
  }
}

void urKernelGetGroupInfo(ur_kernel_handle_t kernel, ur_device_handle_t device,
                          ur_kernel_group_info_t what, reply out) {
  switch (what) {
  case UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE:
    return out.as<size_t>(kernel->on(device).max_threads);
  case UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE:
    return out.as<size_t>(kernel->on(device).static_shared);
  case UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE:
    return out.as<size_t>(kernel->on(device).get(driver::function_attribute::local));
  case UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return out.as<size_t>(device->get(driver::device_attribute::warp_size));
  case UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE:
    return out.as<std::array<size_t, 3>>(kernel->required_block);
  default:
    out.unknown();
  }
}

void urKernelGetSubGroupInfo(ur_kernel_handle_t kernel, ur_device_handle_t device,
                             ur_kernel_sub_group_info_t what, reply out) {
  size_t warp = device->get(driver::device_attribute::warp_size);
  switch (what) {
  case UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE:
    return out.as<uint32_t>(warp);
  case UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS:
    return out.as<uint32_t>((kernel->on(device).max_threads + warp - 1) / warp);
  default: // what the source has asked for, which the code does not tell
    return out.as<uint32_t>(0);
  }
}

void urKernelGetNativeHandle(ur_kernel_handle_t kernel, ur_native_handle_t* native) {
  *native = to_native(kernel->on(kernel->program->devices.front()).function);
}

void urKernelSuggestMaxCooperativeGroupCount(ur_kernel_handle_t kernel, ur_device_handle_t device,
                                             uint32_t dimensions, const size_t* block,
                                             size_t dynamic_shared, uint32_t* count) {
  const loaded_kernel& loaded = kernel->on(device);
  size_t threads = 1;
  for (uint32_t i = 0; i < dimensions; ++i)
    threads *= block[i];
  int on_each = 0;
  if (threads <= loaded.max_threads &&
      loaded.static_shared + dynamic_shared <= device->max_shared) {
    device->use();
    driver::allow_dynamic_shared(loaded.function, dynamic_shared);
    driver::occupancy(&on_each, loaded.function, threads, dynamic_shared);
  }
  *count = on_each * device->get(driver::device_attribute::multiprocessors);
}

} // namespace plugin
