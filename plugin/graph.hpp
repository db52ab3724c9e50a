// Graphs. Their commands are captured in the order given, which is one that their edges allow.
#pragma once

#include "launch.hpp"

#include <functional>

struct ur_exp_command_buffer_handle_t_ : plugin::handle {
  ur_device_handle_t device;
  ur_exp_command_buffer_desc_t wishes;
  // They are kept until the end, so that no capture is open while SYCL loads modules or allocates.
  std::vector<std::function<void(plugin::driver::stream)>> commands = {};
  plugin::driver::graph graph = nullptr;
  plugin::driver::executable executable = nullptr;

  ~ur_exp_command_buffer_handle_t_() {
    if (executable)
      device->dispose(plugin::driver::executable_destroy, executable);
    if (graph)
      device->dispose(plugin::driver::graph_destroy, graph);
  }
};

namespace plugin {

using graph_handle = ur_exp_command_buffer_handle_t;

// The last arguments of every command in a graph. Only its own number is of use here.
struct edges {
  uint32_t count;
  const ur_exp_command_buffer_sync_point_t* after;
  uint32_t event_count;
  const ur_event_handle_t* events;
  ur_exp_command_buffer_sync_point_t* number;
  ur_event_handle_t* event;
  ur_exp_command_buffer_command_handle_t* command;
};

template <class Command> void append(graph_handle graph, const edges& links, Command command) {
  if (links.event_count || links.event || links.command)
    fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "unsupported: events and updates within graphs");
  if (links.number)
    *links.number = graph->commands.size();
  graph->commands.push_back(std::move(command));
}

void urCommandBufferCreateExp(ur_context_handle_t, ur_device_handle_t device,
                              const ur_exp_command_buffer_desc_t* wishes, graph_handle* graph) {
  if (wishes->isUpdatable)
    fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "unsupported: updating graphs");
  *graph = new ur_exp_command_buffer_handle_t_{{}, device, *wishes};
}
void urCommandBufferRetainExp(graph_handle graph) { retain(graph); }
void urCommandBufferReleaseExp(graph_handle graph) { release(graph); }

void urCommandBufferAppendKernelLaunchExp(graph_handle graph, ur_kernel_handle_t kernel,
                                          uint32_t dimensions, const size_t* offset,
                                          const size_t* global, const size_t* local, uint32_t,
                                          ur_kernel_handle_t*, edges links) {
  launch shaped(kernel, graph->device, {dimensions, offset, global, local});
  append(graph, links,
         [shaped, arguments = kernel->arguments, kept = held(kernel)](driver::stream in) mutable {
           std::vector<void*> pointers;
           for (argument& one : arguments)
             pointers.push_back(one.value.data());
           shaped.run(in, pointers);
         });
}

void urCommandBufferAppendUSMMemcpyExp(graph_handle graph, void* to, const void* from, size_t size,
                                       edges links) {
  append(graph, links, [=](driver::stream in) { copy(to, from, size, in); });
}

void urCommandBufferAppendUSMFillExp(graph_handle graph, void* to, const void* pattern,
                                     size_t pattern_size, size_t size, edges links) {
  std::string bytes(static_cast<const char*>(pattern), pattern_size);
  append(graph, links, [=](driver::stream in) { fill(to, bytes, size, in); });
}

// These two are hints, for which drivers' graphs have no node.
void urCommandBufferAppendUSMPrefetchExp(graph_handle graph, const void*, size_t,
                                         ur_usm_migration_flags_t, edges links) {
  append(graph, links, [](driver::stream) {});
}

void urCommandBufferAppendUSMAdviseExp(graph_handle graph, const void*, size_t,
                                       ur_usm_advice_flags_t, edges links) {
  append(graph, links, [](driver::stream) {});
}

void urCommandBufferFinalizeExp(graph_handle graph) {
  constexpr int leave_other_calls_alone = 2;
  graph->device->use();
  driver::stream in = make_stream();
  try {
    driver::capture_begin(in, leave_other_calls_alone);
    for (auto& command : graph->commands)
      command(in);
    driver::capture_end(in, &graph->graph);
  } catch (...) {
    driver::capture_end.attempt(in, &graph->graph);
    driver::stream_destroy.attempt(in);
    throw;
  }
  driver::stream_destroy(in);
  driver::graph_instantiate(&graph->executable, graph->graph, 0);
}

void urCommandBufferGetInfoExp(graph_handle graph, ur_exp_command_buffer_info_t what, reply out) {
  if (what == UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR)
    return out.as<ur_exp_command_buffer_desc_t>(graph->wishes);
  out.as<uint32_t>(graph->references);
}

void urCommandBufferGetNativeHandleExp(graph_handle graph, ur_native_handle_t* native) {
  *native = to_native(graph->graph);
}

void urEnqueueCommandBufferExp(ur_queue_handle_t queue, graph_handle graph, ordering order) {
  enqueue(queue, order, [&](driver::stream in) { driver::graph_launch(graph->executable, in); });
}

} // namespace plugin
