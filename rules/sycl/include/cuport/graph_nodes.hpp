// Adding nodes to a graph one by one, and changing them in a graph or in its executable form.
#pragma once

#include <cuport/array_copy.hpp>
#include <cuport/graph_capture.hpp>
#include <cuport/graph_exec.hpp>
#include <cuport/kernel_pointer.hpp>
#include <cuport/memory_pool.hpp>

namespace cuport {
namespace types {

struct kernel_node_parameters {
  void* func;
  dims gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
};

struct memset_parameters {
  void* dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
};

struct host_node_parameters {
  host_function fn;
  void* userData;
};

struct allocation_node_parameters {
  pool_properties poolProps;
  const access_description* accessDescs;
  size_t accessDescCount, bytesize;
  void* dptr;
};

} // namespace types
using types::allocation_node_parameters;
using types::host_node_parameters;
using types::kernel_node_parameters;
using types::memset_parameters;

namespace detail {

// What a node does is what the call of the same kind would put into a captured stream.
struct node_content {
  node_type type;
  work action;
};

template <class Call> node_content content_of(node_type type, Call call) {
  device_state& device = current_device();
  created_stream scratch{{device, device.default_stream.queue}, {}};
  auto taken = std::make_shared<capture>(scratch);
  taken->join(scratch, {});
  status result = call(&scratch);
  std::unique_ptr<graph_state> nodes(taken->finish());
  detail::require(result == status::success, result);
  return {type, nodes->nodes.empty() ? nullptr : nodes->nodes[0]->action};
}

inline node_content content(const kernel_node_parameters* p) {
  detail::require(p != nullptr);
  detail::require(!p->extra, status::not_supported);
  launch_config config{p->gridDim, p->blockDim, p->sharedMemBytes};
  return {node_type::kernel, kernel_address(p->func).entry().keep(config, p->kernelParams)};
}

inline node_content content(void* to, const void* from, size_t bytes, copy_kind) {
  detail::require(to && from);
  return {node_type::copy, detail::copy_work(to, from, bytes)};
}

template <int = 0> node_content content(const copy_3d_parameters* p) {
  return detail::content_of(node_type::copy,
                            [&](stream s) { return cuport::memcpy_3d_async(p, s); });
}

template <int = 0> node_content content(const memset_parameters* p) {
  detail::require(p && p->dst && p->elementSize != 0 && 4 % p->elementSize == 0);
  return {node_type::set, [p = *p](sycl::queue& queue) {
            for (size_t row = 0; row < p.height; ++row) {
              void* start = static_cast<char*>(p.dst) + row * p.pitch;
              if (p.elementSize == 1 || p.value == 0)
                backend::memset(queue, start, p.value, p.width * p.elementSize);
              else if (p.elementSize == 2)
                queue.fill(start, std::uint16_t(p.value), p.width);
              else
                queue.fill(start, p.value, p.width);
            }
          }};
}

inline node_content content(const host_node_parameters* p) {
  detail::require(p && p->fn);
  return {node_type::host, detail::host_work([p = *p] { p.fn(p.userData); })};
}

inline node_content content(graph child) {
  return {node_type::child_graph, detail::replay_work(graph_exec_state(child))};
}

template <class Content>
status add_node(graph_node* added, graph g, const graph_node* after, size_t count,
                Content content) {
  return detail::answer(added, [&] {
    detail::require(g && (after || count == 0));
    node_content made = content();
    return g->add(made.type, std::move(made.action), {after, after + count});
  });
}

template <class Content> status set_node(graph_node node, Content content) {
  return detail::attempt([&] {
    node_content made = content();
    detail::require(node && node->type == made.type);
    node->action = std::move(made.action);
  });
}

template <class Content> status set_node(graph_exec exec, graph_node node, Content content) {
  return detail::attempt([&] {
    node_content made = content();
    detail::require(exec && exec->step_for(node).type == made.type);
    exec->step_for(node).action = std::move(made.action);
    exec->note_change();
  });
}

} // namespace detail

// Defines `add_NAME(&node, graph, dependencies, count, ...)`, `set_NAME(node, ...)` and
// `set_NAME(executable, node, ...)`.
#define CUPORT_LIST(...) __VA_ARGS__
#define CUPORT_NODE(NAME, PARAMETERS, CONTENT)                                                     \
  template <int = 0>                                                                               \
  status add_##NAME(graph_node* added, graph g, const graph_node* after, size_t count,             \
                    CUPORT_LIST PARAMETERS) {                                                      \
    return detail::add_node(added, g, after, count, [&] { return CONTENT; });                      \
  }                                                                                                \
  template <int = 0> status set_##NAME(graph_node node, CUPORT_LIST PARAMETERS) {                  \
    return detail::set_node(node, [&] { return CONTENT; });                                        \
  }                                                                                                \
  template <int = 0> status set_##NAME(graph_exec exec, graph_node node, CUPORT_LIST PARAMETERS) { \
    return detail::set_node(exec, node, [&] { return CONTENT; });                                  \
  }

// clang-format off
CUPORT_NODE(kernel_node, (const kernel_node_parameters* p), detail::content(p))
CUPORT_NODE(memcpy_3d_node, (const copy_3d_parameters* p), detail::content(p))
CUPORT_NODE(memcpy_node, (void* to, const void* from, size_t bytes, copy_kind kind),
            detail::content(to, from, bytes, kind))
CUPORT_NODE(memset_node, (const memset_parameters* p), detail::content(p))
CUPORT_NODE(host_node, (const host_node_parameters* p), detail::content(p))
CUPORT_NODE(child_graph_node, (graph child), detail::content(child))
CUPORT_NODE(record_event_node, (event e),
            (detail::node_content{node_type::record_event, detail::record_work(e)}))
CUPORT_NODE(wait_event_node, (event e),
            (detail::node_content{node_type::wait_event, detail::wait_work(e)}))
// clang-format on

#undef CUPORT_NODE
#undef CUPORT_LIST

inline status add_empty_node(graph_node* added, graph g, const graph_node* after, size_t count) {
  return detail::add_node(added, g, after, count, [] {
    return detail::node_content{node_type::empty, nullptr};
  });
}

inline status add_allocation_node(graph_node* added, graph g, const graph_node* after, size_t count,
                                  allocation_node_parameters* p) {
  return detail::add_node(added, g, after, count, [&] {
    detail::require(p != nullptr);
    memory_pool pool = detail::default_pool(detail::device_at(p->poolProps.location.id));
    return detail::content_of(node_type::allocate, [&](stream s) {
      return cuport::malloc_from_pool(&p->dptr, p->bytesize, pool, s);
    });
  });
}

inline status add_free_node(graph_node* added, graph g, const graph_node* after, size_t count,
                            void* pointer) {
  return detail::add_node(added, g, after, count, [&] {
    return detail::content_of(node_type::free,
                              [&](stream s) { return cuport::free_async(pointer, s); });
  });
}

// Frees the memory of graphs that have been destroyed.
inline status trim_graph_memory(int device) {
  return detail::attempt([&] { detail::device_at(device).wait(); });
}

CUPORT_ENUM(graph_memory, used_bytes, most_used_bytes, reserved_bytes, most_reserved_bytes);

// Graphs allocate from the device's default pool, so that pool's other blocks count too.
inline status get_graph_memory(int device, graph_memory which, void* value) {
  constexpr pool_attribute of_pool[] = {pool_attribute::used_bytes, pool_attribute::most_used_bytes,
                                        pool_attribute::reserved_bytes,
                                        pool_attribute::most_reserved_bytes};
  return detail::attempt([&] {
    detail::require(size_t(which) < std::size(of_pool));
    memory_pool pool = detail::default_pool(detail::device_at(device));
    return cuport::get_pool_attribute(pool, of_pool[which], value);
  });
}

} // namespace cuport
