// Executable graphs: instantiating, updating and launching.
#pragma once

#include <cuport/graph.hpp>
#include CUPORT_BACKEND(graph.hpp)

namespace cuport {

CUPORT_ENUM(update_result, success, error, topology_changed, node_type_changed, function_changed,
            parameters_changed, not_supported, unsupported_function_change, attributes_changed);

namespace instantiate_flags {
inline constexpr unsigned long long auto_free_on_launch = 1, upload = 2, use_node_priority = 8;
}

namespace types {

struct update_info {
  update_result result;
  graph_node errorNode, errorFromNode;
};

// The nodes run one after another, in an order that their dependencies allow.
struct graph_exec_state {
  struct step {
    graph_node node; // only names the step: the graph may be gone
    node_type type;
    detail::work action;
    std::vector<size_t> after;
    bool enabled = true;
  };

  explicit graph_exec_state(graph g) {
    std::map<graph_node, size_t> places;
    for (graph_node node : detail::in_order(g)) {
      places[node] = steps.size();
      steps.push_back({node, node->type, node->action, {}});
      for (graph_node dependency : node->dependencies)
        steps.back().after.push_back(places[dependency]);
    }
  }

  void replay(sycl::queue& queue) const {
    for (const step& s : steps)
      if (s.enabled && s.action)
        s.action(queue);
  }

  // Turns the steps into one of the device's own graphs, if they are all device work that it takes.
  void record(const sycl::context& context, const sycl::device& device) {
    auto device_work = [](const step& s) {
      return s.type <= node_type::set || s.type == node_type::empty;
    };
    if (steps.size() < 2 || !backend::can_record(device) ||
        !std::all_of(steps.begin(), steps.end(), device_work))
      return;
    try {
      sycl::queue scratch = backend::make_queue(context, device);
      backend::recording recording(scratch);
      replay(scratch);
      recorded = recording.finish();
      recorded_for = {context, device};
    } catch (const sycl::exception&) {
      // Replaying the steps does the same work, and reports any real error.
    }
  }

  void launch(sycl::queue& queue) {
    if (last_queue && *last_queue != queue) // launches of one graph never overlap
      backend::wait_for(queue, backend::mark(*last_queue));
    last_queue = queue;
    // A graph that changes before every launch is not worth recording.
    if (changed && ++launches_since_change > 2) {
      changed = false;
      record(queue.get_context(), queue.get_device());
    }
    if (recorded && recorded_for == std::pair(queue.get_context(), queue.get_device()))
      recorded(queue);
    else
      replay(queue);
  }

  void note_change() {
    recorded = nullptr;
    changed = true;
    launches_since_change = 0;
  }

  step& step_for(graph_node node) {
    auto found = std::find_if(steps.begin(), steps.end(), [&](step& s) { return s.node == node; });
    detail::require(found != steps.end());
    return *found;
  }

  std::vector<step> steps;
  detail::work recorded;
  std::optional<std::pair<sycl::context, sycl::device>> recorded_for;
  std::optional<sycl::queue> last_queue;
  bool changed = false;
  int launches_since_change = 0;
};

} // namespace types
using types::graph_exec_state;
using types::update_info;
using graph_exec = graph_exec_state*;

namespace detail {

inline work replay_work(graph_exec_state copy) {
  return [copy = std::move(copy)](sycl::queue& queue) { copy.replay(queue); };
}

inline update_info compare(const graph_exec_state& old, const graph_exec_state& updated) {
  if (old.steps.size() != updated.steps.size())
    return {update_result::topology_changed, nullptr, nullptr};
  for (size_t i = 0; i < old.steps.size(); ++i) {
    if (old.steps[i].after != updated.steps[i].after)
      return {update_result::topology_changed, updated.steps[i].node, nullptr};
    if (old.steps[i].type != updated.steps[i].type)
      return {update_result::node_type_changed, updated.steps[i].node, nullptr};
  }
  return {};
}

} // namespace detail

inline status instantiate(graph_exec* created, graph g, unsigned long long = 0) {
  return detail::answer(created, [&] {
    auto exec = std::make_unique<graph_exec_state>(g);
    exec->record(detail::current_device().context, detail::current_device().device);
    return exec.release();
  });
}

inline status instantiate(graph_exec* created, graph g, graph_node* failed, char* log,
                          size_t size) {
  if (failed)
    *failed = nullptr;
  if (log && size)
    *log = '\0';
  return cuport::instantiate(created, g);
}

inline status destroy_graph_exec(graph_exec exec) {
  return detail::unless_exiting([&] {
    detail::require(exec != nullptr);
    delete exec;
  });
}

inline status launch_graph(graph_exec exec, stream s) {
  return detail::attempt([&] {
    detail::require(exec != nullptr);
    stream_state& state = detail::locate(s);
    if (state.capture)
      detail::capture_of(state)->add(node_type::child_graph, detail::replay_work(*exec));
    else
      exec->launch(detail::ordered_queue(state));
  });
}

// Instantiating has done all that an upload would.
inline status upload_graph(graph_exec exec, stream) {
  return detail::attempt([&] { detail::require(exec != nullptr); });
}

inline status update_graph_exec(graph_exec exec, graph g, update_info* info) {
  return detail::attempt([&] {
    detail::require(exec && info);
    graph_exec_state updated(g);
    *info = detail::compare(*exec, updated);
    detail::require(info->result == update_result::success, status::graph_exec_update_failure);
    for (size_t i = 0; i < updated.steps.size(); ++i)
      exec->steps[i].action = std::move(updated.steps[i].action);
    exec->note_change();
  });
}

inline status update_graph_exec(graph_exec exec, graph g, graph_node* failed,
                                update_result* result) {
  update_info info = {update_result::error, nullptr, nullptr};
  status outcome = cuport::update_graph_exec(exec, g, &info);
  if (failed)
    *failed = info.errorNode;
  if (result)
    *result = info.result;
  return outcome;
}

inline status set_node_enabled(graph_exec exec, graph_node node, unsigned enabled) {
  return detail::attempt([&] {
    detail::require(exec != nullptr);
    exec->step_for(node).enabled = enabled;
    exec->note_change();
  });
}

inline status get_node_enabled(graph_exec exec, graph_node node, unsigned* enabled) {
  return detail::answer(enabled, [&] {
    detail::require(exec != nullptr);
    return exec->step_for(node).enabled;
  });
}

} // namespace cuport
