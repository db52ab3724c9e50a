// Events, and the times at which they complete.
#pragma once

#include "platform.hpp"

#include <chrono>
#include <cmath>
#include <memory>
#include <optional>

namespace plugin {

inline int64_t host_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A point in a stream.
struct marker {
  const ur_device_handle_t device;
  driver::event native;
  const bool owned;
  std::optional<int64_t> time; // guarded by its device's `timeline`

  marker(ur_device_handle_t device, driver::event native, bool owned)
      : device(device), native(native), owned(owned) {}
  marker(const marker&) = delete;
  ~marker() {
    if (owned)
      device->dispose(driver::event_destroy, native);
  }
};

// The device must be in use.
inline std::shared_ptr<marker> mark(ur_device_handle_t device, driver::stream in, bool timed) {
  constexpr unsigned without_time = 2;
  driver::event native = nullptr;
  driver::event_create(&native, timed ? 0 : without_time);
  auto made = std::make_shared<marker>(device, native, true);
  driver::event_record(native, in);
  return made;
}

// A stream that waits for no other, in the device that is in use.
inline driver::stream make_stream(int priority = 0) {
  constexpr unsigned non_blocking = 1;
  driver::stream made = nullptr;
  driver::stream_create(&made, non_blocking, priority);
  return made;
}

// Drivers give only the interval between two events, in milliseconds as a float. So times are
// counted from an event whose time is known, which is moved along to keep the intervals short.
class timeline {
  std::mutex mutex;
  std::shared_ptr<marker> anchor;

public:
  static timeline& of(ur_device_handle_t device) {
    static timeline* all = new timeline[platform()->devices.size()];
    return all[device->index];
  }

  // On the host's clock. The device must be in use.
  int64_t time_of(const std::shared_ptr<marker>& point) {
    driver::event_wait(point->native);
    std::lock_guard lock(mutex);
    if (!anchor) {
      auto first = mark(point->device, make_stream(), true);
      driver::event_wait(first->native);
      first->time = host_nanoseconds();
      anchor = first;
    }
    if (!point->time) {
      float milliseconds = 0;
      driver::event_interval(&milliseconds, anchor->native, point->native);
      point->time = *anchor->time + std::llround(1e6 * milliseconds);
      if (std::abs(milliseconds) > 1000)
        anchor = point;
    }
    return *point->time;
  }
};

} // namespace plugin

struct ur_event_handle_t_ : plugin::handle {
  plugin::held<ur_context_handle_t_> context;
  std::shared_ptr<plugin::marker> start, end; // without a start, it has no times
  int64_t submitted = 0;
  uint64_t queue = 0; // the id of the one that it came from
};

namespace plugin {

void urEventRetain(ur_event_handle_t event) { retain(event); }
void urEventRelease(ur_event_handle_t event) { release(event); }

void urEventWait(uint32_t count, const ur_event_handle_t* events) {
  for (uint32_t i = 0; i < count; ++i) {
    events[i]->end->device->use();
    driver::event_wait(events[i]->end->native);
  }
}

void urEventGetInfo(ur_event_handle_t event, ur_event_info_t what, reply out) {
  switch (what) {
  case UR_EVENT_INFO_COMMAND_EXECUTION_STATUS:
    event->end->device->use();
    return out.as<ur_event_status_t>(driver::event_query(event->end->native, driver::not_ready)
                                         ? UR_EVENT_STATUS_COMPLETE
                                         : UR_EVENT_STATUS_SUBMITTED);
  case UR_EVENT_INFO_CONTEXT:
    return out.as<ur_context_handle_t>(event->context);
  case UR_EVENT_INFO_REFERENCE_COUNT:
    return out.as<uint32_t>(event->references);
  default:
    out.unknown();
  }
}

void urEventGetProfilingInfo(ur_event_handle_t event, ur_profiling_info_t what, reply out) {
  require(event->start != nullptr, UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE);
  if (what == UR_PROFILING_INFO_COMMAND_QUEUED || what == UR_PROFILING_INFO_COMMAND_SUBMIT)
    return out.as<uint64_t>(event->submitted);
  event->end->device->use();
  auto& point = what == UR_PROFILING_INFO_COMMAND_START ? event->start : event->end;
  out.as<uint64_t>(timeline::of(event->end->device).time_of(point));
}

void urDeviceGetGlobalTimestamps(ur_device_handle_t, uint64_t* device, uint64_t* host) {
  int64_t now = host_nanoseconds();
  for (uint64_t* time : {device, host})
    if (time)
      *time = now;
}

void urEventGetNativeHandle(ur_event_handle_t event, ur_native_handle_t* native) {
  *native = to_native(event->end->native);
}

void urEventCreateWithNativeHandle(ur_native_handle_t native, ur_context_handle_t context,
                                   const ur_event_native_properties_t* properties,
                                   ur_event_handle_t* event) {
  auto end =
      std::make_shared<marker>(context->devices.front(), reinterpret_cast<driver::event>(native),
                               properties && properties->isNativeHandleOwned);
  *event = new ur_event_handle_t_{{}, context, nullptr, end};
}

} // namespace plugin
