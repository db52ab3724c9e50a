// Each device's allocations, for the calls that count or free them all.
#pragma once

#include <cuport/runtime/pointers.hpp>

namespace cuport::detail {

struct allocation_table final : observer {
  struct entry {
    const device_state* device;
    size_t bytes; // of the device's own memory
  };
  std::mutex mutex;
  std::unordered_map<void*, entry> all;

  void allocated(device_state& device, void* pointer, size_t bytes, alloc kind) override {
    if (std::lock_guard lock(mutex); pointer)
      all[pointer] = {&device, kind == alloc::host ? 0 : bytes};
  }

  void freed(void* pointer) override {
    std::lock_guard lock(mutex);
    all.erase(pointer);
  }

  void reset(device_state& device) override {
    std::lock_guard lock(mutex);
    std::erase_if(all, [&](auto& listed) {
      auto& [pointer, owner] = listed;
      // Hand-written code may have freed it with SYCL's own call.
      if (owner.device == &device && type_of(pointer, device) != memory_type::unregistered)
        sycl::free(pointer, device.context);
      return owner.device == &device;
    });
  }

  size_t bytes_on(const device_state& device) {
    size_t sum = 0;
    for (std::lock_guard lock(mutex); auto& [pointer, owner] : all)
      sum += owner.device == &device ? owner.bytes : 0;
    return sum;
  }
};

CUPORT_PROCESS_WIDE inline allocation_table& allocations() {
  static allocation_table& table = detail::observe(new allocation_table);
  return table;
}

inline const allocation_table& allocations_observed = allocations();

} // namespace cuport::detail
