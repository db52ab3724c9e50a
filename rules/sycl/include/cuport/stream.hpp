// Streams: in-order queues, ordered against the default stream as in CUDA.
#pragma once

#include <cuport/runtime/streams.hpp>

namespace cuport {

inline const stream legacy_stream = reinterpret_cast<stream>(1);
inline const stream per_thread_stream = reinterpret_cast<stream>(2);

using host_function = void (*)(void* data);
using stream_callback = void (*)(stream, status, void* data);

namespace detail {

inline constexpr int greatest_priority = -5;

// A device in a context that is new to the library gets the next number.
inline device_state& device_for(const sycl::context& context, const sycl::device& device) {
  std::lock_guard lock(devices()[0]->mutex);
  for (device_state* known : devices())
    if (known->device == device && known->context == context)
      return *known;
  if (devices().size() == most_devices)
    throw sycl::exception(sycl::errc::invalid, "cuport holds at most 64 devices and contexts");
  return *devices().emplace_back(new device_state{int(devices().size()), device, context});
}

} // namespace detail

// A stream whose work goes to a queue of your own, which must be in order. `get_stream_device`
// gives the number of its device and context; after `set_device` of that, allocations and the
// default stream are in the context too. Let no other thread call the library meanwhile.
inline stream make_stream(const sycl::queue& queue, unsigned flags = stream_flags::none) {
  if (!queue.is_in_order())
    throw sycl::exception(sycl::errc::invalid, "a stream needs an in-order queue");
  return &detail::streams().add(detail::device_for(queue.get_context(), queue.get_device()), queue,
                                flags);
}

inline stream make_stream(const sycl::context& context, const sycl::device& device,
                          unsigned flags = stream_flags::none) {
  return cuport::make_stream(backend::make_queue(context, device), flags);
}

inline status create_stream(stream* created, unsigned flags = stream_flags::none,
                            int priority = 0) {
  return detail::answer(created, [&] {
    detail::require(flags <= stream_flags::non_blocking);
    detail::device_state& d = detail::current_device();
    d.check();
    sycl::queue queue = priority < 0
                            ? backend::make_queue(d.context, d.device, backend::high_priority())
                            : backend::make_queue(d.context, d.device);
    return &detail::streams().add(d, queue, flags,
                                  std::clamp(priority, detail::greatest_priority, 0));
  });
}

// Returns at once. The stream's work still runs.
inline status destroy_stream(stream s) {
  return detail::unless_exiting([&] {
    for (detail::device_state* device : detail::devices()) {
      detail::stream_list& list = detail::streams().lists[device->index];
      for (std::lock_guard lock(list.mutex); auto& listed : list.all) {
        if (listed.get() == s && !std::exchange(listed->destroyed, true)) {
          list.drop_finished();
          return status::success;
        }
      }
    }
    return status::invalid_resource_handle;
  });
}

inline status query_stream(stream s) {
  return detail::attempt([&] {
    sycl::queue& queue = detail::ordered_queue(detail::locate(s));
    detail::require(backend::idle(queue, detail::streams().are_shared()), status::not_ready);
    detail::wait(detail::locate(s));
  });
}

inline status get_stream_flags(stream s, unsigned* flags) {
  return detail::answer(flags, [&] { return detail::details_of(detail::locate(s)).flags; });
}

inline status get_stream_priority(stream s, int* priority) {
  return detail::answer(priority, [&] { return detail::details_of(detail::locate(s)).priority; });
}

inline status get_stream_device(stream s, int* device) {
  return detail::answer(device, [&] { return detail::locate(s).device.index; });
}

inline status get_stream_id(stream s, unsigned long long* id) {
  return detail::answer(id, [&] { return detail::details_of(detail::locate(s)).id; });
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
    auto call = detail::host_work([=] { callback(s, status::success, data); });
    call(detail::ordered_queue(detail::locate(s)));
  });
}

} // namespace cuport
