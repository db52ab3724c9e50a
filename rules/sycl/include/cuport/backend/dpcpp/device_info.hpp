// Facts about devices, and access between them, that SYCL 2020 has no query for.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

namespace intel_info = sycl::ext::intel::info::device;

template <class Info>
typename Info::return_type info_or(const sycl::device& device, sycl::aspect aspect,
                                   typename Info::return_type otherwise) {
  return device.has(aspect) ? device.get_info<Info>() : otherwise;
}

// The units that each run whole work-groups. Intel GPUs count smaller parts as compute units.
inline int multiprocessors(const sycl::device& device) {
  if (device.is_gpu() && device.has(sycl::aspect::ext_intel_gpu_slices) &&
      device.has(sycl::aspect::ext_intel_gpu_subslices_per_slice))
    return device.get_info<intel_info::gpu_slices>() *
           device.get_info<intel_info::gpu_subslices_per_slice>();
  int units = device.get_info<sycl::info::device::max_compute_units>();
  // One of a CPU's units is the program's own thread, which need not join in. Counting it would
  // let a cooperative launch wait for a work-group that never starts.
  return device.is_cpu() ? std::max(1, units - 1) : units;
}

inline int megahertz(const sycl::device& device) {
  return device.get_info<sycl::info::device::max_clock_frequency>();
}

inline size_t memory_bytes(const sycl::device& device) {
  return device.get_info<sycl::info::device::global_mem_size>();
}

// SPIR kernels keep their launch's shape in local memory, and their drivers pad each variable.
inline size_t reserved_local_bytes(const sycl::device& device) {
  using enum sycl::backend;
  return device.get_backend() == opencl || device.get_backend() == ext_oneapi_level_zero ? 1024 : 0;
}

inline size_t local_memory_bytes(const sycl::device& device) {
  return device.get_info<sycl::info::device::local_mem_size>() - reserved_local_bytes(device);
}

inline size_t free_memory(const sycl::device& device, size_t otherwise) {
  return info_or<intel_info::free_memory>(device, sycl::aspect::ext_intel_free_memory, otherwise);
}

// Programs divide by these two, so a device that does not tell gets a typical value.
inline int memory_megahertz(const sycl::device& device) {
  return info_or<intel_info::memory_clock_rate>(device, sycl::aspect::ext_intel_memory_clock_rate,
                                                1600);
}

inline int memory_bus_bits(const sycl::device& device) {
  return info_or<intel_info::memory_bus_width>(device, sycl::aspect::ext_intel_memory_bus_width,
                                               128);
}

inline std::array<unsigned char, 16> uuid(const sycl::device& device) {
  return info_or<intel_info::uuid>(device, sycl::aspect::ext_intel_device_info_uuid, {});
}

inline std::string pci_address(const sycl::device& device) {
  return info_or<intel_info::pci_address>(device, sycl::aspect::ext_intel_pci_address,
                                          "0000:00:00.0");
}

inline bool can_access_peer(sycl::device device, const sycl::device& peer, bool atomically) {
  using sycl::ext::oneapi::peer_access;
  return device.ext_oneapi_can_access_peer(peer, atomically ? peer_access::atomics_supported
                                                            : peer_access::access_supported);
}

inline void set_peer_access(sycl::device device, const sycl::device& peer, bool enabled) {
  if (enabled)
    device.ext_oneapi_enable_peer_access(peer);
  else
    device.ext_oneapi_disable_peer_access(peer);
}

inline bool maps_memory(const sycl::device& device) {
  return device.is_cpu() || device.has(sycl::aspect::ext_oneapi_virtual_mem) ||
         device.get_backend() == sycl::backend::ext_oneapi_cuda ||
         device.get_backend() == sycl::backend::ext_oneapi_hip;
}

} // namespace cuport::backend
