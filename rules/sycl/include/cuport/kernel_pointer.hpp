// Kernels as values. A device cannot call through a pointer, so the host looks the kernel up.
#pragma once

#include <cuport/launch.hpp>

#include <unordered_map>

namespace cuport {
namespace detail {

struct kernel_entry : launcher {
  void (*pack)(void** arguments, void* call);
  sycl::kernel_id (*id)();

  std::vector<chunk> packed(void** arguments) const {
    auto call = room_for_call();
    pack(arguments, call.data());
    return call;
  }
};

// Filled while the program, or a library of it, is loaded.
CUPORT_PROCESS_WIDE inline auto& kernel_entries() {
  static auto& all = *new std::unordered_map<const void*, kernel_entry>;
  return all;
}

template <auto Kernel, class Bounds, auto File, class... Parameters>
bool register_kernel(void (*)(Parameters...)) {
  using call = kernel_call<call_of<Kernel>, Bounds::threads, File, Parameters...>;
  auto address = reinterpret_cast<const void*>(Kernel);
  kernel_entry entry = {detail::launcher_for<call>(address), call::pack, backend::kernel_id<call>};
  return kernel_entries().emplace(address, entry).second;
}

template <auto Kernel, class Bounds, auto File>
inline const bool registered_kernel = detail::register_kernel<Kernel, Bounds, File>(Kernel);

// Any pointer to a kernel, typed or not.
struct kernel_address {
  kernel_address(const void* address) : address(address) {}
  template <class... Parameters>
  kernel_address(void (*kernel)(Parameters...)) : address(reinterpret_cast<const void*>(kernel)) {}

  const kernel_entry& entry() const {
    auto found = kernel_entries().find(address);
    detail::require(found != kernel_entries().end(), status::invalid_device_function);
    return found->second;
  }

  const void* address;
};

// A launch as work that a graph can keep. `arguments` holds the address of each argument.
inline work kernel_work(kernel_address kernel, const launch_config& config, void** arguments) {
  const kernel_entry& entry = kernel.entry();
  return entry.bind(config, entry.packed(arguments).data());
}

} // namespace detail

// The kernel's address, which can then be launched and asked about.
template <auto Kernel, class Bounds = bounds<0>, auto File = backend::file_id>
constexpr auto kernel() {
  (void)&detail::registered_kernel<Kernel, Bounds, File>;
  return Kernel;
}

// `arguments` holds the address of each argument.
inline status launch_kernel(detail::kernel_address kernel, dims grid, dims block, void** arguments,
                            size_t local_bytes = 0, stream s = nullptr) {
  return detail::attempt([&] {
    const detail::kernel_entry& entry = kernel.entry();
    return entry.launch({grid, block, local_bytes, s}, entry.packed(arguments).data());
  });
}

namespace detail {

template <class... Parameters, class... T>
status launch_pointer(void (*kernel)(Parameters...), const launch_config& config,
                      T&&... arguments) {
  return [&](const host_value<Parameters>&... converted) {
    void* addresses[] = {(void*)std::addressof(converted)..., nullptr};
    return cuport::launch_kernel(kernel, config.grid, config.block, addresses, config.local_bytes,
                                 config.stream);
  }(detail::convert<Parameters>(std::forward<T>(arguments))...);
}

} // namespace detail

template <class... Parameters, class... T>
void launch(void (*kernel)(Parameters...), const launch_config& config, T&&... arguments) {
  detail::launch_pointer(kernel, config, std::forward<T>(arguments)...);
}

} // namespace cuport
