// The streams that a program creates, and their order against the default stream.
#pragma once

#include <cuport/queue.hpp>
#include CUPORT_BACKEND(order.hpp)

#include <functional>
#include <thread>

namespace cuport {

namespace types {
struct graph_node_state;
}

// `stream_flags::none` as a literal, which also converts to the default stream.
#define CUPORT_STREAM_DEFAULT 0

namespace stream_flags {
inline constexpr unsigned none = 0, non_blocking = 1;
}

// A `library` node is a call that may wait for its queue, so no device's own graph can hold it.
CUPORT_ENUM(node_type, kernel, copy, set, host, child_graph, empty, wait_event, record_event,
            allocate = 10, free, library = 100);

namespace detail {

inline constexpr size_t most_devices = 64;
template <class T> using per_device = std::array<T, most_devices>;

inline device_state& device_at(int index) {
  detail::require(index >= 0 && index < int(devices().size()), status::invalid_device);
  return *devices()[index];
}

// Observers hear of each event in the order in which they were added.
template <class Observer> Observer& observe(Observer* added) {
  std::atomic<observer*>* link = &observers;
  for (observer* found = nullptr; !link->compare_exchange_strong(found, added); found = nullptr)
    link = &found->next;
  return *added;
}

using work = std::function<void(sycl::queue&)>;
using graph_nodes = std::vector<types::graph_node_state*>;

// A graph that is being captured.
struct graph_builder {
  // Makes the stream part of the capture, and its next node depend on `nodes` too.
  virtual void join(stream_state& stream, const graph_nodes& nodes) = 0;
  std::atomic<bool> invalidated = false, ended = false;
};

// One stream's part in it.
struct captured_stream : recorder {
  using recorder::add;
  virtual void add(node_type type, work action) = 0;
  std::shared_ptr<graph_builder> builder;
  graph_nodes tail;
};

inline captured_stream* capture_of(const stream_state& s) {
  return static_cast<captured_stream*>(s.capture);
}

struct stream_details {
  unsigned flags = stream_flags::none;
  int priority = 0;
  unsigned long long id = 0;
  std::thread::id thread = {}; // set for a per-thread stream
  bool destroyed = false;      // It stays listed until its work is done.

  // Whether it has work that the default stream has yet to follow, and the other way round.
  std::atomic<bool> ahead_of_default = false, behind_default = true;

  // Holds the sources of small copies from pageable memory.
  std::mutex staging_mutex = {};
  std::vector<char> staging = {};
  size_t staged = 0;

  bool is_blocking() const { return !(flags & stream_flags::non_blocking); }
};

struct created_stream : stream_state, stream_details {};

struct stream_list {
  stream_details of_default;
  std::atomic<bool> has_blocking = false;
  std::mutex mutex; // guards `all`, and is held around the functions below
  std::vector<std::shared_ptr<created_stream>> all;

  void drop_finished() {
    std::erase_if(all,
                  [](auto& s) { return s->destroyed && !s->capture && backend::idle(s->queue); });
    has_blocking = std::ranges::any_of(all, &created_stream::is_blocking);
  }
};

struct stream_table final : observer {
  per_device<stream_list> lists;
  std::atomic<unsigned long long> count = 0;
  std::atomic<std::thread::id> only_thread = std::this_thread::get_id(); // none if there are more

  bool are_shared() const { return only_thread.load() == std::thread::id(); }

  created_stream& add(device_state& device, sycl::queue queue, unsigned flags, int priority = 0,
                      std::thread::id thread = {}) {
    stream_list& list = lists[device.index];
    std::lock_guard lock(list.mutex);
    list.all.emplace_back(new created_stream{{device, queue}, {flags, priority, ++count, thread}});
    list.drop_finished();
    return *list.all.back();
  }

  std::vector<std::shared_ptr<created_stream>> of(const device_state& device) {
    stream_list& list = lists[device.index];
    std::lock_guard lock(list.mutex);
    list.drop_finished();
    return list.all;
  }

  void find_stream(stream& found) override {
    device_state& device = current_device();
    for (std::lock_guard lock(lists[device.index].mutex); auto& s : lists[device.index].all)
      if (s->thread == std::this_thread::get_id())
        return void(found = s.get());
    found = &add(device, backend::make_queue(device.context, device.device), stream_flags::none, 0,
                 std::this_thread::get_id());
  }

  void wait(device_state& device) override {
    for (auto& s : of(device))
      s->queue.wait_and_throw();
  }

  void before_work(stream_state& s) override {
    if (s.capture) { // This work cannot be captured.
      capture_of(s)->builder->invalidated = true;
      throw status::stream_capture_unsupported;
    }
    if (only_thread.load() != std::this_thread::get_id())
      only_thread = std::thread::id();
    if (lists[s.device.index].has_blocking)
      order(s);
  }

private:
  // The default stream's next work follows that of all blocking streams, and theirs follows it.
  // The flags skip streams with no new work. They can be trusted only with one host thread, since
  // another may have been handed a queue and not have submitted yet.
  void order(stream_state& s) {
    auto follow = [&](stream_state& earlier, std::atomic<bool>& needed) {
      bool is_shared = are_shared(), may_have_work = needed.exchange(false) || is_shared;
      bool can_ask = !is_shared || backend::tells_idle_if_shared(earlier.queue);
      if (may_have_work && !(can_ask && backend::idle(earlier.queue)))
        backend::wait_for(s.queue, backend::mark(earlier.queue));
    };
    if (&s == &s.device.default_stream) {
      stream_list& list = lists[s.device.index];
      for (std::lock_guard lock(list.mutex); auto& other : list.all) {
        if (other->is_blocking()) {
          follow(*other, other->ahead_of_default);
          other->behind_default = true;
        }
      }
    } else if (auto& own = static_cast<created_stream&>(s); own.is_blocking()) {
      follow(s.device.default_stream, own.behind_default);
      own.ahead_of_default = true;
    }
  }
};

CUPORT_PROCESS_WIDE inline stream_table& streams() {
  static stream_table& table = detail::observe(new stream_table);
  return table;
}

// From the start, since a thread's own stream is there without being created.
inline const stream_table& streams_observed = streams();

inline stream_details& details_of(stream_state& s) {
  bool is_default = &s == &s.device.default_stream;
  return is_default ? streams().lists[s.device.index].of_default : static_cast<created_stream&>(s);
}

// Calls `action(sycl::queue&)` now or, if the stream is being captured, keeps a copy as a graph
// node. So the action must hold by value all that it uses. It may throw.
template <class Action> void enqueue(stream s, node_type type, Action&& action) {
  whole_call call;
  stream_state& state = detail::locate(s);
  if (state.capture) [[unlikely]]
    detail::capture_of(state)->add(type, action);
  else
    action(detail::ordered_queue(state));
}

// Until this is set, all that is submitted to a queue reaches the device's own stream at once.
CUPORT_PROCESS_WIDE inline std::atomic<bool> has_host_work = false;

template <class Function> work host_work(Function function) {
  has_host_work = true;
  return [=](sycl::queue& queue) {
    backend::run_on_host(queue, function);
    backend::repeat();
  };
}

} // namespace detail
} // namespace cuport
