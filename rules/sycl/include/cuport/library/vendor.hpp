// Runs calls to NVIDIA's and AMD's own libraries in a stream.
#pragma once

#include <cuport/library/shared_object.hpp>
#include <cuport/runtime/streams.hpp>
#include CUPORT_BACKEND(interop.hpp)

namespace cuport::vendor {

// Whose libraries serve a device.
enum class maker { other, nvidia, amd };

inline maker maker_of(const sycl::device& device) {
  return backend::runs_cuda(device)  ? maker::nvidia
         : backend::runs_hip(device) ? maker::amd
                                     : maker::other;
}

inline maker maker_of(stream s = nullptr) { return maker_of(detail::locate(s).device.device); }

// The stream's cudaStream_t or hipStream_t. The thread's native calls now go to its device.
inline void* native(stream s = nullptr) { return backend::native_stream(detail::locate(s).queue); }

inline const library nvidia_runtime{"NVIDIA's driver", "libcuda.so.1", "the driver"};
inline const library amd_runtime{"HIP", "libamdhip64.so.7 libamdhip64.so.6", "hip-runtime-amd"};

// What a library puts in a native stream while this lives is kept as a native graph, and not run.
class native_capture {
public:
  explicit native_capture(stream s) : call{maker_of(s) == maker::amd}, captured(native(s)) {
    constexpr int relaxed = 2;
    check(call("cuStreamBeginCapture_v2", "hipStreamBeginCapture", captured, relaxed));
  }
  native_capture(const native_capture&) = delete;
  ~native_capture() { end(); }

  detail::work finish() {
    std::shared_ptr<void> graph = end();
    void* executable = nullptr;
    check(!graph || call("cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags", &executable,
                         graph.get(), 0ull));
    return
        [call = call, graph,
         owned = own(executable, "cuGraphExecDestroy", "hipGraphExecDestroy")](sycl::queue& queue) {
          if (detail::has_host_work)
            backend::hand_over(queue);
          int failure =
              call("cuGraphLaunch", "hipGraphLaunch", owned.get(), backend::native_stream(queue));
          detail::require(!failure, status::launch_failure);
        };
  }

private:
  struct runtime {
    bool is_amd;
    int operator()(const char* nvidia, const char* amd, auto... args) const {
      return is_amd ? amd_runtime.call(amd, args...) : nvidia_runtime.call(nvidia, args...);
    }
  };

  static void check(int failure) { detail::require(!failure, status::stream_capture_invalidated); }

  std::shared_ptr<void> own(void* object, const char* nvidia, const char* amd) const {
    return {object,
            [=, call = call](void* it) { it && !detail::exiting && call(nvidia, amd, it); }};
  }

  std::shared_ptr<void> end() {
    void* graph = nullptr;
    if (captured)
      call("cuStreamEndCapture", "hipStreamEndCapture", std::exchange(captured, nullptr), &graph);
    return own(graph, "cuGraphDestroy", "hipGraphDestroy");
  }

  runtime call;
  void* captured;
};

// Calls `action(native stream)` at once, and returns its status, of which 0 is success. What it
// puts in that stream follows the stream's earlier work or, during a capture, becomes a node of the
// graph. So the action may refer to host values and descriptors. Throws a `cuport::status` if the
// device has failed, or the work cannot be captured.
template <class Action> auto run(stream s, Action&& action) {
  stream_state& state = detail::locate(s);
  if (detail::has_host_work) [[unlikely]]
    backend::hand_over(state.capture ? state.queue : detail::ordered_queue(state));
  if (!state.capture)
    return action(backend::native_stream(detail::ordered_queue(state)));
  detail::captured_stream& graph = *detail::capture_of(state);
  native_capture capture(s);
  auto result = action(native(s));
  try {
    if (detail::work replay = capture.finish(); !int(result))
      graph.add(node_type::library, replay);
  } catch (status) {
    graph.builder->invalidated = true;
    throw;
  }
  return result;
}

// Calls `action()` for work in NVIDIA's own default stream. That starts once the stream's earlier
// work is done, and has ended on return.
template <class Action> auto run_alone(stream s, Action&& action) {
  detail::wait(detail::locate(s));
  native(s);
  auto result = action();
  detail::require(!nvidia_runtime.call("cuStreamSynchronize", nullptr), status::launch_failure);
  return result;
}

} // namespace cuport::vendor
