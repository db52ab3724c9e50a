// Queues. Each is one stream, so even those that need not keep an order do.
#pragma once

#include "event.hpp"

namespace plugin {
// Ends when a queue or a kernel goes, or an event is made for which SYCL's own work could wait.
inline std::atomic<uint64_t> epoch = 1;
} // namespace plugin

struct ur_queue_handle_t_ : plugin::handle {
  static inline std::atomic<uint64_t> made = 0;

  plugin::held<ur_context_handle_t_> context;
  ur_device_handle_t device;
  ur_queue_flags_t flags;
  bool owned; // If not, `native` is given, and may be the default stream.
  std::atomic<plugin::driver::stream> native = nullptr;
  uint64_t id = ++made;

  // Puts the device in use. The stream is made for the first work, since programs make a queue for
  // each GPU, and those that they leave alone may be full or taken.
  plugin::driver::stream stream() {
    using namespace plugin;
    device->use();
    driver::stream known = native;
    if (known || !owned)
      return known;
    int least = 0, greatest = 0;
    driver::priorities(&least, &greatest);
    driver::stream created = make_stream(flags & UR_QUEUE_FLAG_PRIORITY_HIGH  ? greatest
                                         : flags & UR_QUEUE_FLAG_PRIORITY_LOW ? least
                                                                              : 0);
    if (!native.compare_exchange_strong(known, created))
      driver::stream_destroy(created);
    return native;
  }

  bool may_have_work() const { return device->is_started(); }

  // Its work still runs.
  ~ur_queue_handle_t_() {
    if (owned && native)
      device->dispose(plugin::driver::stream_destroy, native.load());
  }
};

namespace plugin {

// The last three arguments of every command: what it follows, and where its own event goes.
struct ordering {
  uint32_t count;
  const ur_event_handle_t* after;
  ur_event_handle_t* event;
};

// Gives the queue's stream, once that follows the events.
inline driver::stream follow(ur_queue_handle_t queue, const ordering& order) {
  driver::stream in = queue->stream();
  for (uint32_t i = 0; i < order.count; ++i)
    if (order.after[i]->queue != queue->id)
      driver::stream_follow(in, order.after[i]->end->native, 0);
  return in;
}

// Has `command(stream)` put its work in the queue.
template <class Command>
void enqueue(ur_queue_handle_t queue, const ordering& order, const Command& command,
             bool blocking = false) {
  driver::stream in = follow(queue, order);
  bool timed = order.event && queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE;
  int64_t submitted = timed ? host_nanoseconds() : 0;
  auto start = timed ? mark(queue->device, in, true) : nullptr;
  command(in);
  if (blocking)
    driver::stream_wait(in);
  if (order.event) {
    ++epoch;
    auto end = mark(queue->device, in, timed);
    *order.event = new ur_event_handle_t_{{}, queue->context, start, end, submitted, queue->id};
  }
}

void urQueueCreate(ur_context_handle_t context, ur_device_handle_t device,
                   const ur_queue_properties_t* properties, ur_queue_handle_t* queue) {
  ur_queue_flags_t flags = properties ? properties->flags : 0;
  bool owned = !(flags & UR_QUEUE_FLAG_USE_DEFAULT_STREAM);
  *queue = new ur_queue_handle_t_{{}, context, device, flags, owned};
}

void urQueueCreateWithNativeHandle(ur_native_handle_t native, ur_context_handle_t context,
                                   ur_device_handle_t device,
                                   const ur_queue_native_properties_t* properties,
                                   ur_queue_handle_t* queue) {
  auto stream = reinterpret_cast<driver::stream>(native);
  bool owned = stream && properties && properties->isNativeHandleOwned;
  device = device ? device : context->any_device();
  device->use(); // The stream may have work already.
  *queue = new ur_queue_handle_t_{{}, context, device, 0, owned, stream};
}

void urQueueRetain(ur_queue_handle_t queue) { retain(queue); }
void urQueueRelease(ur_queue_handle_t queue) { ++epoch, release(queue); }
void urQueueFlush(ur_queue_handle_t) {}

void urQueueFinish(ur_queue_handle_t queue) {
  if (queue->may_have_work())
    driver::stream_wait(queue->stream());
}

void urQueueGetInfo(ur_queue_handle_t queue, ur_queue_info_t what, reply out) {
  switch (what) {
  case UR_QUEUE_INFO_EMPTY:
    return out.flag(!queue->may_have_work() ||
                    driver::stream_query(queue->stream(), driver::not_ready));
  case UR_QUEUE_INFO_CONTEXT:
    return out.as<ur_context_handle_t>(queue->context);
  case UR_QUEUE_INFO_DEVICE:
    return out.as<ur_device_handle_t>(queue->device);
  case UR_QUEUE_INFO_FLAGS:
    return out.as<ur_queue_flags_t>(queue->flags);
  case UR_QUEUE_INFO_REFERENCE_COUNT:
    return out.as<uint32_t>(queue->references);
  default:
    out.unknown();
  }
}

void urQueueGetNativeHandle(ur_queue_handle_t queue, ur_queue_native_desc_t*,
                            ur_native_handle_t* native) {
  *native = to_native(queue->stream());
}

void urEnqueueEventsWait(ur_queue_handle_t queue, ordering order) {
  enqueue(queue, order, [](driver::stream) {});
}

void urEnqueueEventsWaitWithBarrier(ur_queue_handle_t queue, ordering order) {
  urEnqueueEventsWait(queue, order);
}

void urEnqueueEventsWaitWithBarrierExt(ur_queue_handle_t queue,
                                       const ur_exp_enqueue_ext_properties_t*, ordering order) {
  urEnqueueEventsWait(queue, order);
}

void urEnqueueTimestampRecordingExp(ur_queue_handle_t queue, bool blocking, ordering order) {
  driver::stream in = follow(queue, order);
  int64_t submitted = host_nanoseconds();
  auto point = mark(queue->device, in, true);
  if (blocking)
    driver::event_wait(point->native);
  *order.event = new ur_event_handle_t_{{}, queue->context, point, point, submitted, queue->id};
}

void urEnqueueNativeCommandExp(ur_queue_handle_t queue,
                               ur_exp_enqueue_native_command_function_t function, void* data,
                               uint32_t, const ur_mem_handle_t*,
                               const ur_exp_enqueue_native_command_properties_t*, ordering order) {
  enqueue(queue, order, [&](driver::stream) { function(queue, data); });
}

} // namespace plugin
