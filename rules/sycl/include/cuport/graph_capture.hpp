// Capturing the work that is put into streams as a graph.
#pragma once

#include <cuport/graph.hpp>
#include <cuport/runtime/kept_launch.hpp>
#include CUPORT_BACKEND(graph.hpp)

#include <list>

namespace cuport {

CUPORT_ENUM(capture_mode, global, per_thread, relaxed);
CUPORT_ENUM(capture_status, none, active, invalidated);
CUPORT_ENUM(tail_update, add, set);

namespace detail {

// The support library hands its work over as nodes. What a program or another library submits to
// `cuport::queue(stream)` by itself is recorded by SYCL, and becomes a node too.
class capture final : public graph_builder, public std::enable_shared_from_this<capture> {
public:
  explicit capture(stream_state& origin) : origin(origin) {}

  void join(stream_state& s, const graph_nodes& nodes) override {
    std::lock_guard lock(mutex);
    if (!s.capture) {
      s.capture = &members.emplace_back(*this, s);
      members.back().builder = shared_from_this();
    }
    captured_stream& joined = *capture_of(s);
    detail::require(joined.builder.get() == this, status::stream_capture_merge);
    for (graph_node node : nodes)
      if (!detail::contains(joined.tail, node))
        joined.tail.push_back(node);
  }

  // Sets the streams free and, unless the capture has failed, gives its graph away.
  graph finish() {
    std::lock_guard lock(mutex);
    ended = true;
    graph_nodes tail = capture_of(origin)->tail;
    for (member& each : members) {
      each.stream.capture = nullptr;
      each.close();
    }
    members.clear();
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
  struct member final : captured_stream {
    member(capture& owner, stream_state& stream) : owner(owner), stream(stream) {}

    void add(const launch& kernel) override { add(node_type::kernel, kept_launch::of(kernel)); }

    void add(node_type type, work action) override {
      std::lock_guard lock(owner.mutex);
      append(type, std::move(action));
    }

    sycl::queue& queue() override {
      std::lock_guard lock(owner.mutex);
      const device_state& device = stream.device;
      detail::require(backend::can_record(device.device), status::stream_capture_unsupported);
      if (!stand_in)
        stand_in = backend::make_queue(device.context, device.device);
      close();
      recorded_node = append(node_type::kernel, nullptr);
      recording.emplace(*stand_in);
      return *stand_in;
    }

    graph_node append(node_type type, work action) {
      detail::require(!owner.invalidated, status::stream_capture_invalidated);
      tail = {owner.built->add(type, std::move(action), tail)};
      return tail[0];
    }

    void close() {
      if (recording && recording->empty())
        owner.unused.push_back(recorded_node);
      else if (recording)
        recorded_node->action = recording->finish();
      recording.reset();
    }

    capture& owner;
    stream_state& stream;
    std::optional<sycl::queue> stand_in;
    std::optional<backend::recording> recording;
    graph_node recorded_node = nullptr;
  };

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
  std::list<member> members;
  std::vector<graph_node> unused;
};

inline thread_local capture_mode this_threads_capture_mode = capture_mode::global;

} // namespace detail

// Every mode is as lenient as `relaxed`.
inline status begin_capture(stream s, capture_mode = capture_mode::global) {
  return detail::attempt([&] {
    stream_state& state = detail::locate(s);
    detail::require(&state != &state.device.default_stream, status::stream_capture_unsupported);
    detail::require(!state.capture, status::illegal_state);
    std::make_shared<detail::capture>(state)->join(state, {});
  });
}

inline status end_capture(stream s, graph* captured) {
  return detail::answer(captured, [&] {
    *captured = nullptr;
    stream_state& state = detail::locate(s);
    detail::require(state.capture != nullptr, status::illegal_state);
    auto capture = std::static_pointer_cast<detail::capture>(detail::capture_of(state)->builder);
    detail::require(&capture->origin == &state, status::stream_capture_unmatched);
    return capture->finish();
  });
}

inline status get_capture_info(stream s, capture_status* progress, unsigned long long* id = nullptr,
                               graph* so_far = nullptr, const graph_node** tail = nullptr,
                               size_t* tail_size = nullptr) {
  return detail::answer(progress, [&] {
    detail::captured_stream* captured = detail::capture_of(detail::locate(s));
    if (!captured)
      return capture_status::none;
    auto* capture = static_cast<detail::capture*>(captured->builder.get());
    if (id)
      *id = capture->id;
    if (so_far)
      *so_far = capture->built.get();
    if (tail)
      *tail = captured->tail.data();
    if (tail_size)
      *tail_size = captured->tail.size();
    return capture->invalidated ? capture_status::invalidated : capture_status::active;
  });
}

inline status get_capture_info(stream s, capture_status* progress, unsigned long long* id,
                               graph* so_far, const graph_node** tail, no_edge_data,
                               size_t* tail_size) {
  return cuport::get_capture_info(s, progress, id, so_far, tail, tail_size);
}

// Says which nodes the stream's next work comes after, such as ones that the program has added itself.
inline status update_capture_tail(stream s, const graph_node* nodes, size_t count,
                                  unsigned how = tail_update::add) {
  return detail::attempt([&] {
    stream_state& state = detail::locate(s);
    detail::captured_stream* captured = detail::capture_of(state);
    detail::require(captured != nullptr, status::illegal_state);
    auto* capture = static_cast<detail::capture*>(captured->builder.get());
    detail::require(how <= tail_update::set && (nodes || !count));
    const detail::graph_nodes given(nodes, nodes + count); // they may be those of the tail
    for (graph_node node : given)
      detail::require(node && node->graph == capture->built.get());
    if (how == tail_update::set)
      captured->tail.clear();
    capture->join(state, given);
  });
}

inline status update_capture_tail(stream s, const graph_node* nodes, no_edge_data, size_t count,
                                  unsigned how = tail_update::add) {
  return cuport::update_capture_tail(s, nodes, count, how);
}

inline status exchange_capture_mode(capture_mode* mode) {
  return detail::answer(mode,
                        [&] { return std::exchange(detail::this_threads_capture_mode, *mode); });
}

} // namespace cuport
