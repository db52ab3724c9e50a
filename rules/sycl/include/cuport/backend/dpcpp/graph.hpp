// Recording a queue's submissions, to run them again at the cost of one.
#pragma once

#include <cuport/base.hpp>

#include <functional>

namespace cuport::backend {

inline bool can_record(const sycl::device& device) {
  return device.has(sycl::aspect::ext_oneapi_limited_graph) ||
         device.has(sycl::aspect::ext_oneapi_graph);
}

// While it lives, what is submitted to the queue is kept and not run.
class recording {
public:
  explicit recording(sycl::queue& queue) : graph(queue) {
    backend::repeat();
    graph.begin_recording(queue);
  }
  recording(const recording&) = delete;
  ~recording() { graph.end_recording(); }

  bool empty() const { return graph.get_nodes().empty(); }

  std::function<void(sycl::queue&)> finish() {
    graph.end_recording();
    return [executable = graph.finalize()](sycl::queue& queue) mutable {
      sycl::ext::oneapi::experimental::execute_graph(queue, executable);
    };
  }

private:
  sycl::ext::oneapi::experimental::command_graph<> graph;
};

} // namespace cuport::backend
