// The driver API's devices, contexts, streams and events. A context is a handle on its device:
// all contexts of a device share its memory and streams, with each other and with the runtime.
#pragma once

#include <cuport/device.hpp>
#include <cuport/device_attributes.hpp>
#include <cuport/driver_result.hpp>
#include <cuport/event.hpp>

namespace cuport::driver {

namespace types {
struct context_state {
  int device;
};

struct context_parameters {
  void* execAffinityParams;
  int numExecAffinityParams;
  void* cigParams;
};
} // namespace types
using types::context_parameters;
using types::context_state;
using context = context_state*;
using device = int;
using stream_callback = void (*)(stream, result, void* data);

// A runtime function as a driver function: `as_driver<cuport::set_limit>(limit, value)`.
template <auto Function> struct adapted;

template <class... Parameters, status (*Function)(Parameters...)> struct adapted<Function> {
  result operator()(Parameters... arguments) const {
    return driver::result_of([&] { return Function(arguments...); });
  }
};

template <auto Function> inline constexpr adapted<Function> as_driver;

inline constexpr auto get_version = as_driver<cuport::get_version>;
inline constexpr auto get_device_count = as_driver<cuport::get_device_count>;
inline constexpr auto get_device_attribute = as_driver<cuport::get_device_attribute>;
inline constexpr auto get_pci_address = as_driver<cuport::get_pci_address>;
inline constexpr auto get_device_by_pci_address = as_driver<cuport::get_device_by_pci_address>;
inline constexpr auto can_access_peer = as_driver<cuport::can_access_peer>;
inline constexpr auto get_context_device = as_driver<cuport::get_device>;
inline constexpr auto set_limit = as_driver<cuport::set_limit>;
inline constexpr auto get_limit = as_driver<cuport::get_limit>;
inline constexpr auto get_priority_range = as_driver<cuport::get_priority_range>;
inline constexpr auto create_stream_with_priority = as_driver<cuport::create_stream>;
inline constexpr auto destroy_stream = as_driver<cuport::destroy_stream>;
inline constexpr auto query_stream = as_driver<cuport::query_stream>;
inline constexpr auto launch_host_function = as_driver<cuport::launch_host_function>;
inline constexpr auto create_event = as_driver<cuport::create_event>;
inline constexpr auto destroy_event = as_driver<cuport::destroy_event>;
inline constexpr auto wait_event = as_driver<cuport::wait_event>;
inline constexpr auto synchronize_event = as_driver<cuport::synchronize_event>;
inline constexpr auto query_event = as_driver<cuport::query_event>;
inline constexpr auto elapsed_time = as_driver<cuport::elapsed_time>;

inline result init(unsigned flags) {
  int count = 0;
  return flags != 0 ? result::invalid_value : get_device_count(&count);
}

inline result get_device(device* found, int index) {
  return driver::result_of([&] { *found = detail::device_at(index).index; });
}

inline result get_device_name(char* name, int size, device d) {
  return driver::result_of([&] { ::snprintf(name, size, "%s", detail::properties_of(d).name); });
}

inline result get_device_uuid(device_uuid* uuid, device d) {
  return driver::result_of([&] { *uuid = detail::properties_of(d).uuid; });
}

inline result get_total_memory(size_t* bytes, device d) {
  return driver::result_of([&] { *bytes = detail::properties_of(d).totalGlobalMem; });
}

inline result get_capability(int* major, int* minor, device d) {
  return driver::result_of([&] {
    *major = detail::properties_of(d).major;
    *minor = detail::properties_of(d).minor;
  });
}

// The allocations that were made in a context of the program's own, and go with it.
struct context_memory final : detail::observer {
  std::mutex mutex;
  std::unordered_map<void*, context> owners;

  void before_free(void*& pointer) override {
    std::lock_guard lock(mutex);
    owners.erase(pointer);
  }

  void reset(detail::device_state& device) override {
    std::lock_guard lock(mutex);
    std::erase_if(owners, [&](auto& owned) { return owned.second->device == device.index; });
  }

  void free_all_of(context c) {
    std::lock_guard lock(mutex);
    std::erase_if(owners, [&](auto& owned) {
      if (owned.second == c)
        detail::deallocate(owned.first, detail::device_at(c->device));
      return owned.second == c;
    });
  }
};

CUPORT_PROCESS_WIDE inline context_memory& owned_memory() {
  static context_memory& all = detail::observe(new context_memory);
  return all;
}

// Never destroyed, since static destructors use it after those of thread-local objects have run.
CUPORT_PROCESS_WIDE inline thread_local std::vector<context>& context_stack =
    *new std::vector<context>;

inline result retain_primary_context(context* primary, device d) {
  return driver::result_of([&] {
    static auto& all = *[] {
      auto* made = new detail::per_device<context_state>;
      for (int index = 0; context_state & each : *made)
        each.device = index++;
      return made;
    }();
    *primary = &all[detail::device_at(d).index];
  });
}

inline result release_primary_context(device d) {
  return driver::result_of(
      [&] { return detail::unless_exiting([&] { detail::device_at(d).wait(); }); });
}

inline result reset_primary_context(device d) {
  return driver::result_of(
      [&] { return detail::unless_exiting([&] { detail::reset(detail::device_at(d)); }); });
}

inline result push_context(context c) {
  return driver::result_of([&] {
    detail::require(c != nullptr, status::device_uninitialized);
    context_stack.push_back(c);
    return cuport::set_device(c->device);
  });
}

inline result pop_context(context* popped) {
  return driver::result_of([&] {
    detail::require(!context_stack.empty(), status::device_uninitialized);
    if (popped)
      *popped = context_stack.back();
    context_stack.pop_back();
    return context_stack.empty() ? status::success
                                 : cuport::set_device(context_stack.back()->device);
  });
}

inline result set_context(context c) {
  if (!context_stack.empty())
    driver::pop_context(nullptr);
  return c ? driver::push_context(c) : result::success;
}

// With none of its own, a thread that has used the runtime is in its device's primary context.
inline result get_context(context* current) {
  *current = context_stack.empty() ? nullptr : context_stack.back();
  if (!*current && detail::selected)
    return driver::retain_primary_context(current, detail::selected->index);
  return result::success;
}

inline result create_context(context* created, unsigned, device d) {
  result outcome =
      driver::result_of([&] { *created = new context_state{detail::device_at(d).index}; });
  return outcome != result::success ? outcome : driver::push_context(*created);
}

inline result create_context(context* created, const context_parameters*, unsigned flags,
                             device d) {
  return driver::create_context(created, flags, d);
}

inline result destroy_context(context c) {
  if (!c || detail::exiting)
    return c ? result::success : result::invalid_value;
  result outcome = driver::release_primary_context(c->device);
  if (!context_stack.empty() && context_stack.back() == c)
    driver::pop_context(nullptr);
  std::erase(context_stack, c);
  owned_memory().free_all_of(c);
  delete c;
  return outcome;
}

inline result enable_peer_access(context peer, unsigned flags) {
  return as_driver<cuport::enable_peer_access>(peer ? peer->device : -1, flags);
}

inline result disable_peer_access(context peer) {
  return as_driver<cuport::disable_peer_access>(peer ? peer->device : -1);
}

inline result synchronize() {
  return driver::result_of([] { return cuport::synchronize(); });
}

inline result synchronize(stream s) {
  return driver::result_of([&] { return cuport::synchronize(s); });
}

inline result create_stream(stream* created, unsigned flags) {
  return create_stream_with_priority(created, flags, 0);
}

inline result record_event(event e, stream s) { return as_driver<cuport::record_event>(e, s, 0); }

inline result add_callback(stream s, stream_callback callback, void* data, unsigned flags) {
  return driver::result_of([&] {
    detail::require(callback != nullptr && flags == 0);
    detail::host_work([=] { callback(s, result::success, data); })(
        detail::ordered_queue(detail::locate(s)));
  });
}

} // namespace cuport::driver
