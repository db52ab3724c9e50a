// The devices of the process, and the queue behind each stream.
#pragma once

#include <cuport/status.hpp>

namespace cuport {
namespace detail {
struct device_state;
// Takes the work of a stream that is being captured into a graph.
struct recorder {
  virtual void add(const struct launch&) = 0;
  virtual sycl::queue& queue() = 0; // whose submissions become the stream's next node
};
} // namespace detail

// Types stand apart from functions, so that lookup by argument finds none of ours.
namespace types {
struct stream_state {
  detail::device_state& device;
  sycl::queue queue;
  detail::recorder* capture = nullptr;
};
} // namespace types
using types::stream_state;
using stream = stream_state*;

namespace detail {

// Each part of the library that keeps state of its own puts one of these in the list.
struct observer {
  virtual void find_stream(stream& /*a handle: 1 for the default, 2 for the thread's own*/) {}
  virtual void before_work(stream_state&) {}
  virtual void wait(device_state&) {}
  virtual void after_wait(device_state&) {}
  virtual void allocated(device_state&, void*, size_t, sycl::usm::alloc) {}
  virtual void before_free(void*& /*made null to keep the memory*/) {}
  virtual void freed(void*) {}
  virtual void reset(device_state&) {}
  std::atomic<observer*> next = nullptr;
};
CUPORT_PROCESS_WIDE inline std::atomic<observer*> observers = nullptr;
void notify(auto event, auto&... arguments) {
  for (observer* each = observers; each; each = each->next)
    (each->*event)(arguments...);
}

struct device_state {
  const int index;
  const sycl::device device;
  const sycl::context context;
  stream_state default_stream{*this, backend::make_queue(context, device)};
  std::atomic<status> fault = status::success; // A kernel's failure lasts until a reset.
  std::mutex mutex = {};
  void check() const { detail::require(fault == status::success, fault); }
  device_state& wait() {
    default_stream.queue.wait_and_throw();
    detail::notify(&observer::wait, *this), detail::notify(&observer::after_wait, *this);
    return *this;
  }
};

// Set when the process exits and all work is done. SYCL may be gone from then on.
CUPORT_PROCESS_WIDE inline std::atomic<bool> exiting = false;
status unless_exiting(auto&& action) { return exiting ? status::success : detail::attempt(action); }

extern "C" [[gnu::weak]] std::vector<device_state*>* cuport_devices(); // A framework may own them,
extern "C" [[gnu::weak]] device_state* cuport_device();                // and say which is current.
CUPORT_UNOPTIMISED_BEGIN
// The GPUs of one platform if there are any, else the CPU. They are never destroyed.
CUPORT_PROCESS_WIDE inline std::vector<device_state*>& devices() {
  static auto& all = cuport_devices ? *cuport_devices() : *[best = backend::best_device()] {
    auto* found = new std::vector<device_state*>;
    auto type = best.get_info<sycl::info::device::device_type>();
    for (const sycl::device& d : best.get_platform().get_devices(type))
      found->push_back(new device_state{int(found->size()), d, sycl::queue(d).get_context()});
    std::atexit([] {
      for (device_state* device : devices())
        detail::attempt([&] { device->wait(); });
      exiting = true;
    });
    return found;
  }();
  return all;
}
CUPORT_UNOPTIMISED_END

CUPORT_PROCESS_WIDE inline thread_local device_state* selected = nullptr;
inline device_state& current_device() {
  return *(cuport_device ? cuport_device() : selected ? selected : selected = devices()[0]);
}

inline stream_state& locate(stream s) {
#if defined(CUPORT_PER_THREAD_STREAM) || defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  s = s ? s : stream(2);
#endif
  if (s == stream(2))
    detail::notify(&observer::find_stream, s);
  return std::uintptr_t(s) > 2 ? *s : current_device().default_stream;
}

inline sycl::queue& ordered_queue(stream_state& s) {
  s.device.check(), detail::notify(&observer::before_work, s);
  return s.queue;
}

inline void wait(stream_state& s) {
  detail::ordered_queue(s).wait_and_throw();
  detail::notify(&observer::after_wait, s.device), s.device.check();
}

} // namespace detail

// The stream's queue. Ask for it anew for each submission: that is what keeps the streams in order.
inline sycl::queue& queue(stream s = nullptr) {
  stream_state& at = detail::locate(s);
  if (at.capture)
    return at.capture->queue();
  detail::notify(&detail::observer::before_work, at), backend::repeat();
  return at.queue;
}

inline status synchronize(stream s) {
  return detail::unless_exiting([&] { detail::wait(detail::locate(s)); });
}

// Waits for all streams of the current device.
inline status synchronize() {
  return detail::unless_exiting([] { detail::current_device().wait().check(); });
}

} // namespace cuport
