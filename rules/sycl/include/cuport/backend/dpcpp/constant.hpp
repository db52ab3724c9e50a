// NVIDIA's constant memory, which serves a whole warp faster than its other caches do.
#pragma once

#pragma clang system_header // allows sycl_global_var

#include <cuport/backend/dpcpp/launch.hpp>
#include <cuport/backend/dpcpp/native.hpp>

namespace cuport::backend {

template <size_t Size, size_t Alignment> struct alignas(Alignment) raw_bytes {
  unsigned char data[Size];
};

#ifdef __NVPTX__
#define CUPORT_CONSTANT_BANK __attribute__((sycl_global_var, address_space(4), used))
#else
#define CUPORT_CONSTANT_BANK
#endif

template <unsigned long long Id, size_t Size, size_t Alignment>
CUPORT_CONSTANT_BANK raw_bytes<Size, Alignment> constant_bytes = {};

#undef CUPORT_CONSTANT_BANK

// The place of one variable in the constant bank.
template <class T, class Tag, auto File> struct constant_slot {
  static constexpr auto id = hash(__builtin_sycl_unique_stable_name(constant_slot));
  static constexpr size_t alignment = std::max<size_t>(alignof(T), sizeof(T) < 16 ? 1 : 16);

#ifdef __NVPTX__
  static void* address() { return (void*)&constant_bytes<id, sizeof(T), alignment>; }
#endif

  static const char* name() {
    return __builtin_sycl_unique_stable_id(constant_bytes<id, sizeof(T), alignment>);
  }
};

// SYCL splits a program into modules, and each that reads the variable has a copy of its own.
inline std::vector<void*> constant_copies(sycl::queue& queue, const char* name) {
  std::vector<void*> copies;
  if (!name || !backend::is_nvidia(queue.get_device()))
    return copies;
  auto kernels = sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context(),
                                                                         {queue.get_device()});
  queue.wait(); // makes the device's context current
  for (CUmod_st* module : backend::nvidia_modules(kernels)) {
    void* address;
    size_t size;
    if (backend::call_nvidia("cuModuleGetGlobal_v2", &address, &size, module, name))
      copies.push_back(address);
  }
  return copies;
}

} // namespace cuport::backend
