// A device's properties, one at a time.
#pragma once

#include <cuport/device_properties.hpp>

namespace cuport {

CUPORT_ENUM(
    device_attribute, max_threads_per_block = 1, max_block_dim_x, max_block_dim_y, max_block_dim_z,
    max_grid_dim_x, max_grid_dim_y, max_grid_dim_z, max_shared_memory_per_block,
    total_constant_memory, warp_size, max_pitch, max_registers_per_block, clock_rate,
    texture_alignment, gpu_overlap, multiprocessor_count, kernel_exec_timeout, integrated,
    can_map_host_memory, compute_mode, max_texture_1d_width, max_texture_2d_width,
    max_texture_2d_height, max_texture_3d_width, max_texture_3d_height, max_texture_3d_depth,
    max_texture_2d_layered_width, max_texture_2d_layered_height, max_texture_2d_layered_layers,
    surface_alignment, concurrent_kernels, ecc_enabled, pci_bus_id, pci_device_id, tcc_driver,
    memory_clock_rate, global_memory_bus_width, l2_cache_size, max_threads_per_multiprocessor,
    async_engine_count, unified_addressing, max_texture_1d_layered_width,
    max_texture_1d_layered_layers, max_texture_2d_gather_width = 45, max_texture_2d_gather_height,
    max_texture_3d_width_alt, max_texture_3d_height_alt, max_texture_3d_depth_alt, pci_domain_id,
    texture_pitch_alignment, max_texture_cubemap_width, max_texture_cubemap_layered_width,
    max_texture_cubemap_layered_layers, max_surface_1d_width, max_surface_2d_width,
    max_surface_2d_height, max_surface_3d_width, max_surface_3d_height, max_surface_3d_depth,
    max_surface_1d_layered_width, max_surface_1d_layered_layers, max_surface_2d_layered_width,
    max_surface_2d_layered_height, max_surface_2d_layered_layers, max_surface_cubemap_width,
    max_surface_cubemap_layered_width, max_surface_cubemap_layered_layers,
    max_texture_1d_linear_width, max_texture_2d_linear_width, max_texture_2d_linear_height,
    max_texture_2d_linear_pitch, max_texture_2d_mipmapped_width, max_texture_2d_mipmapped_height,
    compute_capability_major, compute_capability_minor, max_texture_1d_mipmapped_width,
    stream_priorities_supported, global_l1_cache_supported, local_l1_cache_supported,
    max_shared_memory_per_multiprocessor, max_registers_per_multiprocessor, managed_memory,
    is_multi_gpu_board, multi_gpu_board_group_id, host_native_atomic_supported,
    single_to_double_precision_perf_ratio, pageable_memory_access, concurrent_managed_access,
    compute_preemption_supported, can_use_host_pointer_for_registered_mem, cooperative_launch = 95,
    cooperative_multi_device_launch, max_shared_memory_per_block_optin, can_flush_remote_writes,
    host_register_supported, pageable_memory_access_uses_host_page_tables,
    direct_managed_mem_access_from_host, virtual_memory_supported,
    file_descriptor_handles_supported, win32_handles_supported, win32_kmt_handles_supported,
    max_blocks_per_multiprocessor, compression_supported, max_persisting_l2_cache_size,
    max_access_policy_window_size, reserved_shared_memory_per_block = 111, sparse_array_supported,
    host_register_read_only_supported, timeline_semaphore_interop_supported, memory_pools_supported,
    gpu_direct_rdma_supported, gpu_direct_rdma_flush_writes_options,
    gpu_direct_rdma_writes_ordering, memory_pool_supported_handle_types, cluster_launch,
    deferred_mapping_array_supported, ipc_event_support = 125);

namespace detail {

inline int attribute_of(const device_properties& p, device_attribute which) {
  using enum device_attribute;
  // clang-format off
  switch (which) {
  case max_threads_per_block: return p.maxThreadsPerBlock;
  case max_block_dim_x: return p.maxThreadsDim[0];
  case max_block_dim_y: return p.maxThreadsDim[1];
  case max_block_dim_z: return p.maxThreadsDim[2];
  case max_grid_dim_x: return p.maxGridSize[0];
  case max_grid_dim_y: return p.maxGridSize[1];
  case max_grid_dim_z: return p.maxGridSize[2];
  case max_shared_memory_per_block: return p.sharedMemPerBlock;
  case total_constant_memory: return p.totalConstMem;
  case warp_size: return p.warpSize;
  case max_pitch: return p.memPitch;
  case max_registers_per_block: return p.regsPerBlock;
  case clock_rate: return p.clockRate;
  case texture_alignment: return p.textureAlignment;
  case gpu_overlap: return p.deviceOverlap;
  case multiprocessor_count: return p.multiProcessorCount;
  case kernel_exec_timeout: return p.kernelExecTimeoutEnabled;
  case integrated: return p.integrated;
  case can_map_host_memory: return p.canMapHostMemory;
  case compute_mode: return p.computeMode;
  case max_texture_1d_width: return p.maxTexture1D;
  case max_texture_2d_width: return p.maxTexture2D[0];
  case max_texture_2d_height: return p.maxTexture2D[1];
  case max_texture_3d_width: return p.maxTexture3D[0];
  case max_texture_3d_height: return p.maxTexture3D[1];
  case max_texture_3d_depth: return p.maxTexture3D[2];
  case max_texture_2d_layered_width: return p.maxTexture2DLayered[0];
  case max_texture_2d_layered_height: return p.maxTexture2DLayered[1];
  case max_texture_2d_layered_layers: return p.maxTexture2DLayered[2];
  case surface_alignment: return p.surfaceAlignment;
  case concurrent_kernels: return p.concurrentKernels;
  case ecc_enabled: return p.ECCEnabled;
  case pci_bus_id: return p.pciBusID;
  case pci_device_id: return p.pciDeviceID;
  case tcc_driver: return p.tccDriver;
  case memory_clock_rate: return p.memoryClockRate;
  case global_memory_bus_width: return p.memoryBusWidth;
  case l2_cache_size: return p.l2CacheSize;
  case max_threads_per_multiprocessor: return p.maxThreadsPerMultiProcessor;
  case async_engine_count: return p.asyncEngineCount;
  case unified_addressing: return p.unifiedAddressing;
  case max_texture_1d_layered_width: return p.maxTexture1DLayered[0];
  case max_texture_1d_layered_layers: return p.maxTexture1DLayered[1];
  case max_texture_2d_gather_width: return p.maxTexture2DGather[0];
  case max_texture_2d_gather_height: return p.maxTexture2DGather[1];
  case max_texture_3d_width_alt: return p.maxTexture3DAlt[0];
  case max_texture_3d_height_alt: return p.maxTexture3DAlt[1];
  case max_texture_3d_depth_alt: return p.maxTexture3DAlt[2];
  case pci_domain_id: return p.pciDomainID;
  case texture_pitch_alignment: return p.texturePitchAlignment;
  case max_texture_cubemap_width: return p.maxTextureCubemap;
  case max_texture_cubemap_layered_width: return p.maxTextureCubemapLayered[0];
  case max_texture_cubemap_layered_layers: return p.maxTextureCubemapLayered[1];
  case max_surface_1d_width: return p.maxSurface1D;
  case max_surface_2d_width: return p.maxSurface2D[0];
  case max_surface_2d_height: return p.maxSurface2D[1];
  case max_surface_3d_width: return p.maxSurface3D[0];
  case max_surface_3d_height: return p.maxSurface3D[1];
  case max_surface_3d_depth: return p.maxSurface3D[2];
  case max_surface_1d_layered_width: return p.maxSurface1DLayered[0];
  case max_surface_1d_layered_layers: return p.maxSurface1DLayered[1];
  case max_surface_2d_layered_width: return p.maxSurface2DLayered[0];
  case max_surface_2d_layered_height: return p.maxSurface2DLayered[1];
  case max_surface_2d_layered_layers: return p.maxSurface2DLayered[2];
  case max_surface_cubemap_width: return p.maxSurfaceCubemap;
  case max_surface_cubemap_layered_width: return p.maxSurfaceCubemapLayered[0];
  case max_surface_cubemap_layered_layers: return p.maxSurfaceCubemapLayered[1];
  case max_texture_1d_linear_width: return p.maxTexture1DLinear;
  case max_texture_2d_linear_width: return p.maxTexture2DLinear[0];
  case max_texture_2d_linear_height: return p.maxTexture2DLinear[1];
  case max_texture_2d_linear_pitch: return p.maxTexture2DLinear[2];
  case max_texture_2d_mipmapped_width: return p.maxTexture2DMipmap[0];
  case max_texture_2d_mipmapped_height: return p.maxTexture2DMipmap[1];
  case compute_capability_major: return p.major;
  case compute_capability_minor: return p.minor;
  case max_texture_1d_mipmapped_width: return p.maxTexture1DMipmap;
  case stream_priorities_supported: return p.streamPrioritiesSupported;
  case global_l1_cache_supported: return p.globalL1CacheSupported;
  case local_l1_cache_supported: return p.localL1CacheSupported;
  case max_shared_memory_per_multiprocessor: return p.sharedMemPerMultiprocessor;
  case max_registers_per_multiprocessor: return p.regsPerMultiprocessor;
  case managed_memory: return p.managedMemory;
  case is_multi_gpu_board: return p.isMultiGpuBoard;
  case multi_gpu_board_group_id: return p.multiGpuBoardGroupID;
  case host_native_atomic_supported: return p.hostNativeAtomicSupported;
  case single_to_double_precision_perf_ratio: return p.singleToDoublePrecisionPerfRatio;
  case pageable_memory_access: return p.pageableMemoryAccess;
  case concurrent_managed_access: return p.concurrentManagedAccess;
  case compute_preemption_supported: return p.computePreemptionSupported;
  case can_use_host_pointer_for_registered_mem: return p.canUseHostPointerForRegisteredMem;
  case cooperative_launch: return p.cooperativeLaunch;
  case max_shared_memory_per_block_optin: return p.sharedMemPerBlockOptin;
  case host_register_supported: return p.hostRegisterSupported;
  case pageable_memory_access_uses_host_page_tables: return p.pageableMemoryAccessUsesHostPageTables;
  case direct_managed_mem_access_from_host: return p.directManagedMemAccessFromHost;
  case max_blocks_per_multiprocessor: return p.maxBlocksPerMultiProcessor;
  case max_persisting_l2_cache_size: return p.persistingL2CacheMaxSize;
  case max_access_policy_window_size: return p.accessPolicyMaxWindowSize;
  case reserved_shared_memory_per_block: return p.reservedSharedMemPerBlock;
  case host_register_read_only_supported: return p.hostRegisterReadOnlySupported;
  case memory_pools_supported: return p.memoryPoolsSupported;
  default: return 0; // a feature that SYCL does not offer
  }
  // clang-format on
}

} // namespace detail

inline status get_device_attribute(int* value, device_attribute which, int device) {
  return detail::answer(value, [&] {
    detail::require(which > 0);
    if (which == device_attribute::virtual_memory_supported)
      return int(backend::maps_memory(detail::device_at(device).device));
    return detail::attribute_of(detail::properties_of(device), which);
  });
}

} // namespace cuport
