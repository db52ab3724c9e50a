// Names what a program finds in a source that it loads as a module. Other builds ignore the lines.
#pragma once

#ifdef CUPORT_BUILDS_MODULE // set by cuport/bin/nvcc for -ptx, -cubin and -fatbin

#include <cuport/runtime/module_list.hpp>
#include CUPORT_BACKEND(side.hpp)

#define CUPORT_JOINED(start, end) start##end
#define CUPORT_MODULE_LINE(line) [[maybe_unused]] static bool CUPORT_JOINED(cuport_listed_, line)
#define CUPORT_MODULE_KERNEL(...)                                                                  \
  CUPORT_MODULE_LINE(__LINE__) = cuport::detail::list_kernel(cuport::kernel<__VA_ARGS__>())
#define CUPORT_MODULE_VARIABLE(name)                                                               \
  CUPORT_MODULE_LINE(__LINE__) = cuport_module()->variables.emplace(#name, name).second

#ifndef CUPORT_DEVICE_PASS
extern "C" cuport::detail::module_list* cuport_module() {
  static auto* list = new cuport::detail::module_list;
  return list;
}
#else
extern "C" cuport::detail::module_list* cuport_module();
#endif

namespace cuport::detail {

template <class... T> static bool list_kernel(void (*kernel)(T...)) {
  [[maybe_unused]] size_t end = 0;
  [[maybe_unused]] auto place = [&](size_t size, size_t alignment) {
    return (end += -end % alignment + size) - size;
  };
  cuport_module()->kernels.push_back({(const void*)kernel, {place(sizeof(T), alignof(T))...}});
  return true;
}

} // namespace cuport::detail

#else

#define CUPORT_MODULE_KERNEL(...) static_assert(true)
#define CUPORT_MODULE_VARIABLE(name) static_assert(true)

#endif
