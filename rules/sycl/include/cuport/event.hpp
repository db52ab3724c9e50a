// Events: points in a stream that the host and other streams can wait for, and time.
#pragma once

#include <cuport/stream.hpp>

namespace cuport {

namespace event_flags {
inline constexpr unsigned none = 0, blocking_sync = 1, disable_timing = 2, interprocess = 4;
// For recording and waiting during a capture: the event is one outside the graph.
inline constexpr unsigned external = 1;
} // namespace event_flags

namespace types {
struct event_state {
  detail::device_state& device;
  unsigned flags = event_flags::none;
  std::mutex mutex = {}; // guards the rest
  std::optional<sycl::event> recorded = {};
  // Set instead when it was last recorded in a stream that was being captured.
  std::shared_ptr<detail::graph_builder> capture = {};
  detail::graph_nodes capture_tail = {};
};
} // namespace types
using types::event_state;
using event = event_state*;

namespace detail {

inline std::optional<sycl::event> recorded(event e) {
  detail::require(e != nullptr, status::invalid_resource_handle);
  std::lock_guard lock(e->mutex);
  detail::require(!e->capture || e->capture->ended, status::captured_event);
  return e->recorded;
}

inline bool complete(const sycl::event& e) {
  return e.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

inline auto record_work(event e) {
  return [=](sycl::queue& queue) {
    bool timed = !(e->flags & event_flags::disable_timing);
    sycl::event point = timed ? backend::timestamp(queue) : backend::mark(queue);
    std::lock_guard lock(e->mutex);
    e->recorded = point;
    e->capture = nullptr;
  };
}

inline auto wait_work(event e) {
  return [=](sycl::queue& queue) {
    if (auto point = detail::recorded(e))
      backend::wait_for(queue, *point);
  };
}

} // namespace detail

inline status create_event(event* created, unsigned flags = event_flags::none) {
  return detail::answer(created, [&] {
    detail::require(flags < 8);
    detail::current_device().check();
    return new event_state{detail::current_device(), flags};
  });
}

inline status destroy_event(event e) {
  return detail::unless_exiting([&] {
    detail::require(e != nullptr, status::invalid_resource_handle);
    delete e;
  });
}

inline status record_event(event e, stream s = nullptr, unsigned flags = event_flags::none) {
  return detail::attempt([&] {
    detail::require(e != nullptr, status::invalid_resource_handle);
    stream_state& state = detail::locate(s);
    if (!state.capture || flags == event_flags::external)
      return detail::enqueue(s, node_type::record_event, detail::record_work(e));
    std::lock_guard lock(e->mutex);
    e->capture = detail::capture_of(state)->builder;
    e->capture_tail = detail::capture_of(state)->tail;
  });
}

// Holds the stream's later work back until the event's latest record completes.
inline status wait_event(stream s, event e, unsigned flags = event_flags::none) {
  return detail::attempt([&] {
    detail::require(e != nullptr, status::invalid_resource_handle);
    stream_state& state = detail::locate(s);
    std::unique_lock lock(e->mutex);
    if (e->capture && !e->capture->ended)
      return e->capture->join(state, e->capture_tail);
    if (state.capture && flags != event_flags::external)
      return detail::require(!e->recorded, status::stream_capture_isolation);
    lock.unlock();
    detail::enqueue(s, node_type::wait_event, detail::wait_work(e));
  });
}

inline status synchronize_event(event e) {
  return detail::unless_exiting([&] {
    if (auto point = detail::recorded(e))
      point->wait_and_throw();
    detail::notify(&detail::observer::after_wait, e->device);
    e->device.check();
  });
}

inline status query_event(event e) {
  return detail::attempt([&] {
    auto point = detail::recorded(e);
    return !point || detail::complete(*point) ? cuport::synchronize_event(e) : status::not_ready;
  });
}

inline status elapsed_time(float* milliseconds, event start, event stop) {
  return detail::answer(milliseconds, [&] {
    auto from = detail::recorded(start), to = detail::recorded(stop);
    detail::require(from && to && !((start->flags | stop->flags) & event_flags::disable_timing),
                    status::invalid_resource_handle);
    detail::require(detail::complete(*from) && detail::complete(*to), status::not_ready);
    using end = sycl::info::event_profiling::command_end;
    return float(1e-6 *
                 std::int64_t(to->get_profiling_info<end>() - from->get_profiling_info<end>()));
  });
}

} // namespace cuport
