// Gives the library PyTorch's devices and streams in place of its own. Each extension links it.
#include <cuport/stream.hpp>
#include <cuport/torch/stream.hpp>
#include CUPORT_BACKEND(interop.hpp)

#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/detail/XPUHooksInterface.h>
#include <torch/version.h>

#include <dlfcn.h>
#include <map>

#define CUPORT_TORCH_VERSION (100 * TORCH_VERSION_MAJOR + TORCH_VERSION_MINOR)
static_assert(CUPORT_TORCH_VERSION >= 207, "migrated extensions need PyTorch 2.7 or later");

namespace cuport::torch {
namespace {

using detail::device_state;

bool is_cpu() { return device_type() == c10::kCPU; }
bool is_xpu() { return device_type() == c10::kXPU; }
bool is_rocm() { return at::detail::getCUDAHooks().hasROCM(); }

// A cudaStream_t, a hipStream_t, or the address of a sycl::queue.
void* native_handle(c10::Stream stream) {
#if CUPORT_TORCH_VERSION >= 211
  return stream.native_handle();
#else
  // The class that has it holds just a c10::Stream, but its header needs the vendor's toolkit.
  auto [library, member] =
      is_xpu()    ? std::pair{"libc10_xpu.so", "_ZNK3c103xpu9XPUStream5queueEv"}
      : is_rocm() ? std::pair{"libc10_hip.so", "_ZNK3c103hip9HIPStream6streamEv"}
                  : std::pair{"libc10_cuda.so", "_ZNK3c104cuda10CUDAStream6streamEv"};
  static void* function = ::dlsym(::dlopen(library, RTLD_LAZY | RTLD_NOLOAD), member);
  TORCH_CHECK(function, library, " does not tell its streams. Use PyTorch 2.11 or later.");
  return reinterpret_cast<void* (*)(const c10::Stream*)>(function)(&stream);
#endif
}

sycl::queue own_queue(c10::Stream stream) {
  return *static_cast<sycl::queue*>(torch::native_handle(stream));
}

sycl::queue queue_of(c10::Stream stream, const device_state& owner) {
  return is_xpu() ? torch::own_queue(stream)
                  : backend::adopt_stream(native_handle(stream), owner.context, owner.device);
}

// The driver numbers its GPUs alike for PyTorch and for SYCL.
std::vector<sycl::device> sycl_devices() {
  std::vector<sycl::device> all = sycl::device::get_devices();
  std::erase_if(all, [](const sycl::device& d) {
    return !(is_cpu() ? d.is_cpu() : is_rocm() ? backend::runs_hip(d) : backend::runs_cuda(d));
  });
  TORCH_CHECK(std::ssize(all) >= device_count(), "SYCL does not find PyTorch's ", device_type(),
              " device. See `cuport toolchain show` and `cuport toolchain env`.");
  return all;
}

std::atomic<bool> is_started = false;

struct adopted_streams final : detail::observer {
  detail::per_device<std::once_flag> started;
  std::mutex mutex;
  detail::per_device<std::map<c10::StreamId, stream>> known;

  std::map<c10::StreamId, stream> on(const device_state& state) {
    std::lock_guard lock(mutex);
    return known[state.index];
  }

  // Work without a stream goes to PyTorch's default stream. Taking that over starts the device.
  device_state& at(int index) {
    device_state& state = detail::device_at(std::max(index, 0));
    std::call_once(started[state.index], [&] {
      c10::Stream first = first_stream(device(state.index));
      if (!is_cpu())
        state.default_stream.queue = queue_of(first, state);
      std::lock_guard lock(mutex);
      known[state.index][first.id()] = &state.default_stream;
    });
    return state;
  }

  stream find(c10::Stream wanted) {
    device_state& state = at(wanted.device_index());
    std::lock_guard lock(mutex);
    stream& found = known[state.index][wanted.id()];
    if (!found)
      found = &detail::streams().add(state, queue_of(wanted, state), stream_flags::non_blocking);
    return found;
  }

  // PyTorch has streams that no kernel of the extension has used.
  void wait(device_state& state) override {
    if (state.index == torch::current_device())
      torch::synchronize();
  }
};

adopted_streams& streams() {
  static adopted_streams& one = detail::observe(new adopted_streams);
  return one;
}

// On the CPU, PyTorch reads and frees tensors without waiting for anything. On a GPU, its default
// stream follows the extension's own streams, as under CUDA, and its next work what SYCL has held back.
void catch_up() {
  if (is_cpu())
    return detail::devices()[0]->wait().check();
  for (device_state* state : detail::devices()) {
    if (detail::streams().lists[state->index].has_blocking)
      detail::ordered_queue(state->default_stream);
    if (detail::has_host_work && !is_xpu())
      for (auto [id, adopted] : streams().on(*state))
        backend::hand_over(adopted->queue);
  }
}

} // namespace

extern "C" c10::DeviceType cuport_torch_device_type() {
  static const c10::DeviceType type = at::detail::getCUDAHooks().hasCUDA() ? c10::kCUDA
                                      : at::detail::getXPUHooks().hasXPU() ? c10::kXPU
                                                                           : c10::kCPU;
  return type;
}

// A new thread has not chosen another stream yet.
c10::Stream first_stream(c10::Device device) {
  if (device.is_xpu())
    return std::async(std::launch::async, [=] { return devices().getStream(device); }).get();
  return c10::Stream(c10::Stream::DEFAULT, device);
}

stream stream_of(c10::Stream stream) { return streams().find(stream); }

} // namespace cuport::torch

namespace cuport::detail {

extern "C" std::vector<device_state*>* cuport_devices() {
  auto all = std::make_unique<std::vector<device_state*>>();
  for (int index = 0; index < torch::device_count(); ++index) {
    sycl::queue queue = torch::is_xpu() ? torch::own_queue(torch::first_stream(torch::device(index)))
                                        : sycl::queue(torch::sycl_devices()[index]);
    all->push_back(new device_state{index, queue.get_device(), queue.get_context()});
  }
  streams().only_thread = std::thread::id(); // PyTorch gives the streams work too.
  torch::is_started = true;
  return all.release();
}

extern "C" device_state* cuport_device() {
  return &torch::streams().at(torch::current_device());
}

extern "C" void cuport_select_device(int index) {
  torch::set_device(device_at(torch::is_cpu() && index == -1 ? 0 : index).index);
}

extern "C" bool cuport_has_host_tensors() { return torch::is_cpu(); }

extern "C" void cuport_after_call() noexcept {
  static thread_local bool is_inside = false;
  if (torch::is_started && !std::exchange(is_inside, true)) {
    detail::attempt(torch::catch_up);
    is_inside = false;
  }
}

} // namespace cuport::detail
