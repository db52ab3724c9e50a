// Streams: in-order queues, ordered against the default stream as in CUDA.
#pragma once

#include <cuport/runtime/state.hpp>

namespace cuport {

inline const stream legacy_stream = reinterpret_cast<stream>(1);
inline const stream per_thread_stream = reinterpret_cast<stream>(2);

using host_function = void (*)(void* data);
using stream_callback = void (*)(stream, status, void* data);

namespace detail {

inline constexpr int greatest_priority = -5;

// Call with the device's mutex held.
inline stream_state& add_stream(device_state& device, unsigned flags, int priority) {
  static std::atomic<unsigned long long> count = 0;
  device.streams.emplace_back(new stream_state{
      device, backend::make_queue(device.device, priority < 0), flags, priority, ++count});
  device.drop_finished_streams();
  return *device.streams.back();
}

inline stream_state& this_threads_stream(device_state& device) {
  std::lock_guard lock(device.mutex);
  for (auto& s : device.streams)
    if (s->thread == std::this_thread::get_id())
      return *s;
  stream_state& added = detail::add_stream(device, stream_flags::none, 0);
  added.thread = std::this_thread::get_id();
  return added;
}

inline stream_state& resolve(stream s) {
  device_state& device = current_device();
#ifdef CUPORT_PER_THREAD_STREAM
  if (!s)
    s = per_thread_stream;
#endif
  auto handle = reinterpret_cast<std::uintptr_t>(s);
  return handle < 2 ? device.default_stream : handle == 2 ? this_threads_stream(device) : *s;
}

// The default stream's next work follows that of all blocking streams, and theirs follows it.
// The flags skip streams with no new work. They can be trusted only with one host thread, since
// another may have been handed a queue and not have submitted yet.
inline void order_with_default_stream(stream_state& s) {
  device_state& device = s.device;
  auto follow = [&](stream_state& earlier, std::atomic<bool>& needed) {
    if ((needed.exchange(false) || host_threads > 1) && !backend::idle(earlier.queue))
      backend::wait_for(s.queue, backend::mark(earlier.queue));
  };
  if (&s != &device.default_stream) {
    follow(device.default_stream, s.behind_default);
    s.ahead_of_default = true;
    return;
  }
  std::lock_guard lock(device.mutex);
  for (auto& other : device.streams) {
    if (!(other->flags & stream_flags::non_blocking)) {
      follow(*other, other->ahead_of_default);
      other->behind_default = true;
    }
  }
}

inline sycl::queue& ordered_queue(stream_state& s) {
  if (int wanted = preparations; wanted != s.device.prepared) [[unlikely]] {
    prepare_device.load()(s);
    s.device.prepared = wanted;
  }
  if (s.device.has_blocking_streams.load(std::memory_order_relaxed) &&
      !(s.flags & stream_flags::non_blocking))
    detail::order_with_default_stream(s);
  return s.queue;
}

// For calls that wait for a stream, which spoil its capture.
inline sycl::queue& uncaptured_queue(stream s) {
  stream_state& state = detail::resolve(s);
  if (state.capture) {
    state.capture->invalidated = true;
    throw status::stream_capture_unsupported;
  }
  return detail::ordered_queue(state);
}

// Calls `action(sycl::queue&)` now or, if the stream is being captured, keeps a copy as a graph
// node. So the action must hold by value all that it uses. It may throw.
template <class Action> void enqueue(stream s, node_type type, Action&& action) {
  stream_state& state = detail::resolve(s);
  if (state.capture) [[unlikely]]
    state.capture->add(state, type, action);
  else
    action(detail::ordered_queue(state));
}

template <class Function> work host_work(Function function) {
  return [=](sycl::queue& queue) {
    queue.submit([&](sycl::handler& handler) { handler.host_task(function); });
  };
}

} // namespace detail

// The stream's queue. Ask for it anew for each submission: that is what keeps the streams in order.
inline sycl::queue& queue(stream s = nullptr) {
  stream_state& state = detail::resolve(s);
  if (state.capture) [[unlikely]]
    return state.capture->queue(state);
  return detail::ordered_queue(state);
}

inline status create_stream(stream* created, unsigned flags = stream_flags::none,
                            int priority = 0) {
  return detail::answer(created, [&] {
    detail::require(flags <= stream_flags::non_blocking);
    detail::device_state& device = detail::current_device();
    std::lock_guard lock(device.mutex);
    return &detail::add_stream(device, flags, std::clamp(priority, detail::greatest_priority, 0));
  });
}

// Returns at once. The stream's work still runs.
inline status destroy_stream(stream s) {
  return detail::unless_exiting([&] {
    for (detail::device_state* device : detail::devices()) {
      std::lock_guard lock(device->mutex);
      for (auto& listed : device->streams) {
        if (listed.get() == s && !s->destroyed) {
          s->destroyed = true;
          device->drop_finished_streams();
          return status::success;
        }
      }
    }
    return status::invalid_resource_handle;
  });
}

// Waits for all streams of the current device.
inline status synchronize() {
  return detail::unless_exiting([] { detail::current_device().wait(); });
}

inline status synchronize(stream s) {
  return detail::unless_exiting([&] { detail::uncaptured_queue(s).wait_and_throw(); });
}

inline status query_stream(stream s) {
  return detail::attempt([&] {
    return backend::idle(detail::uncaptured_queue(s)) ? status::success : status::not_ready;
  });
}

inline status get_stream_flags(stream s, unsigned* flags) {
  return detail::answer(flags, [&] { return detail::resolve(s).flags; });
}

inline status get_stream_priority(stream s, int* priority) {
  return detail::answer(priority, [&] { return detail::resolve(s).priority; });
}

inline status get_stream_device(stream s, int* device) {
  return detail::answer(device, [&] { return detail::resolve(s).device.index; });
}

inline status get_stream_id(stream s, unsigned long long* id) {
  return detail::answer(id, [&] { return detail::resolve(s).id; });
}

inline status get_priority_range(int* least, int* greatest) {
  if (least)
    *least = 0;
  if (greatest)
    *greatest = detail::greatest_priority;
  return status::success;
}

inline status launch_host_function(stream s, host_function function, void* data) {
  return detail::attempt([&] {
    detail::require(function != nullptr);
    detail::enqueue(s, node_type::host, detail::host_work([=] { function(data); }));
  });
}

inline status add_callback(stream s, stream_callback callback, void* data, unsigned flags) {
  return detail::attempt([&] {
    detail::require(callback != nullptr && flags == 0);
    detail::host_work([=] { callback(s, status::success, data); })(detail::uncaptured_queue(s));
  });
}

} // namespace cuport
