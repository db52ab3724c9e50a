// The books of memory pools. A freed block is kept, and serves its own stream again at once and
// other streams when the work before the free is done.
#pragma once

#include <cuport/event.hpp>
#include <cuport/location.hpp>
#include <cuport/transfer.hpp>

#include <map>

namespace cuport {

CUPORT_ENUM(allocation_type, invalid, pinned, managed);
CUPORT_ENUM(handle_type, none, file_descriptor, win32, win32_kmt = 4);
CUPORT_ENUM(memory_access, none, read, read_write = 3);
CUPORT_ENUM(pool_attribute, reuse_after_events = 1, reuse_opportunistically,
            reuse_with_dependencies, release_threshold, reserved_bytes, most_reserved_bytes,
            used_bytes, most_used_bytes);

namespace types {

struct pool_properties {
  allocation_type allocType;
  handle_type handleTypes;
  memory_location location;
  void* win32SecurityAttributes;
  size_t maxSize;
  unsigned short usage;
};

struct access_description {
  memory_location location;
  memory_access flags;
};

struct pool_state {
  detail::device_state& device;
  sycl::usm::alloc kind = sycl::usm::alloc::device;
  std::array<std::uint64_t, 9> attributes = {0, 1, 1, 1};

  // Changes the used or the reserved bytes. Each is followed by its highest value so far.
  void count(pool_attribute which, std::int64_t change) {
    attributes[which] += change;
    attributes[which + 1] = std::max(attributes[which + 1], attributes[which]);
  }
};

} // namespace types
using types::access_description;
using types::pool_properties;
using types::pool_state;
using memory_pool = pool_state*;

namespace detail {

CUPORT_PROCESS_WIDE inline memory_pool default_pool(device_state& device) {
  static auto& once = *new per_device<std::once_flag>;
  static per_device<memory_pool> pools;
  std::call_once(once[device.index], [&] { pools[device.index] = new pool_state{device}; });
  return pools[device.index];
}

struct pooled_memory final : observer {
  struct block {
    memory_pool pool;
    size_t bytes;
    // A graph's block keeps its address from launch to launch, for as long as the graph lives.
    bool in_graph = false, allocated = true;
    std::weak_ptr<void> graph = {};
  };
  struct spare {
    void* pointer;
    memory_pool pool;
    unsigned long long stream_id;
    sycl::event unused_after;
  };

  std::mutex mutex; // guards the rest, and every pool
  std::map<void*, block> blocks;
  std::multimap<size_t, spare> spares;
  per_device<memory_pool> chosen = {}; // null for the default pool

  memory_pool pool_of(device_state& device) const {
    return chosen[device.index] ? chosen[device.index] : default_pool(device);
  }

  // Frees the pool's idle blocks until it holds no more than `keep` bytes.
  void trim(memory_pool pool, size_t keep) {
    std::erase_if(spares, [&](auto& entry) {
      auto& [bytes, s] = entry;
      if (s.pool != pool || pool->attributes[pool_attribute::reserved_bytes] <= keep ||
          !detail::complete(s.unused_after))
        return false;
      detail::deallocate(s.pointer, pool->device);
      pool->count(pool_attribute::reserved_bytes, -bytes);
      return true;
    });
  }

  void* reuse(memory_pool pool, size_t bytes, stream_state& s) {
    for (auto [at, end] = spares.equal_range(bytes); at != end; ++at) {
      const spare& found = at->second;
      bool same_stream = found.stream_id == details_of(s).id && &s.device == &pool->device;
      if (found.pool == pool && ((same_stream && !s.capture) || complete(found.unused_after)))
        return spares.extract(at).mapped().pointer;
    }
    return nullptr;
  }

  void* take(memory_pool pool, size_t bytes, stream_state& s) {
    void* pointer = reuse(pool, bytes, s);
    if (!pointer) {
      trim(pool, pool->attributes[pool_attribute::release_threshold]);
      try {
        pointer = detail::allocate(bytes, pool->kind, pool->device);
      } catch (status) {
        return nullptr;
      }
      pool->count(pool_attribute::reserved_bytes, bytes);
    }
    pool->count(pool_attribute::used_bytes, bytes);
    blocks[pointer] = {pool, bytes};
    return pointer;
  }

  // Takes the block out of its pool's books, unless a graph may allocate it again.
  bool forget(void* pointer) {
    block& b = blocks.at(pointer);
    b.allocated = false;
    if (!b.graph.expired())
      return false;
    b.pool->count(pool_attribute::used_bytes, -b.bytes);
    b.pool->count(pool_attribute::reserved_bytes, -b.bytes);
    blocks.erase(pointer);
    return true;
  }

  void before_free(void*& pointer) override {
    std::lock_guard lock(mutex);
    if (blocks.contains(pointer) && !forget(pointer))
      pointer = nullptr;
  }

  // The reset itself frees the memory.
  void reset(device_state& device) override {
    std::lock_guard lock(mutex);
    auto leaves = [&](auto& entry) {
      memory_pool pool = entry.second.pool;
      if (&pool->device == &device)
        pool->attributes = pool_state{device}.attributes;
      return &pool->device == &device;
    };
    std::erase_if(blocks, leaves);
    std::erase_if(spares, leaves);
    chosen[device.index] = nullptr;
  }

  // The streams were observed first, so they are idle by now.
  void wait(device_state& device) override {
    std::lock_guard lock(mutex);
    std::vector<memory_pool> with_spares;
    for (auto& [bytes, s] : spares)
      if (std::count(with_spares.begin(), with_spares.end(), s.pool) == 0)
        with_spares.push_back(s.pool);
    for (memory_pool pool : with_spares)
      trim(pool, pool->attributes[pool_attribute::release_threshold]);
    for (auto at = blocks.begin(); at != blocks.end();) {
      auto [pointer, b] = *at++;
      if (b.in_graph && !b.allocated && &b.pool->device == &device && forget(pointer))
        detail::deallocate(pointer, device);
    }
  }

  void set_allocated(void* pointer, bool allocated) {
    std::lock_guard lock(mutex);
    if (auto found = blocks.find(pointer); found != blocks.end())
      found->second.allocated = allocated;
  }
};

CUPORT_PROCESS_WIDE inline pooled_memory& pooled() {
  static pooled_memory& all = (streams(), detail::observe(new pooled_memory));
  return all;
}

template <class Action> status with_pools(Action action) {
  return detail::attempt([&] {
    std::lock_guard lock(pooled().mutex);
    action(pooled());
  });
}

inline void* allocate_in_order(size_t bytes, memory_pool pool, stream_state& s) {
  if (bytes == 0)
    return nullptr;
  s.device.check();
  pooled_memory& all = pooled();
  std::unique_lock lock(all.mutex);
  pool = pool ? pool : all.pool_of(s.device);
  void* pointer = all.take(pool, bytes, s);
  if (!pointer && !s.capture) { // blocks that are waiting to be free may make room
    lock.unlock();
    pool->device.wait();
    lock.lock();
    all.trim(pool, 0);
    pointer = all.take(pool, bytes, s);
  }
  detail::require(pointer != nullptr, status::memory_allocation);
  if (s.capture) {
    auto owner = std::make_shared<void*>(pointer);
    all.blocks[pointer] = {pool, bytes, true, false, owner};
    lock.unlock();
    capture_of(s)->add(node_type::allocate,
                       [owner](sycl::queue&) { pooled().set_allocated(*owner, true); });
  }
  return pointer;
}

} // namespace detail

} // namespace cuport
