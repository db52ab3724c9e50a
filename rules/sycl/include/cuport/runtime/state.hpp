// The devices and streams of the process. Programs use stream.hpp and device.hpp instead.
#pragma once

#include <cuport/status.hpp>
#include CUPORT_BACKEND(queue.hpp)

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace cuport {

// Types stand apart from functions, so that lookup by argument never finds one of ours beside a
// program's own function of the same name.
namespace types {
struct stream_state;
struct graph_node_state;
} // namespace types
using types::stream_state;
using stream = stream_state*;

namespace stream_flags {
inline constexpr unsigned none = 0, non_blocking = 1;
}

CUPORT_ENUM(node_type, kernel, copy, set, host, child_graph, empty, wait_event, record_event,
            allocate = 10, free);

namespace detail {

struct device_state;
using work = std::function<void(sycl::queue&)>;

// Takes the work of the streams that are being captured into a graph.
struct recorder {
  virtual ~recorder() = default;
  virtual void add(stream_state& from, node_type type, work action) = 0;
  // A queue whose submissions become the stream's next node.
  virtual sycl::queue& queue(stream_state& from) = 0;
  // Makes the stream part of the capture, and its next node depend on `nodes` too.
  virtual void join(stream_state& from, const std::vector<types::graph_node_state*>& nodes) = 0;
  std::atomic<bool> invalidated = false, ended = false;
};

// Set once memory pools are in use, so that plain frees and waits can tell them.
struct pool_observer {
  virtual bool may_free(void* pointer) = 0;
  virtual void device_is_idle(device_state& device) = 0;
};
CUPORT_PROCESS_WIDE inline std::atomic<pool_observer*> pools = nullptr;

// Set by assertion.hpp.
CUPORT_PROCESS_WIDE inline std::atomic<void (*)(device_state&)> after_device_wait = nullptr;

} // namespace detail

struct types::stream_state {
  detail::device_state& device;
  sycl::queue queue;
  unsigned flags = stream_flags::none;
  int priority = 0;
  unsigned long long id = 0;
  std::thread::id thread = {}; // set for a per-thread stream
  bool destroyed = false;      // it stays listed until its work is done

  // For the order between blocking streams and the default stream.
  std::atomic<bool> ahead_of_default = false, behind_default = true;

  std::shared_ptr<detail::recorder> capture = {};
  std::vector<graph_node_state*> capture_tail = {};

  // Holds the sources of small copies from pageable memory.
  std::mutex staging_mutex = {};
  std::vector<char> staging = {};
  size_t staged = 0;
};

namespace detail {

struct device_state {
  device_state(int index, const sycl::device& device)
      : index(index), device(device), default_stream{*this, backend::make_queue(device, false)},
        context(default_stream.queue.get_context()),
        max_block_size(
            std::min<size_t>(1024, device.get_info<sycl::info::device::max_work_group_size>())),
        local_memory(device.get_info<sycl::info::device::local_mem_size>()) {}

  const int index;
  const sycl::device device;
  stream_state default_stream;
  const sycl::context context;
  const size_t max_block_size, local_memory;

  std::atomic<int> prepared = 0; // see `preparations`

  std::mutex mutex; // guards the rest
  std::vector<std::shared_ptr<stream_state>> streams;
  std::atomic<bool> has_blocking_streams = false;
  std::vector<int> peers;
  unsigned flags = 0;
  std::array<size_t, 7> limits = {1024, 8 << 20, 8 << 20, 2, 2048, 64, 0};
  int cache_preference = 0, bank_size = 1;

  // Call with the mutex held.
  void drop_finished_streams() {
    std::erase_if(streams,
                  [](auto& s) { return s->destroyed && !s->capture && backend::idle(s->queue); });
    has_blocking_streams = std::any_of(streams.begin(), streams.end(), [](auto& s) {
      return !(s->flags & stream_flags::non_blocking);
    });
  }

  void wait() {
    std::unique_lock lock(mutex);
    drop_finished_streams();
    auto waited_for = streams;
    lock.unlock();
    for (auto& s : waited_for)
      s->queue.wait_and_throw();
    default_stream.queue.wait_and_throw();
    if (pool_observer* observer = pools)
      observer->device_is_idle(*this);
    if (auto check = after_device_wait.load())
      check(*this);
  }
};

// Set once the process is exiting and all work is done. SYCL may be gone from then on, so the
// calls that static destructors make to release things do nothing.
CUPORT_PROCESS_WIDE inline std::atomic<bool> exiting = false;
CUPORT_PROCESS_WIDE inline std::atomic<int> host_threads = 0;
CUPORT_PROCESS_WIDE inline thread_local device_state* selected_device = nullptr;

// Device variables count `preparations` up, to be set up before each device's next work.
CUPORT_PROCESS_WIDE inline std::atomic<int> preparations = 0;
CUPORT_PROCESS_WIDE inline std::atomic<void (*)(stream_state&)> prepare_device = nullptr;

// The GPUs of one platform if there are any, else the CPU. They are never destroyed.
CUPORT_PROCESS_WIDE inline std::vector<device_state*>& devices() {
  static std::vector<device_state*>& all = *[] {
    auto found = std::make_unique<std::vector<device_state*>>();
    sycl::device best(sycl::default_selector_v);
    auto type = best.get_info<sycl::info::device::device_type>();
    for (const sycl::device& device : best.get_platform().get_devices(type))
      found->push_back(new device_state(found->size(), device));
    std::atexit([] {
      for (device_state* device : devices())
        detail::attempt([&] { device->wait(); });
      exiting = true;
    });
    return found.release();
  }();
  return all;
}

inline device_state& device_at(int index) {
  detail::require(index >= 0 && index < int(devices().size()), status::invalid_device);
  return *devices()[index];
}

inline device_state& current_device() {
  if (!selected_device) [[unlikely]] {
    selected_device = devices().front();
    ++host_threads;
  }
  return *selected_device;
}

// Like `attempt`, for an action that waits for work or releases something.
template <class Action> status unless_exiting(Action&& action) {
  return exiting ? status::success : detail::attempt(action);
}

} // namespace detail
} // namespace cuport
