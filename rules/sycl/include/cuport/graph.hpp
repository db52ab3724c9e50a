// Graphs: nodes of work and the dependencies between them.
#pragma once

#include <cuport/stream.hpp>

#include <map>

namespace cuport {

namespace types {

struct graph_state;

struct graph_node_state {
  graph_state* graph;
  node_type type;
  detail::work action;
  std::vector<graph_node_state*> dependencies;
  const graph_node_state* original = nullptr; // set in a clone
};

struct graph_state {
  std::vector<std::unique_ptr<graph_node_state>> nodes;

  graph_node_state* add(node_type type, detail::work action,
                        std::vector<graph_node_state*> dependencies) {
    for (graph_node_state* dependency : dependencies)
      detail::require(dependency && dependency->graph == this);
    nodes.emplace_back(
        new graph_node_state{this, type, std::move(action), std::move(dependencies)});
    return nodes.back().get();
  }
};

} // namespace types
using types::graph_node_state;
using types::graph_state;
using graph = graph_state*;
using graph_node = graph_node_state*;

namespace detail {

inline bool contains(const std::vector<graph_node>& nodes, graph_node node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

// Gives the count alone if there is nowhere to put the nodes, else as many as fit.
inline void report(const std::vector<graph_node>& found, graph_node* nodes, size_t* count) {
  detail::require(count != nullptr);
  for (size_t i = 0; nodes && i < *count; ++i)
    nodes[i] = i < found.size() ? found[i] : nullptr;
  *count = nodes ? std::min(*count, found.size()) : found.size();
}

template <class Test> status report_nodes(graph g, graph_node* nodes, size_t* count, Test test) {
  return detail::attempt([&] {
    detail::require(g != nullptr);
    std::vector<graph_node> found;
    for (auto& node : g->nodes)
      if (test(*node))
        found.push_back(node.get());
    detail::report(found, nodes, count);
  });
}

// Each node after those that it depends on, and otherwise in the order they were added.
inline std::vector<graph_node> in_order(graph g) {
  detail::require(g != nullptr);
  std::vector<graph_node> order, path;
  std::map<graph_node, bool> placed; // false while the node is on the path
  for (auto& start : g->nodes) {
    if (placed.emplace(start.get(), false).second)
      path.push_back(start.get());
    while (!path.empty()) {
      auto& needed = path.back()->dependencies;
      auto next = std::find_if(needed.begin(), needed.end(), [&](graph_node node) {
        return !placed.contains(node) || !placed[node];
      });
      if (next == needed.end()) {
        placed[path.back()] = true;
        order.push_back(path.back());
        path.pop_back();
      } else {
        detail::require(placed.emplace(*next, false).second); // else there is a cycle
        path.push_back(*next);
      }
    }
  }
  return order;
}

inline void remove_node(graph_node node) {
  auto& nodes = node->graph->nodes;
  for (auto& other : nodes)
    std::erase(other->dependencies, node);
  std::erase_if(nodes, [&](auto& listed) { return listed.get() == node; });
}

} // namespace detail

inline status create_graph(graph* created, unsigned flags) {
  return detail::answer(created, [&] {
    detail::require(flags == 0);
    return new graph_state;
  });
}

inline status destroy_graph(graph g) {
  return detail::unless_exiting([&] {
    detail::require(g != nullptr);
    delete g;
  });
}

inline status clone_graph(graph* clone, graph g) {
  return detail::answer(clone, [&] {
    detail::require(g != nullptr);
    auto copy = std::make_unique<graph_state>();
    std::map<graph_node, graph_node> copies;
    for (auto& node : g->nodes) {
      copies[node.get()] = copy->add(node->type, node->action, {});
      copies[node.get()]->original = node.get();
    }
    for (auto [node, copied] : copies)
      for (graph_node dependency : node->dependencies)
        copied->dependencies.push_back(copies[dependency]);
    return copy.release();
  });
}

inline status find_in_clone(graph_node* found, graph_node original, graph clone) {
  return detail::answer(found, [&] {
    detail::require(original && clone);
    for (auto& node : clone->nodes)
      if (node->original == original)
        return node.get();
    throw status::invalid_value;
  });
}

inline status destroy_node(graph_node node) {
  return detail::attempt([&] {
    detail::require(node != nullptr);
    detail::remove_node(node);
  });
}

inline status get_node_type(graph_node node, node_type* type) {
  return detail::answer(type, [&] {
    detail::require(node != nullptr);
    return node->type == node_type::library ? node_type::kernel : node->type;
  });
}

inline status get_nodes(graph g, graph_node* nodes, size_t* count) {
  return detail::report_nodes(g, nodes, count, [](auto&) { return true; });
}

inline status get_root_nodes(graph g, graph_node* nodes, size_t* count) {
  return detail::report_nodes(g, nodes, count,
                              [](auto& node) { return node.dependencies.empty(); });
}

inline status get_dependents(graph_node node, graph_node* nodes, size_t* count) {
  return detail::report_nodes(node ? node->graph : nullptr, nodes, count, [&](auto& other) {
    return detail::contains(other.dependencies, node);
  });
}

inline status get_dependencies(graph_node node, graph_node* nodes, size_t* count) {
  return detail::attempt([&] {
    detail::require(node != nullptr);
    detail::report(node->dependencies, nodes, count);
  });
}

inline status get_edges(graph g, graph_node* from, graph_node* to, size_t* count) {
  return detail::attempt([&] {
    detail::require(g && count);
    std::vector<graph_node> starts, ends;
    for (auto& node : g->nodes) {
      starts.insert(starts.end(), node->dependencies.begin(), node->dependencies.end());
      ends.resize(starts.size(), node.get());
    }
    size_t room = *count;
    detail::report(starts, from, &room);
    detail::report(ends, to, count);
  });
}

inline status add_dependencies(graph g, const graph_node* from, const graph_node* to,
                               size_t count) {
  return detail::attempt([&] {
    for (size_t i = 0; i < count; ++i) {
      detail::require(from[i] && to[i] && from[i]->graph == g && to[i]->graph == g &&
                      from[i] != to[i] && !detail::contains(to[i]->dependencies, from[i]));
      to[i]->dependencies.push_back(from[i]);
    }
  });
}

inline status remove_dependencies(graph g, const graph_node* from, const graph_node* to,
                                  size_t count) {
  return detail::attempt([&] {
    for (size_t i = 0; i < count; ++i)
      detail::require(to[i] && to[i]->graph == g && std::erase(to[i]->dependencies, from[i]) != 0);
  });
}

// Since CUDA 13 these calls also take data for each edge. Only null, for plain edges, is offered.
using no_edge_data = std::nullptr_t;

inline status get_dependents(graph_node node, graph_node* nodes, no_edge_data, size_t* count) {
  return cuport::get_dependents(node, nodes, count);
}

inline status get_dependencies(graph_node node, graph_node* nodes, no_edge_data, size_t* count) {
  return cuport::get_dependencies(node, nodes, count);
}

inline status get_edges(graph g, graph_node* from, graph_node* to, no_edge_data, size_t* count) {
  return cuport::get_edges(g, from, to, count);
}

inline status add_dependencies(graph g, const graph_node* from, const graph_node* to, no_edge_data,
                               size_t count) {
  return cuport::add_dependencies(g, from, to, count);
}

inline status remove_dependencies(graph g, const graph_node* from, const graph_node* to,
                                  no_edge_data, size_t count) {
  return cuport::remove_dependencies(g, from, to, count);
}

} // namespace cuport
