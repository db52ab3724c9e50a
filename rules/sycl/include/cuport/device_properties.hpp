// What a device reports about itself.
#pragma once

#include <cuport/capability.hpp>
#include <cuport/runtime/streams.hpp>
#include CUPORT_BACKEND(device_info.hpp)

namespace cuport {

CUPORT_ENUM(compute_mode, shared, exclusive, prohibited, exclusive_process);

namespace types {

struct device_uuid {
  char bytes[16];
};

struct device_properties {
  device_uuid uuid;
#include <cuport/runtime/device_members.h>
};

} // namespace types
using types::device_properties;
using types::device_uuid;

namespace detail {

template <class... Sizes> void assign(int (&members)[sizeof...(Sizes)], Sizes... sizes) {
  int* member = members;
  ((*member++ = sizes), ...);
}

inline void describe_execution(device_properties& p, const device_state& state) {
  p.major = CUPORT_CAPABILITY / 100;
  p.minor = CUPORT_CAPABILITY / 10 % 10;
  p.clockRate = 1000 * backend::megahertz(state.device);
  if (p.clockRate == 0) // programs divide by it
    p.clockRate = 1000000;
  p.multiProcessorCount = backend::multiprocessors(state.device);
  p.warpSize = 32;
  p.maxThreadsPerBlock =
      std::min<size_t>(1024, state.device.get_info<sycl::info::device::max_work_group_size>());
  assign(p.maxThreadsDim, p.maxThreadsPerBlock, p.maxThreadsPerBlock, 64);
  assign(p.maxGridSize, INT_MAX, 65535, 65535);
  p.maxThreadsPerMultiProcessor = 2 * p.maxThreadsPerBlock;
  p.maxBlocksPerMultiProcessor = 32;
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;
  p.singleToDoublePrecisionPerfRatio = p.asyncEngineCount = 2;
  p.concurrentKernels = p.deviceOverlap = p.streamPrioritiesSupported = 1;
  p.computePreemptionSupported = p.cooperativeLaunch = 1;
}

inline void describe_memory(device_properties& p, const device_state& state) {
  namespace info = sycl::info::device;
  const sycl::device& device = state.device;
  p.totalGlobalMem = backend::memory_bytes(device);
  p.totalConstMem = 64 << 10;
  p.memPitch = INT_MAX;
  p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor = backend::local_memory_bytes(device);
  p.sharedMemPerBlock = std::min<size_t>(48 << 10, p.sharedMemPerBlockOptin);
  p.memoryClockRate = 1000 * backend::memory_megahertz(device);
  p.memoryBusWidth = backend::memory_bus_bits(device);
  p.l2CacheSize = std::min<size_t>(INT_MAX, device.get_info<info::global_mem_cache_size>());
  p.globalL1CacheSupported = p.localL1CacheSupported = p.unifiedAddressing = 1;
  p.memoryPoolsSupported = p.hostRegisterSupported = p.hostRegisterReadOnlySupported = 1;
  p.canMapHostMemory = device.has(sycl::aspect::usm_host_allocations);
  p.managedMemory = device.has(sycl::aspect::usm_shared_allocations);
  p.concurrentManagedAccess = device.has(sycl::aspect::usm_atomic_shared_allocations);
  p.hostNativeAtomicSupported = device.has(sycl::aspect::usm_atomic_host_allocations);
  p.pageableMemoryAccess = device.has(sycl::aspect::usm_system_allocations);
  p.canUseHostPointerForRegisteredMem = p.pageableMemoryAccess;
}

inline void describe_images(device_properties& p) {
  p.textureAlignment = p.surfaceAlignment = 512;
  p.texturePitchAlignment = 32;
  p.maxTexture1D = 131072;
  p.maxTexture1DLinear = 1 << 28;
  p.maxTexture1DMipmap = p.maxSurface1D = p.maxTextureCubemap = p.maxSurfaceCubemap = 32768;
  assign(p.maxTexture2DLinear, 131072, 65000, 2097120);
  assign(p.maxTexture2DMipmap, 32768, 32768);
  assign(p.maxTexture2DGather, 32768, 32768);
  assign(p.maxTexture3DAlt, 8192, 8192, 32768);
  assign(p.maxTexture2D, 131072, 65536);
  assign(p.maxSurface2D, 131072, 65536);
  assign(p.maxTexture3D, 16384, 16384, 16384);
  assign(p.maxSurface3D, 16384, 16384, 16384);
  assign(p.maxTexture1DLayered, 32768, 2048);
  assign(p.maxSurface1DLayered, 32768, 2048);
  assign(p.maxTexture2DLayered, 32768, 32768, 2048);
  assign(p.maxSurface2DLayered, 32768, 32768, 2048);
  assign(p.maxTextureCubemapLayered, 32768, 2046);
  assign(p.maxSurfaceCubemapLayered, 32768, 2046);
}

inline device_properties describe(const device_state& state) {
  device_properties p = {};
  state.device.get_info<sycl::info::device::name>().copy(p.name, sizeof p.name - 1);
  ::memcpy(p.uuid.bytes, backend::uuid(state.device).data(), sizeof p.uuid.bytes);
  unsigned domain = 0, bus = 0, slot = 0;
  ::sscanf(backend::pci_address(state.device).c_str(), "%x:%x:%x", &domain, &bus, &slot);
  p.pciDomainID = domain;
  p.pciBusID = bus;
  p.pciDeviceID = slot;
  describe_execution(p, state);
  describe_memory(p, state);
  describe_images(p);
  return p;
}

// Programs ask before each launch, so the answers are kept.
inline const device_properties& properties_of(int device) {
  struct entry {
    std::once_flag once;
    device_properties properties;
  };
  static auto& all = *new per_device<entry>;
  entry& kept = all[device_at(device).index];
  std::call_once(kept.once, [&] { kept.properties = describe(device_at(device)); });
  return kept.properties;
}

} // namespace detail

inline status get_device_properties(device_properties* properties, int device) {
  return detail::answer(properties, [&] { return detail::properties_of(device); });
}

// All devices report one capability, so the first with enough memory is the best match.
inline status choose_device(int* device, const device_properties* wanted) {
  return detail::answer(device, [&] {
    detail::require(wanted != nullptr);
    for (detail::device_state* state : detail::devices())
      if (detail::properties_of(state->index).totalGlobalMem >= wanted->totalGlobalMem)
        return state->index;
    return 0;
  });
}

inline status get_pci_address(char* text, int size, int device) {
  return detail::attempt([&] {
    detail::require(text && size > 0);
    ::snprintf(text, size, "%s", backend::pci_address(detail::device_at(device).device).c_str());
  });
}

inline status get_device_by_pci_address(int* device, const char* text) {
  return detail::answer(device, [&] {
    unsigned domain = 0, bus = 0, slot = 0;
    if (::sscanf(text, "%x:%x:%x", &domain, &bus, &slot) != 3) {
      domain = 0;
      detail::require(::sscanf(text, "%x:%x", &bus, &slot) == 2);
    }
    for (detail::device_state* state : detail::devices()) {
      const device_properties& p = detail::properties_of(state->index);
      if (p.pciDomainID == int(domain) && p.pciBusID == int(bus) && p.pciDeviceID == int(slot))
        return state->index;
    }
    throw status::invalid_device;
  });
}

} // namespace cuport
