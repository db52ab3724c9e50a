// Kernels as values. A device cannot call through a pointer, so the host looks the kernel up.
#pragma once

#include <cuport/launch_overloaded.hpp>
#include <cuport/runtime/kept_launch.hpp>
#include <cuport/stream.hpp>
#include CUPORT_BACKEND(kernel_id.hpp)

#include <unordered_map>

namespace cuport {
namespace detail {

struct kernel_entry : launch {
  void (*pack)(void** arguments, void* call);
  sycl::kernel_id (*id)();

  // `arguments` holds the address of each argument. Throws if CUDA would refuse the launch.
  kept_launch keep(const launch_config& config, void** arguments) const {
    kept_launch kept{*this};
    static_cast<launch_config&>(kept.how) = config;
    kept.how.check();
    pack(arguments, kept.call.data());
    return kept;
  }
};

template <class Body, auto File, size_t... Index, class... T>
constexpr auto packer_for(packed_call<Body, File, std::index_sequence<Index...>, T...>* type) {
  return []([[maybe_unused]] void** addresses, void* into) {
    using call = std::remove_pointer_t<decltype(type)>;
    new (into) call(call::of(*static_cast<std::remove_cvref_t<T>*>(addresses[Index])...));
  };
}

// Filled while the program, or a library of it, is loaded.
CUPORT_PROCESS_WIDE inline auto& kernel_entries() {
  static auto& all = *new std::unordered_map<const void*, kernel_entry>;
  return all;
}

template <auto Kernel, class Needs, auto File, class... Parameters>
bool register_kernel(void (*)(Parameters...)) {
  using call = kernel_call<call_of<Kernel>, File, Parameters...>;
  using entry_point = backend::entry_point<call, true, Needs>;
  auto address = reinterpret_cast<const void*>(Kernel);
  kernel_entry entry = {
      {{}, address, nullptr, sizeof(call), entry_point::max_threads, entry_point::submit},
      detail::packer_for(static_cast<call*>(nullptr)),
      backend::kernel_id<entry_point>};
  return kernel_entries().emplace(address, entry).second;
}

template <auto Kernel, class Needs, auto File>
inline const bool registered_kernel = detail::register_kernel<Kernel, Needs, File>(Kernel);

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

} // namespace detail

// The kernel's address, which can then be launched and asked about.
template <auto Kernel, class Needs = void, auto File = backend::file_id> constexpr auto kernel() {
  (void)&detail::registered_kernel<Kernel, Needs, File>;
  return Kernel;
}

// `arguments` holds the address of each argument.
inline status launch_kernel(detail::kernel_address kernel, dims grid, dims block, void** arguments,
                            size_t local_bytes = 0, stream s = nullptr) {
  return detail::attempt([&] {
    detail::enqueue(s, node_type::kernel,
                    kernel.entry().keep({grid, block, local_bytes, s}, arguments));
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
