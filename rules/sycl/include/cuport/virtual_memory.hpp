// The driver API's reserved addresses, and memory that is mapped to them piece by piece.
#pragma once

#include <cuport/driver_memory.hpp>
#include <cuport/runtime/address_spaces.hpp>

namespace cuport::driver {

CUPORT_ENUM(granularity, minimum, recommended);
using physical_handle = unsigned long long;

struct allocation_properties {
  allocation_type type;
  handle_type requestedHandleTypes;
  memory_location location;
  void* win32HandleMetaData;
  struct {
    unsigned char compressionType, gpuDirectRDMACapable; // hints, which have no effect
    unsigned short usage;
  } allocFlags;
};

// Memory lasts while it has a handle or a mapping.
struct mapping_table {
  struct block {
    detail::physical_memory memory;
    size_t bytes;
  };
  std::mutex mutex;
  physical_handle last_handle = 0;
  std::map<physical_handle, block> created;
  std::map<address, block> mapped;

  // The starts of the mappings that together are exactly this range.
  std::vector<address> covering(address start, size_t bytes) const {
    std::vector<address> all;
    address at = start;
    for (; at < start + bytes; at += mapped.at(at).bytes)
      detail::require(mapped.contains(at)), all.push_back(at);
    detail::require(bytes && at == start + bytes);
    return all;
  }
};

CUPORT_PROCESS_WIDE inline mapping_table& mappings() {
  static mapping_table& table = *new mapping_table;
  return table;
}

result with_mappings(auto action) {
  return detail::exiting ? result::success : driver::result_of([&] {
    std::lock_guard lock(mappings().mutex);
    detail::with_addresses([&](auto way) { action(way, mappings()); });
  });
}

inline detail::device_state& device_of(memory_location place) {
  detail::require(place.type == location_type::device, status::not_supported);
  return detail::device_at(place.id);
}

inline result get_granularity(size_t* bytes, const allocation_properties* of, granularity) {
  return driver::with_mappings([&](auto way, auto&) {
    detail::require(bytes && of);
    *bytes = way.granularity(device_of(of->location));
  });
}

// The address that is wished for is only a hint.
inline result reserve_addresses(address* start, size_t bytes, size_t alignment, address,
                                unsigned long long flags) {
  return driver::with_mappings([&](auto way, auto&) {
    size_t unit = way.granularity(detail::current_device());
    detail::require(start && bytes && bytes % unit == 0 && !(alignment & (alignment - 1)) &&
                    !flags);
    *start = address(way.reserve(bytes, std::max(alignment, unit)));
  });
}

inline result free_addresses(address start, size_t bytes) {
  return driver::with_mappings([&](auto way, mapping_table& all) {
    detail::require(all.mapped.lower_bound(start) == all.mapped.lower_bound(start + bytes));
    way.free((char*)start, bytes);
  });
}

inline result create_memory(physical_handle* made, size_t bytes, const allocation_properties* of,
                            unsigned long long flags) {
  return driver::with_mappings([&](auto way, mapping_table& all) {
    detail::require(made && of && of->type == allocation_type::pinned && !flags);
    detail::device_state& device = device_of(of->location);
    detail::require(bytes && bytes % way.granularity(device) == 0);
    all.created[*made = ++all.last_handle] = {way.create(bytes, device), bytes};
  });
}

inline result release_memory(physical_handle memory) {
  return driver::with_mappings(
      [&](auto, mapping_table& all) { detail::require(all.created.erase(memory)); });
}

inline result map_memory(address start, size_t bytes, size_t offset, physical_handle memory,
                         unsigned long long flags) {
  return driver::with_mappings([&](auto way, mapping_table& all) {
    auto found = all.created.find(memory);
    detail::require(found != all.created.end() && !flags);
    detail::require(bytes == found->second.bytes && offset == 0, status::not_supported);
    detail::registry& known = detail::registered();
    detail::require(!known.find((char*)start, bytes));
    way.map((char*)start, bytes, found->second.memory.get());
    all.mapped[start] = found->second;
    std::lock_guard lock(known.mutex);
    known.ranges.push_back({(char*)start, bytes, 0, memory_type::device});
  });
}

inline result unmap_memory(address start, size_t bytes) {
  return driver::with_mappings([&](auto way, mapping_table& all) {
    for (detail::device_state* device : detail::devices())
      device->wait();
    for (address at : all.covering(start, bytes)) {
      way.unmap((char*)at, all.mapped[at].bytes);
      all.mapped.erase(at);
      std::lock_guard lock(detail::registered().mutex);
      std::erase_if(detail::registered().ranges, [&](auto& it) { return it.begin == (char*)at; });
    }
  });
}

inline result set_access(address start, size_t bytes, const access_description* each,
                         size_t count) {
  return driver::with_mappings([&](auto way, mapping_table& all) {
    for (address at : all.covering(start, bytes))
      for (const access_description* it = each; it < each + count; ++it)
        way.allow((char*)at, all.mapped[at].bytes, device_of(it->location), it->flags);
  });
}

} // namespace cuport::driver
