// Choosing a device, its settings, and access between devices.
#pragma once

#include <cuport/runtime/allocations.hpp>
#include <cuport/stream.hpp>
#include CUPORT_BACKEND(device_info.hpp)

namespace cuport {

inline constexpr int cpu_device_id = -1, invalid_device_id = -2;

namespace device_flags {
inline constexpr unsigned schedule_auto = 0, schedule_spin = 1, schedule_yield = 2,
                          schedule_blocking_sync = 4, schedule_mask = 7, map_host = 8,
                          keep_local_memory = 16, mask = 255;
}

CUPORT_ENUM(limit, stack_size, printf_fifo_size, malloc_heap_size, sync_depth, pending_launch_count,
            max_l2_fetch_granularity, persisting_l2_cache_size);
CUPORT_ENUM(bank_size, standard, four_bytes, eight_bytes);
CUPORT_ENUM(peer_attribute, performance_rank = 1, access_supported, native_atomic_supported,
            array_access_supported);

inline status get_device_count(int* count) {
  status result = detail::answer(count, [] { return int(detail::devices().size()); });
  if (result == status::success || !count)
    return result;
  *count = 0;
  return detail::record(status::no_device);
}

inline status get_device(int* index) {
  return detail::answer(index, [] { return detail::current_device().index; });
}

namespace detail {
extern "C" [[gnu::weak]] void cuport_select_device(int index); // goes with cuport_device
}

// Each host thread has its own current device.
inline status set_device(int index) {
  if (detail::cuport_select_device)
    return detail::attempt([&] { detail::cuport_select_device(index); });
  return detail::attempt([&] { detail::selected = &detail::device_at(index); });
}

inline status get_version(int* version) {
  return detail::answer(version, [] { return CUPORT_RUNTIME_VERSION; });
}

// Where the device does not tell, what this process has not allocated counts as free.
inline status get_memory_info(size_t* free_bytes, size_t* total_bytes) {
  return detail::attempt([&] {
    detail::device_state& state = detail::current_device();
    state.check();
    size_t total = backend::memory_bytes(state.device);
    size_t left = total - std::min(total, detail::allocations().bytes_on(state));
    if (free_bytes)
      *free_bytes = backend::free_memory(state.device, left);
    if (total_bytes)
      *total_bytes = total;
  });
}

namespace detail {

struct device_settings {
  std::vector<int> peers;
  unsigned flags = 0;
  std::array<size_t, 7> limits = {1024, 8 << 20, 8 << 20, 2, 2048, 64, 0};
  int cache_preference = 0, bank_size = 1;
};

// Hold the device's mutex while you use them.
CUPORT_PROCESS_WIDE inline device_settings& settings_of(const device_state& device) {
  static auto& all = *new per_device<device_settings>;
  return all[device.index];
}

template <class Action> status with_settings(Action action) {
  return detail::attempt([&] {
    std::lock_guard lock(current_device().mutex);
    action(settings_of(current_device()));
  });
}

inline bool has_peer(const device_state& device, int peer) {
  return std::ranges::count(settings_of(device).peers, peer) != 0;
}

inline void add_peer(device_state& device, int peer) {
  const sycl::device& other = detail::device_at(peer).device;
  detail::require(peer != device.index, status::invalid_device);
  detail::require(backend::can_access_peer(device.device, other, false),
                  status::peer_access_unsupported);
  backend::set_peer_access(device.device, other, true);
  settings_of(device).peers.push_back(peer);
}

inline void reset(device_state& device) {
  device.wait().fault = status::success;
  detail::notify(&observer::reset, device);
  std::lock_guard lock(device.mutex);
  for (int peer : std::exchange(settings_of(device), {}).peers)
    backend::set_peer_access(device.device, detail::device_at(peer).device, false);
}

} // namespace detail

// Frees the device's allocations, and gives its variables and settings their first values.
inline status reset_device() {
  return detail::unless_exiting([] { detail::reset(detail::current_device()); });
}

// SYCL has none of these settings. They are kept so that they can be read back.

inline status set_device_flags(unsigned flags) {
  return detail::with_settings([&](auto& device) {
    detail::require(flags <= device_flags::mask);
    device.flags = flags;
  });
}

inline status get_device_flags(unsigned* flags) {
  return detail::with_settings(
      [&](auto& device) { *flags = device.flags | device_flags::map_host; });
}

inline status set_limit(limit which, size_t value) {
  return detail::with_settings([&](auto& device) {
    detail::require(size_t(which) < device.limits.size(), status::unsupported_limit);
    device.limits[which] = value;
  });
}

inline status get_limit(size_t* value, limit which) {
  return detail::with_settings([&](auto& device) {
    detail::require(size_t(which) < device.limits.size(), status::unsupported_limit);
    *value = device.limits[which];
  });
}

inline status set_cache_preference(int preference) {
  return detail::with_settings([&](auto& device) { device.cache_preference = preference; });
}

template <class Preference> status get_cache_preference(Preference* preference) {
  return detail::with_settings(
      [&](auto& device) { *preference = Preference(device.cache_preference); });
}

inline status set_bank_size(bank_size size) {
  return detail::with_settings([&](auto& device) { device.bank_size = size; });
}

inline status get_bank_size(bank_size* size) {
  return detail::with_settings([&](auto& device) { *size = bank_size(device.bank_size); });
}

inline status get_peer_attribute(int* value, peer_attribute which, int index, int peer) {
  return detail::answer(value, [&] {
    const sycl::device &from = detail::device_at(index).device,
                       &to = detail::device_at(peer).device;
    detail::require(index != peer, status::invalid_device);
    return which != peer_attribute::performance_rank &&
           backend::can_access_peer(from, to, which == peer_attribute::native_atomic_supported);
  });
}

inline status can_access_peer(int* possible, int index, int peer) {
  return detail::answer(possible, [&] {
    const sycl::device &from = detail::device_at(index).device,
                       &to = detail::device_at(peer).device;
    return index != peer && backend::can_access_peer(from, to, false);
  });
}

inline status enable_peer_access(int peer, unsigned flags = 0) {
  return detail::with_settings([&](auto&) {
    detail::device_state& device = detail::current_device();
    detail::require(flags == 0);
    detail::require(!detail::has_peer(device, peer), status::peer_access_already_enabled);
    detail::add_peer(device, peer);
  });
}

inline status disable_peer_access(int peer) {
  return detail::with_settings([&](auto& device) {
    const sycl::device& other = detail::device_at(peer).device;
    detail::require(std::erase(device.peers, peer) != 0, status::peer_access_not_enabled);
    backend::set_peer_access(detail::current_device().device, other, false);
  });
}

} // namespace cuport
