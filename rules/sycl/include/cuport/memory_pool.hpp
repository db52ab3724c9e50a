// Allocating and freeing in stream order.
#pragma once

#include <cuport/device.hpp>
#include <cuport/runtime/pools.hpp>

namespace cuport {

template <class T> status malloc_from_pool(T** pointer, size_t bytes, memory_pool pool, stream s) {
  return detail::answer(pointer, [&] {
    return static_cast<T*>(detail::allocate_in_order(bytes, pool, detail::locate(s)));
  });
}

template <class T> status malloc_async(T** pointer, size_t bytes, stream s) {
  return cuport::malloc_from_pool(pointer, bytes, nullptr, s);
}

template <class T> status malloc_async(T** pointer, size_t bytes, memory_pool pool, stream s) {
  return cuport::malloc_from_pool(pointer, bytes, pool, s);
}

inline status free_async(void* pointer, stream s) {
  return detail::unless_exiting([&] {
    if (!pointer)
      return status::success;
    detail::pooled_memory& all = detail::pooled();
    stream_state& state = detail::locate(s);
    std::unique_lock lock(all.mutex);
    auto found = all.blocks.find(pointer);
    bool in_graph = found != all.blocks.end() && found->second.in_graph;
    if (in_graph || found == all.blocks.end() || state.capture) {
      lock.unlock();
      if (!in_graph)
        return state.capture ? status::invalid_value : cuport::free(pointer);
      detail::enqueue(s, node_type::free,
                      [=](sycl::queue&) { detail::pooled().set_allocated(pointer, false); });
      return status::success;
    }
    detail::pooled_memory::block b = all.blocks.extract(found).mapped();
    b.pool->count(pool_attribute::used_bytes, -b.bytes);
    all.spares.insert({b.bytes,
                       {pointer, b.pool, detail::details_of(state).id,
                        backend::mark(detail::ordered_queue(state))}});
    return status::success;
  });
}

inline status create_pool(memory_pool* pool, const pool_properties* properties) {
  return detail::answer(pool, [&] {
    detail::require(properties && properties->allocType != allocation_type::invalid);
    detail::require(properties->handleTypes == handle_type::none, status::not_supported);
    bool on_device = properties->location.type == location_type::device;
    using sycl::usm::alloc;
    return new pool_state{on_device ? detail::device_at(properties->location.id)
                                    : detail::current_device(),
                          properties->allocType == allocation_type::managed ? alloc::shared
                          : on_device                                       ? alloc::device
                                                                            : alloc::host};
  });
}

// The pool's blocks may outlive it, so its few bytes of state stay.
inline status destroy_pool(memory_pool pool) {
  if (detail::exiting)
    return status::success;
  return detail::with_pools([&](detail::pooled_memory& all) {
    detail::require(pool && pool != detail::default_pool(pool->device));
    std::replace(all.chosen.begin(), all.chosen.end(), pool, memory_pool());
    pool->attributes[pool_attribute::release_threshold] = 0;
    all.trim(pool, 0);
  });
}

inline status get_default_pool(memory_pool* pool, int device) {
  return detail::answer(pool, [&] { return detail::default_pool(detail::device_at(device)); });
}

inline status get_pool(memory_pool* pool, int device) {
  return detail::with_pools([&](auto& all) { *pool = all.pool_of(detail::device_at(device)); });
}

inline status set_pool(int device, memory_pool pool) {
  return detail::with_pools([&](auto& all) {
    detail::require(pool && &pool->device == &detail::device_at(device));
    all.chosen[device] = pool;
  });
}

inline status trim_pool(memory_pool pool, size_t keep) {
  return detail::with_pools([&](auto& all) { all.trim(pool, keep); });
}

// The reuse attributes are ints, and the others have 64 bits.
inline status set_pool_attribute(memory_pool pool, pool_attribute which, const void* value) {
  return detail::with_pools([&](auto&) {
    detail::require(pool && value && which > 0 && which <= pool_attribute::most_used_bytes &&
                    which != pool_attribute::reserved_bytes && which != pool_attribute::used_bytes);
    pool->attributes[which] = which < pool_attribute::release_threshold
                                  ? *static_cast<const int*>(value)
                                  : *static_cast<const std::uint64_t*>(value);
  });
}

inline status get_pool_attribute(memory_pool pool, pool_attribute which, void* value) {
  return detail::with_pools([&](auto&) {
    detail::require(pool && value && which > 0 && which <= pool_attribute::most_used_bytes);
    if (which < pool_attribute::release_threshold)
      *static_cast<int*>(value) = pool->attributes[which];
    else
      *static_cast<std::uint64_t*>(value) = pool->attributes[which];
  });
}

// SYCL grants access between whole devices, so this opens the pool's device to the others.
inline status set_pool_access(memory_pool pool, const access_description* grants, size_t count) {
  return detail::attempt([&] {
    detail::require(pool && grants);
    for (const access_description* grant = grants; grant != grants + count; ++grant) {
      if (grant->location.type != location_type::device || grant->flags == memory_access::none)
        continue;
      detail::device_state& user = detail::device_at(grant->location.id);
      std::lock_guard lock(user.mutex);
      if (&user != &pool->device && !detail::has_peer(user, pool->device.index))
        detail::add_peer(user, pool->device.index);
    }
  });
}

} // namespace cuport
