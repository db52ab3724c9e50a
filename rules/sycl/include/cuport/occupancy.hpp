// A kernel's attributes, and how many of its blocks the device really holds at once.
#pragma once

#include <cuport/capability.hpp>
#include <cuport/kernel_pointer.hpp>
#include CUPORT_BACKEND(kernel_info.hpp)

namespace cuport {

CUPORT_ENUM(kernel_attribute, max_dynamic_local_size = 8, preferred_carveout);
CUPORT_ENUM(cache_preference, none, local, cache, equal);

namespace carveout {
inline constexpr int standard = -1, max_cache = 0, max_local = 100;
}

namespace occupancy_flags {
inline constexpr unsigned none = 0, disable_caching_override = 1;
}

namespace types {

struct kernel_attributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
  int maxDynamicSharedSizeBytes, preferredShmemCarveout;
};

} // namespace types
using types::kernel_attributes;

namespace detail {

inline constexpr size_t default_local_limit = 48 << 10;

// The kernels that have asked for more local memory than that.
class local_limits {
  std::mutex mutex;
  std::unordered_map<const void*, size_t> limits;

public:
  void set(const void* kernel, size_t bytes) {
    std::lock_guard lock(mutex);
    limits[kernel] = bytes;
  }

  // Of a launch through a lambda the kernel is not known, so it gets the largest.
  std::optional<size_t> find(const void* kernel) {
    std::lock_guard lock(mutex);
    std::optional<size_t> found;
    for (auto [listed, bytes] : limits)
      if (!kernel || listed == kernel)
        found = std::max(bytes, found.value_or(0));
    return found;
  }
};

CUPORT_PROCESS_WIDE inline local_limits& raised_limits() {
  static local_limits& all = *[] {
    has_asked_for = [](const void* kernel, size_t bytes) {
      return raised_limits().find(kernel) >= bytes;
    };
    return new local_limits;
  }();
  return all;
}

struct kernel_facts {
  const kernel_entry& entry;
  backend::compiled_kernel compiled;
  size_t static_bytes = compiled.static_local_bytes();
  int max_threads = std::min(entry.max_threads, compiled.max_threads());

  explicit kernel_facts(kernel_address kernel)
      : entry(kernel.entry()), compiled(current_device().default_stream.queue, entry.id()) {}

  size_t max_dynamic_bytes() const {
    size_t left = default_local_limit - std::min(static_bytes, default_local_limit);
    return raised_limits().find(entry.kernel).value_or(left);
  }

  int resident_blocks(int threads, size_t dynamic_bytes) const {
    detail::require(threads > 0);
    if (threads > max_threads || dynamic_bytes > max_dynamic_bytes())
      return 0;
    return compiled.resident_groups(threads, dynamic_bytes);
  }
};

} // namespace detail

inline status get_kernel_attributes(kernel_attributes* attributes, detail::kernel_address kernel) {
  return detail::answer(attributes, [&] {
    detail::kernel_facts facts(kernel);
    kernel_attributes a = {};
    a.sharedSizeBytes = facts.static_bytes;
    a.localSizeBytes = facts.compiled.private_bytes();
    a.maxThreadsPerBlock = facts.max_threads;
    a.numRegs = facts.compiled.registers();
    a.ptxVersion = a.binaryVersion = CUPORT_CAPABILITY / 10;
    a.maxDynamicSharedSizeBytes = facts.max_dynamic_bytes();
    a.preferredShmemCarveout = carveout::standard;
    return a;
  });
}

inline status set_kernel_attribute(detail::kernel_address kernel, kernel_attribute attribute,
                                   int value) {
  return detail::attempt([&] {
    if (attribute == kernel_attribute::preferred_carveout)
      return detail::require(value >= carveout::standard && value <= carveout::max_local);
    detail::kernel_facts facts(kernel);
    const sycl::device& device = detail::current_device().device;
    size_t own = std::max(facts.static_bytes, backend::reserved_local_bytes(device)) -
                 backend::reserved_local_bytes(device);
    detail::require(attribute == kernel_attribute::max_dynamic_local_size && value >= 0 &&
                    own + value <= backend::local_memory_bytes(device));
    facts.compiled.allow_dynamic_local(value);
    detail::raised_limits().set(kernel.address, value);
  });
}

// Takes a preference for the size of the cache or of its banks, which drivers are free to ignore.
inline status set_kernel_preference(detail::kernel_address kernel, int) {
  return detail::attempt([&] { kernel.entry(); });
}

inline status max_active_blocks(int* blocks, detail::kernel_address kernel, int threads,
                                size_t dynamic_bytes, unsigned = occupancy_flags::none) {
  return detail::answer(
      blocks, [&] { return detail::kernel_facts(kernel).resident_blocks(threads, dynamic_bytes); });
}

// The largest block size that keeps the most threads running, and the grid that fills the device.
// `bytes_for(threads)` is the dynamic local memory of a block.
template <class Bytes>
status best_block_size_for(int* grid, int* block, detail::kernel_address kernel, Bytes bytes_for,
                           int limit = 0, unsigned = occupancy_flags::none) {
  return detail::attempt([&] {
    detail::require(grid && block);
    detail::kernel_facts facts(kernel);
    int most = limit > 0 ? std::min(limit, facts.max_threads) : facts.max_threads;
    int best_blocks = 0, best_threads = 0;
    for (int threads = most; threads > 0; threads = (threads - 1) / 32 * 32) {
      int blocks = facts.resident_blocks(threads, bytes_for(threads));
      if (blocks * threads > best_blocks * best_threads)
        best_blocks = blocks, best_threads = threads;
    }
    *grid = best_blocks * backend::multiprocessors(detail::current_device().device);
    *block = best_threads;
  });
}

inline status best_block_size(int* grid, int* block, detail::kernel_address kernel,
                              size_t dynamic_bytes = 0, int limit = 0,
                              unsigned = occupancy_flags::none) {
  return cuport::best_block_size_for(
      grid, block, kernel, [=](int) { return dynamic_bytes; }, limit);
}

} // namespace cuport
