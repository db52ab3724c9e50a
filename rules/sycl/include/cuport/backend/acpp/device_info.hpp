// Facts about the CPU that AdaptiveCpp does not give. It has no peers.
#pragma once

#include <cuport/base.hpp>

#include <unistd.h>

namespace cuport::backend {

inline int multiprocessors(const sycl::device& device) {
  return device.get_info<sycl::info::device::max_compute_units>();
}

inline size_t memory_bytes(const sycl::device&) {
  return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
}
inline size_t reserved_local_bytes(const sycl::device&) { return 0; }
inline size_t local_memory_bytes(const sycl::device&) { return 256 << 10; }
inline size_t free_memory(const sycl::device&, size_t otherwise) { return otherwise; }

// Programs divide by these, so they get typical values.
inline int megahertz(const sycl::device&) { return 2000; }
inline int memory_megahertz(const sycl::device&) { return 1600; }
inline int memory_bus_bits(const sycl::device&) { return 128; }

inline std::array<unsigned char, 16> uuid(const sycl::device&) { return {}; }
inline std::string pci_address(const sycl::device&) { return "0000:00:00.0"; }
inline bool can_access_peer(const sycl::device&, const sycl::device&, bool) { return false; }
inline void set_peer_access(const sycl::device&, const sycl::device&, bool) {}

inline bool maps_memory(const sycl::device&) { return true; }

} // namespace cuport::backend
