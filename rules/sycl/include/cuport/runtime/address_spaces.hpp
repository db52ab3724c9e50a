// Ways to reserve addresses and to put memory behind them. Each call throws a status if it fails.
#pragma once

#include <cuport/library/vendor.hpp>
#include <cuport/runtime/pools.hpp>
#include CUPORT_BACKEND(virtual_memory.hpp)

#include <sys/mman.h>

namespace cuport::detail {

// The memory is given back when the last of these has gone.
using physical_memory = std::shared_ptr<void>;

// The host's own, for a CPU device.
struct host_addresses {
  static size_t granularity(device_state&) { return 2 << 20; }

  static char* reserve(size_t bytes, size_t alignment) {
    char* all = map_at(nullptr, bytes + alignment, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
    size_t before = -std::uintptr_t(all) % alignment;
    ::munmap(all, before), ::munmap(all + before + bytes, alignment - before);
    return all + before;
  }
  static void free(char* start, size_t bytes) { detail::require(::munmap(start, bytes) == 0); }

  // A mapping of its own holds the pages, since a process may keep few files open.
  static physical_memory create(size_t bytes, device_state&) {
    char* pages = map_at(nullptr, bytes, MAP_SHARED | MAP_ANONYMOUS);
    return {pages, [=](void* it) { ::munmap(it, bytes); }};
  }
  static void map(char* start, size_t bytes, void* memory) {
    detail::require(::mremap(memory, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start);
  }
  static void unmap(char* start, size_t bytes) {
    map_at(start, bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED);
  }
  static void allow(char* start, size_t bytes, device_state&, memory_access access) {
    int rights = (access & 1 ? PROT_READ : 0) | (access & 2 ? PROT_WRITE : 0);
    detail::require(::mprotect(start, bytes, rights) == 0);
  }

private:
  static char* map_at(char* start, size_t bytes, int flags) {
    void* made = ::mmap(start, bytes, PROT_NONE, flags, -1, 0);
    detail::require(made != MAP_FAILED, status::memory_allocation);
    return static_cast<char*>(made);
  }
};

// CUDA's driver and HIP, whose calls differ in their prefix alone.
struct vendor_addresses {
  static size_t granularity(device_state& device) {
    size_t bytes = 0;
    properties of(device);
    return call("MemGetAllocationGranularity", &bytes, &of, 1), bytes;
  }

  static char* reserve(size_t bytes, size_t alignment) {
    char* start = nullptr;
    return call("MemAddressReserve", &start, bytes, alignment, nullptr, 0ull), start;
  }
  static void free(char* start, size_t bytes) { call("MemAddressFree", start, bytes); }

  static physical_memory create(size_t bytes, device_state& device) {
    void* handle = nullptr;
    properties of(device);
    call("MemCreate", &handle, bytes, &of, 0ull);
    return {handle, [](void* it) { detail::unless_exiting([&] { call("MemRelease", it); }); }};
  }
  static void map(char* start, size_t bytes, void* memory) {
    call("MemMap", start, bytes, size_t(0), memory, 0ull);
  }
  static void unmap(char* start, size_t bytes) { call("MemUnmap", start, bytes); }
  static void allow(char* start, size_t bytes, device_state& device, memory_access access) {
    access_description wanted = {place_of(device), access};
    call("MemSetAccess", start, bytes, &wanted, size_t(1));
  }

private:
  static memory_location place_of(device_state& device) {
    return {location_type::device, backend::driver_number(device.device)};
  }

  struct properties {
    explicit properties(device_state& device) : location(place_of(device)) {}
    allocation_type type = allocation_type::pinned;
    handle_type handles = handle_type::none;
    memory_location location;
    void* unused[2] = {};
  };

  static void call(const std::string& name, auto... arguments) {
    vendor::native();
    int result = vendor::maker_of() == vendor::maker::amd
                     ? vendor::amd_runtime.call(("hip" + name).c_str(), arguments...)
                     : vendor::nvidia_runtime.call(("cu" + name).c_str(), arguments...);
    detail::require(result == 0, status(result));
  }
};

// Calls `action` with the way that the program's devices have.
auto with_addresses(auto action) {
  if (vendor::maker_of() != vendor::maker::other)
    return action(vendor_addresses());
  if (current_device().device.is_cpu())
    return action(host_addresses());
  return action(backend::addresses<host_addresses>());
}

} // namespace cuport::detail
