// Capturing the work that is put into streams as a graph.
#pragma once

#include <cuport/graph.hpp>
#include CUPORT_BACKEND(graph.hpp)

namespace cuport {

CUPORT_ENUM(capture_mode, global, per_thread, relaxed);
CUPORT_ENUM(capture_status, none, active, invalidated);

namespace detail {

// The support library hands its work over as nodes. What a program or another library submits to
// `cuport::queue(stream)` by itself is recorded by SYCL, and becomes a node too.
class capture final : public recorder, public std::enable_shared_from_this<capture> {
public:
  explicit capture(stream_state& origin) : origin(origin) {}

  void add(stream_state& from, node_type type, work action) override {
    std::lock_guard lock(mutex);
    append(from, type, std::move(action));
  }

  sycl::queue& queue(stream_state& from) override {
    std::lock_guard lock(mutex);
    detail::require(backend::can_record(from.device.device), status::stream_capture_unsupported);
    stand_in& s = stand_ins.try_emplace(&from, from.device.device).first->second;
    close(s);
    s.node = append(from, node_type::kernel, nullptr);
    s.recording.emplace(s.queue);
    return s.queue;
  }

  void join(stream_state& from, const std::vector<graph_node>& nodes) override {
    std::lock_guard lock(mutex);
    if (!from.capture) {
      from.capture = shared_from_this();
      members.push_back(&from);
    }
    detail::require(from.capture.get() == this, status::stream_capture_merge);
    for (graph_node node : nodes)
      if (!detail::contains(from.capture_tail, node))
        from.capture_tail.push_back(node);
  }

  // Sets the streams free and, unless the capture has failed, gives its graph away.
  graph finish() {
    std::lock_guard lock(mutex);
    ended = true;
    std::vector<graph_node> tail = origin.capture_tail;
    for (stream_state* member : members) {
      member->capture = nullptr;
      member->capture_tail.clear();
    }
    for (auto& [from, s] : stand_ins)
      close(s);
    detail::require(!invalidated, status::stream_capture_invalidated);
    detail::require(leads_to(tail), status::stream_capture_unjoined);
    for (graph_node node : unused)
      bypass(node);
    return built.release();
  }

  stream_state& origin;
  std::unique_ptr<graph_state> built = std::make_unique<graph_state>();
  const unsigned long long id = ++count;

private:
  struct stand_in {
    explicit stand_in(const sycl::device& device) : queue(backend::make_queue(device, false)) {}
    sycl::queue queue;
    std::optional<backend::recording> recording;
    graph_node node = nullptr;
  };

  graph_node append(stream_state& from, node_type type, work action) {
    detail::require(!invalidated, status::stream_capture_invalidated);
    graph_node node = built->add(type, std::move(action), from.capture_tail);
    from.capture_tail = {node};
    return node;
  }

  void close(stand_in& s) {
    if (s.recording && s.recording->empty())
      unused.push_back(s.node);
    else if (s.recording)
      s.node->action = s.recording->finish();
    s.recording.reset();
  }

  // Whether all work comes before these nodes. Nodes only depend on ones added earlier.
  bool leads_to(const std::vector<graph_node>& tail) const {
    std::map<graph_node, bool> reached;
    for (graph_node node : tail)
      reached[node] = true;
    for (auto node = built->nodes.rbegin(); node != built->nodes.rend(); ++node) {
      if (reached[node->get()])
        for (graph_node dependency : (*node)->dependencies)
          reached[dependency] = true;
      else if ((*node)->action)
        return false;
    }
    return true;
  }

  void bypass(graph_node skipped) {
    for (auto& node : built->nodes)
      if (detail::contains(node->dependencies, skipped))
        for (graph_node dependency : skipped->dependencies)
          if (!detail::contains(node->dependencies, dependency))
            node->dependencies.push_back(dependency);
    detail::remove_node(skipped);
  }

  static inline std::atomic<unsigned long long> count = 0;
  std::mutex mutex;
  std::vector<stream_state*> members;
  std::map<stream_state*, stand_in> stand_ins;
  std::vector<graph_node> unused;
};

inline thread_local capture_mode this_threads_capture_mode = capture_mode::global;

} // namespace detail

// Every mode is as lenient as `relaxed`.
inline status begin_capture(stream s, capture_mode = capture_mode::global) {
  return detail::attempt([&] {
    stream_state& state = detail::resolve(s);
    detail::require(&state != &state.device.default_stream, status::stream_capture_unsupported);
    detail::require(!state.capture, status::illegal_state);
    std::make_shared<detail::capture>(state)->join(state, {});
  });
}

inline status end_capture(stream s, graph* captured) {
  return detail::answer(captured, [&] {
    *captured = nullptr;
    stream_state& state = detail::resolve(s);
    auto capture = std::static_pointer_cast<detail::capture>(state.capture);
    detail::require(capture != nullptr, status::illegal_state);
    detail::require(&capture->origin == &state, status::stream_capture_unmatched);
    return capture->finish();
  });
}

inline status get_capture_info(stream s, capture_status* progress, unsigned long long* id = nullptr,
                               graph* so_far = nullptr, const graph_node** tail = nullptr,
                               size_t* tail_size = nullptr) {
  return detail::answer(progress, [&] {
    stream_state& state = detail::resolve(s);
    auto* capture = static_cast<detail::capture*>(state.capture.get());
    if (!capture)
      return capture_status::none;
    if (id)
      *id = capture->id;
    if (so_far)
      *so_far = capture->built.get();
    if (tail)
      *tail = state.capture_tail.data();
    if (tail_size)
      *tail_size = state.capture_tail.size();
    return capture->invalidated ? capture_status::invalidated : capture_status::active;
  });
}

inline status get_capture_info(stream s, capture_status* progress, unsigned long long* id,
                               graph* so_far, const graph_node** tail, no_edge_data,
                               size_t* tail_size) {
  return cuport::get_capture_info(s, progress, id, so_far, tail, tail_size);
}

inline status exchange_capture_mode(capture_mode* mode) {
  return detail::answer(mode,
                        [&] { return std::exchange(detail::this_threads_capture_mode, *mode); });
}

} // namespace cuport
