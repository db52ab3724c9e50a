// What a device says about itself.
#pragma once

#include "platform.hpp"

namespace plugin {

inline std::string text_of(driver::call<char*, int, int>& query, int device) {
  char text[256] = {};
  query(text, sizeof text - 1, device);
  return text;
}

inline size_t total_memory(int device) {
  size_t bytes = 0;
  driver::device_size(&bytes, device);
  return bytes;
}

inline size_t free_memory(ur_device_handle_t device) {
  size_t left = 0, all = 0;
  device->use();
  driver::memory_left(&left, &all);
  return left;
}

// What kernels may do with a kind of memory while the host uses it too.
inline uint32_t memory_access(bool usable, bool concurrently, bool atomically) {
  uint32_t flags = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS |
                   UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS;
  if (concurrently)
    flags |= UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS;
  if (concurrently && atomically)
    flags |= UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS;
  return usable ? flags : 0;
}

void urDeviceGetInfo(ur_device_handle_t device, ur_device_info_t what, reply out) {
  using attribute = driver::device_attribute;
  auto get = [=](attribute which) { return device->get(which); };
  // NVIDIA's GPUs before this one have no ordered atomics, and run a warp's threads in step.
  auto is_volta = [&] { return !is_amd && get(attribute::major) >= 7; };
  if (what >= UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR &&
      what <= UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF)
    return out.as<uint32_t>(1);

#define INFO(name) case UR_DEVICE_INFO_##name
  // clang-format off
  switch (what) {
  INFO(TYPE): return out.as<ur_device_type_t>(UR_DEVICE_TYPE_GPU);
  INFO(PLATFORM): return out.as<ur_platform_handle_t>(platform());
  INFO(PARENT_DEVICE): return out.as<ur_device_handle_t>(nullptr);
  INFO(NAME): return out.text(text_of(driver::device_name, device->index));
  INFO(VENDOR): return out.text(by_vendor("NVIDIA Corporation", "AMD Corporation"));
  INFO(VENDOR_ID): return out.as<uint32_t>(driver::vendor_id);
  INFO(VERSION): INFO(BACKEND_RUNTIME_VERSION): return out.text(driver::architecture(device->index));
  INFO(DRIVER_VERSION): return out.text(platform()->version);
  INFO(PROFILE): return out.text("FULL_PROFILE");
  INFO(EXTENSIONS): return out.text("cl_khr_fp16 cl_khr_fp64");
  INFO(BUILT_IN_KERNELS): INFO(IL_VERSION): return out.text("");
  INFO(PCI_ADDRESS): return out.text(text_of(driver::device_address, device->index));
  INFO(UUID): {
    std::array<uint8_t, 16> id = {};
    driver::device_uuid(id.data(), device->index);
    return out.as<decltype(id)>(id);
  }

  INFO(MAX_COMPUTE_UNITS): INFO(NUM_COMPUTE_UNITS): return out.as<uint32_t>(get(attribute::multiprocessors));
  INFO(MAX_CLOCK_FREQUENCY): return out.as<uint32_t>(get(attribute::kilohertz) / 1000);
  INFO(MAX_WORK_ITEM_DIMENSIONS): return out.as<uint32_t>(3);
  INFO(MAX_WORK_ITEM_SIZES): return out.as<std::array<size_t, 3>>(device->max_block);
  INFO(MAX_WORK_GROUPS_3D): return out.as<std::array<size_t, 3>>(device->max_grid);
  INFO(MAX_WORK_GROUP_SIZE): return out.as<size_t>(get(attribute::max_threads));
  INFO(MAX_REGISTERS_PER_WORK_GROUP): return out.as<uint32_t>(get(attribute::max_registers));
  INFO(MAX_NUM_SUB_GROUPS): return out.as<uint32_t>(get(attribute::max_threads) / get(attribute::warp_size));
  INFO(SUB_GROUP_SIZES_INTEL): return out.as<uint32_t>(get(attribute::warp_size));
  INFO(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS): return out.flag(is_volta());
  INFO(MAX_PARAMETER_SIZE): return out.as<size_t>(driver::max_argument_bytes);
  INFO(PRINTF_BUFFER_SIZE): return out.as<size_t>(1 << 20);
  INFO(PROFILING_TIMER_RESOLUTION): return out.as<size_t>(1000);
  INFO(EXECUTION_CAPABILITIES): return out.as<uint32_t>(UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL);
  INFO(KERNEL_LAUNCH_CAPABILITIES):
    return out.as<uint32_t>(UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY |
                            (get(attribute::cooperative_launch) ? UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE : 0));
  INFO(QUEUE_PROPERTIES): INFO(QUEUE_ON_HOST_PROPERTIES):
    return out.as<uint32_t>(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE | UR_QUEUE_FLAG_PROFILING_ENABLE);
  INFO(SINGLE_FP_CONFIG): INFO(DOUBLE_FP_CONFIG): INFO(HALF_FP_CONFIG):
    return out.as<uint32_t>(~UR_DEVICE_FP_CAPABILITY_FLAGS_MASK & ~UR_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT);
  INFO(BFLOAT16_CONVERSIONS_NATIVE): return out.flag(!is_amd && get(attribute::major) >= 8);
  INFO(ATOMIC_MEMORY_ORDER_CAPABILITIES): INFO(ATOMIC_FENCE_ORDER_CAPABILITIES):
    return out.as<uint32_t>(~UR_MEMORY_ORDER_CAPABILITY_FLAGS_MASK &
                            ~(is_amd || is_volta() ? 0 : UR_MEMORY_ORDER_CAPABILITY_FLAG_SEQ_CST));
  INFO(ATOMIC_MEMORY_SCOPE_CAPABILITIES): INFO(ATOMIC_FENCE_SCOPE_CAPABILITIES):
    return out.as<uint32_t>(~UR_MEMORY_SCOPE_CAPABILITY_FLAGS_MASK);

  INFO(ADDRESS_BITS): return out.as<uint32_t>(64);
  INFO(MEM_BASE_ADDR_ALIGN): return out.as<uint32_t>(8 * 256);
  INFO(GLOBAL_MEM_SIZE): INFO(MAX_MEM_ALLOC_SIZE): return out.as<uint64_t>(total_memory(device->index));
  INFO(GLOBAL_MEM_FREE): return out.as<uint64_t>(free_memory(device));
  INFO(GLOBAL_MEM_CACHE_TYPE): return out.as<ur_device_mem_cache_type_t>(UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE);
  INFO(GLOBAL_MEM_CACHE_SIZE): return out.as<uint64_t>(get(attribute::cache_size));
  INFO(GLOBAL_MEM_CACHELINE_SIZE): return out.as<uint32_t>(128);
  INFO(MEMORY_CLOCK_RATE): return out.as<uint32_t>(get(attribute::memory_kilohertz) / 1000);
  INFO(MEMORY_BUS_WIDTH): return out.as<uint32_t>(get(attribute::memory_bus_bits));
  INFO(MAX_CONSTANT_BUFFER_SIZE): return out.as<uint64_t>(get(attribute::constant_memory));
  INFO(MAX_CONSTANT_ARGS): return out.as<uint32_t>(8);
  INFO(LOCAL_MEM_TYPE): return out.as<ur_device_local_mem_type_t>(UR_DEVICE_LOCAL_MEM_TYPE_LOCAL);
  INFO(LOCAL_MEM_SIZE): return out.as<uint64_t>(device->max_shared);
  INFO(ERROR_CORRECTION_SUPPORT): return out.flag(get(attribute::error_correction));
  INFO(USM_DEVICE_SUPPORT): return out.as<uint32_t>(memory_access(true, true, true));
  INFO(USM_HOST_SUPPORT): return out.as<uint32_t>(memory_access(true, true, get(attribute::host_atomics)));
  INFO(USM_SINGLE_SHARED_SUPPORT): INFO(USM_CROSS_SHARED_SUPPORT):
    return out.as<uint32_t>(memory_access(get(attribute::managed_memory), get(attribute::concurrent_managed_access), true));
  INFO(USM_SYSTEM_SHARED_SUPPORT):
    return out.as<uint32_t>(memory_access(get(attribute::pageable_access), true, get(attribute::host_atomics)));

  INFO(SUPPORTED_PARTITIONS): INFO(PARTITION_TYPE): return out.bytes(nullptr, 0);
  INFO(REFERENCE_COUNT): INFO(MAX_COMPUTE_QUEUE_INDICES): return out.as<uint32_t>(1);

  INFO(PARTITION_MAX_SUB_DEVICES): INFO(PARTITION_AFFINITY_DOMAIN): INFO(QUEUE_ON_DEVICE_PROPERTIES):
  INFO(MAX_READ_IMAGE_ARGS): INFO(MAX_WRITE_IMAGE_ARGS): INFO(MAX_READ_WRITE_IMAGE_ARGS): INFO(MAX_SAMPLERS):
  INFO(COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP):
    return out.as<uint32_t>(0);

  INFO(IMAGE2D_MAX_WIDTH): INFO(IMAGE2D_MAX_HEIGHT): INFO(IMAGE3D_MAX_WIDTH): INFO(IMAGE3D_MAX_HEIGHT):
  INFO(IMAGE3D_MAX_DEPTH): INFO(IMAGE_MAX_BUFFER_SIZE): INFO(IMAGE_MAX_ARRAY_SIZE):
    return out.as<size_t>(0);

  INFO(AVAILABLE): INFO(COMPILER_AVAILABLE): INFO(LINKER_AVAILABLE): INFO(ENDIAN_LITTLE): INFO(ATOMIC_64):
  INFO(PREFERRED_INTEROP_USER_SYNC): INFO(BUILD_ON_SUBDEVICE): INFO(GLOBAL_VARIABLE_SUPPORT): INFO(USE_NATIVE_ASSERT):
  INFO(COMMAND_BUFFER_SUPPORT_EXP): INFO(TIMESTAMP_RECORDING_SUPPORT_EXP): INFO(ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP):
  INFO(USM_P2P_SUPPORT_EXP): INFO(MULTI_DEVICE_COMPILE_SUPPORT_EXP):
    return out.flag(true);

  // With unified memory, SYCL would map buffers and not copy them.
  INFO(HOST_UNIFIED_MEMORY): INFO(IMAGE_SUPPORT): INFO(IMAGE_SRGB): INFO(ASYNC_BARRIER): INFO(MEM_CHANNEL_SUPPORT):
  INFO(KERNEL_SET_SPECIALIZATION_CONSTANTS): INFO(PROGRAM_SET_SPECIALIZATION_CONSTANTS): INFO(ESIMD_SUPPORT):
  INFO(HOST_PIPE_READ_WRITE_SUPPORT): INFO(VIRTUAL_MEMORY_SUPPORT): INFO(USM_POOL_SUPPORT):
  INFO(COMMAND_BUFFER_EVENT_SUPPORT_EXP): INFO(COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP): INFO(BINDLESS_IMAGES_SUPPORT_EXP):
  INFO(ASYNC_USM_ALLOCATIONS_SUPPORT_EXP): INFO(USM_CONTEXT_MEMCPY_SUPPORT_EXP): INFO(LOW_POWER_EVENTS_SUPPORT_EXP):
    return out.flag(false);

  default: out.unknown();
  }
  // clang-format on
#undef INFO
}

} // namespace plugin
