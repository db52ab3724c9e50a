// PyTorch's streams, as streams of this library.
#pragma once

#include <cuport/queue.hpp>
#include <cuport/torch/guard.h>

namespace cuport::torch {

// Its queue is PyTorch's own, or one over PyTorch's native stream. Defined in runtime.cpp.
[[gnu::visibility("hidden")]] cuport::stream stream_of(c10::Stream stream);
[[gnu::visibility("hidden")]] c10::Stream first_stream(c10::Device device);

class device_stream {
  c10::Stream held;

public:
  explicit device_stream(c10::Stream stream) : held(stream) {}

  cuport::stream stream() const { return torch::stream_of(held); }
  c10::Stream unwrap() const { return held; }
  operator cuport::stream() const { return stream(); }
  operator c10::Stream() const { return held; }
  bool operator==(const device_stream&) const = default;

  c10::Device device() const { return held.device(); }
  c10::DeviceType device_type() const { return held.device_type(); }
  c10::DeviceIndex device_index() const { return std::max<int>(held.device_index(), 0); }
  c10::StreamId id() const { return held.id(); }
  bool query() const { return held.query(); }
  void synchronize() const { held.synchronize(); }
};

inline device_stream current_stream(c10::DeviceIndex device = -1) {
  return device_stream(devices().getStream(torch::device_or_current(device)));
}

inline device_stream default_stream(c10::DeviceIndex device = -1) {
  return device_stream(torch::first_stream(torch::device_or_current(device)));
}

// As a number, a high priority is a negative one.
template <class Priority = bool>
device_stream stream_from_pool(Priority priority = false, c10::DeviceIndex device = -1) {
  if (device_type() == c10::DeviceType::CPU)
    return current_stream();
  bool is_high = std::is_same_v<Priority, bool> ? bool(priority) : int(priority) < 0;
  return device_stream(devices().getStreamFromGlobalPool(device_or_current(device), is_high));
}

inline void set_current_stream(c10::Stream stream) { devices().exchangeStream(stream); }

} // namespace cuport::torch
