// Launches a function as a kernel. Its arguments are evaluated and converted once, on the host.
#pragma once

#include <cuport/runtime/kernel_call.hpp>
#include <cuport/stream.hpp>
#include CUPORT_BACKEND(launch.hpp)

namespace cuport {
namespace types {

struct launch_config {
  template <class Bytes = size_t>
  launch_config(dims grid, dims block, Bytes local_bytes = 0, cuport::stream stream = nullptr)
      : grid(grid), block(block), local_bytes(local_bytes), stream(stream) {}

  dims grid, block;
  size_t local_bytes;
  cuport::stream stream;
};

} // namespace types
using types::launch_config;

// Promises blocks of at most `Threads`, so that the compiler leaves enough registers for them.
template <unsigned Threads> struct bounds {
  static constexpr unsigned threads = Threads;
};

namespace detail {

inline constexpr size_t default_local_limit = 48 << 10;

// The kernels that have asked for more local memory than that.
class local_limits {
  std::mutex mutex;
  std::vector<std::pair<const void*, size_t>> limits;

public:
  void set(const void* kernel, size_t bytes) {
    std::lock_guard lock(mutex);
    std::erase_if(limits, [&](auto& limit) { return limit.first == kernel; });
    limits.emplace_back(kernel, bytes);
  }

  // Of a launch through a lambda the kernel is not known, so it gets the largest.
  std::optional<size_t> find(const void* kernel) {
    std::lock_guard lock(mutex);
    std::optional<size_t> found;
    for (auto [listed, bytes] : limits)
      if (!kernel || listed == kernel)
        found = std::max(bytes, found.value_or(0));
    return found;
  }
};

CUPORT_PROCESS_WIDE inline local_limits& raised_limits() {
  static local_limits& all = *new local_limits;
  return all;
}

// What a launch needs to know of a kernel, whatever its type.
struct launcher {
  const void* kernel;
  unsigned max_threads;
  size_t call_size;
  void (*submit)(sycl::queue&, dims grid, dims block, size_t local_bytes, const void* call);

  struct alignas(64) chunk {
    char bytes[64];
  };
  std::vector<chunk> room_for_call() const { return std::vector<chunk>(call_size / 64 + 1); }

  // Throws if CUDA would refuse the launch.
  void check(const launch_config& config) const {
    auto within = [](dims d, dims most) {
      return d.x - 1 < most.x && d.y - 1 < most.y && d.z - 1 < most.z;
    };
    unsigned threads = config.block.x * config.block.y * config.block.z;
    detail::require(within(config.grid, {INT_MAX, 65535, 65535}) &&
                        within(config.block, {1024, 1024, 64}) && threads <= 1024,
                    status::invalid_value);
    detail::require(max_threads == 0 || threads <= max_threads);
    detail::require(config.local_bytes <= default_local_limit ||
                    config.local_bytes <= raised_limits().find(kernel).value_or(0));
  }

  // The launch as work that a graph can keep.
  work bind(const launch_config& config, const void* call) const {
    check(config);
    auto copy = room_for_call();
    ::memcpy(copy.data(), call, call_size);
    return [submit = submit, config, copy](sycl::queue& queue) {
      submit(queue, config.grid, config.block, config.local_bytes, copy.data());
    };
  }

  status launch(const launch_config& config, const void* call) const {
    return detail::attempt([&] {
      stream_state& state = detail::resolve(config.stream);
      if (state.capture) [[unlikely]]
        return state.capture->add(state, node_type::kernel, bind(config, call));
      check(config);
      submit(detail::ordered_queue(state), config.grid, config.block, config.local_bytes, call);
    });
  }
};

// std::nullptr_t may not be part of a kernel's type.
struct null_pointer {
  null_pointer(std::nullptr_t = nullptr) {}
  template <class T> operator T*() const { return nullptr; }
};
template <class T> using passed = std::conditional_t<std::is_null_pointer_v<T>, null_pointer, T>;

template <class Call> launcher launcher_for(const void* kernel) {
  return {kernel, Call::max_threads, sizeof(Call), backend::submit<Call>};
}

template <auto Kernel, class Bounds, auto File, class... Parameters, class... T>
CUPORT_ALWAYS_INLINE void launch_as(void (*)(Parameters...), const launch_config& config,
                                    T&&... arguments) {
  using call = kernel_call<call_of<Kernel>, Bounds::threads, File, Parameters...>;
  // One expression, so that the converted arguments outlive the submission.
  detail::launcher_for<call>(reinterpret_cast<const void*>(Kernel))
      .launch(config, call::of(detail::convert<Parameters>(std::forward<T>(arguments))...).data());
}

} // namespace detail

// A launch that fails runs nothing and sets the last error.
template <auto Kernel, class Bounds = bounds<0>, auto File = backend::file_id, class... T>
CUPORT_ALWAYS_INLINE void launch(const launch_config& config, T&&... arguments) {
  detail::launch_as<Kernel, Bounds, File>(Kernel, config, std::forward<T>(arguments)...);
}

// For a kernel that only a call can pick: an overload, or a template to be deduced.
template <class Bounds = bounds<0>, auto File = backend::file_id, class Body, class... T>
  requires std::is_class_v<Body>
void launch(Body, const launch_config& config, T... arguments) {
  using call = detail::kernel_call<Body, Bounds::threads, File, detail::passed<T>...>;
  detail::launcher_for<call>(nullptr).launch(config, call::of(arguments...).data());
}

} // namespace cuport
