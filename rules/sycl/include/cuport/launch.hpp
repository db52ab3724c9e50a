// Launches a function as a kernel. Its arguments are evaluated and converted once, on the host.
#pragma once

#include <cuport/queue.hpp>
#include <cuport/runtime/kernel_call.hpp>

namespace cuport {

namespace types {
struct launch_config {
  dims grid, block;
  size_t local_bytes = 0;
  cuport::stream stream = nullptr;
};
// A launch that gives no size for dynamic local memory, or a literal 0, pays for none.
struct plain_config : launch_config {
  plain_config(dims grid, dims block, std::nullptr_t = nullptr, cuport::stream stream = nullptr)
      : launch_config{grid, block, 0, stream} {}
};
} // namespace types
using types::launch_config, types::plain_config;

namespace detail {

// Tells whether a kernel has asked for more dynamic local memory than the usual 48 KB.
CUPORT_PROCESS_WIDE inline bool (*has_asked_for)(const void* kernel, size_t bytes) = nullptr;

// A launch of a kernel of any type.
struct launch : launch_config {
  const void *kernel, *call;
  size_t call_size, max_threads;
  void (*submit)(sycl::queue&, dims grid, dims block, size_t local_bytes, const void* call);

  void check() const {
    auto fits = [](dims d, dims m) { return d.x - 1 < m.x && d.y - 1 < m.y && d.z - 1 < m.z; };
    require(fits(grid, {INT_MAX, 65535, 65535}) && fits(block, {1024, 1024, 64}));
    require(block.x * block.y * block.z <= max_threads);
    require(local_bytes <= 48 << 10 || (has_asked_for && has_asked_for(kernel, local_bytes)));
  }

  [[gnu::noinline]] status start() const {
    return detail::attempt([&] {
      check();
      if (stream_state& state = locate(stream); state.capture)
        state.capture->add(*this);
      else
        submit(ordered_queue(state), grid, block, local_bytes, call);
    });
  }
};

template <class... Needs, class Config, class Call>
launch launch_of(const Config& config, const void* kernel, const Call& call) {
  using entry = backend::entry_point<Call, !std::is_same_v<Config, plain_config>, Needs...>;
  return {config, kernel, &call, sizeof(Call), entry::max_threads, entry::submit};
}

template <auto Kernel, auto File, class... Needs, class... Parameters, class... T>
void launch_as(void (*)(Parameters...), const auto& config, T&&... arguments) {
  using call = kernel_call<call_of<Kernel>, File, Parameters...>;
  // One expression, so that the converted arguments outlive the submission.
  detail::launch_of<Needs...>(config, (const void*)Kernel,
                              call::of(detail::convert<Parameters>((T&&)arguments)...))
      .start();
}

} // namespace detail

// A launch that fails runs nothing and sets the last error. For `Needs`, see launch_needs.hpp.
template <auto Kernel, class... Needs, auto File = backend::file_id, class Config = launch_config,
          class... T>
void launch(const Config& config, T&&... arguments) {
  detail::launch_as<Kernel, File, Needs...>(Kernel, config, std::forward<T>(arguments)...);
}

template <auto Kernel, class... Needs, auto File = backend::file_id, class... T>
void launch(const plain_config& config, T&&... arguments) {
  detail::launch_as<Kernel, File, Needs...>(Kernel, config, std::forward<T>(arguments)...);
}

} // namespace cuport
