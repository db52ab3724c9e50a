// An event that is made when it is first recorded.
#pragma once

#include <cuport/event.hpp>
#include <cuport/torch/check.hpp>
#include <cuport/torch/stream.hpp>

namespace cuport::torch {

class device_event {
  struct destroy {
    void operator()(cuport::event e) const { cuport::destroy_event(e); }
  };
  std::unique_ptr<std::remove_pointer_t<cuport::event>, destroy> held;
  unsigned flags;

public:
  device_event(unsigned flags = event_flags::disable_timing) : flags(flags) {}

  cuport::event event() const { return held.get(); }
  operator cuport::event() const { return event(); }
  bool isCreated() const { return held != nullptr; }

  void record(const device_stream& stream = current_stream()) {
    device_guard on_its_device(stream.device());
    if (cuport::event created; !held)
      torch::check(cuport::create_event(&created, flags)), held.reset(created);
    torch::check(cuport::record_event(event(), stream));
  }
  void recordOnce(const device_stream& stream) { held ? void() : record(stream); }

  void block(const device_stream& stream) const {
    if (held)
      torch::check(cuport::wait_event(stream, event()));
  }
  bool query() const { return !held || cuport::query_event(event()) == status::success; }
  void synchronize() const { held ? torch::check(cuport::synchronize_event(event())) : void(); }

  float elapsed_time(const device_event& end) const {
    float milliseconds = 0;
    torch::check(cuport::elapsed_time(&milliseconds, event(), end.event()));
    return milliseconds;
  }
};

} // namespace cuport::torch
