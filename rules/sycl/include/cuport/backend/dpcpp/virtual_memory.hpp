// Reserved addresses and the memory behind them, on Intel's GPUs.
#pragma once

#include <cuport/queue.hpp>

#include <sycl/ext/oneapi/backend/hip.hpp>

namespace cuport::backend {

// The number by which CUDA's driver or HIP knows the device.
inline int driver_number(const sycl::device& device) {
  if (device.get_backend() == sycl::backend::ext_oneapi_hip)
    return sycl::get_native<sycl::backend::ext_oneapi_hip>(device);
  return sycl::get_native<sycl::backend::ext_oneapi_cuda>(device);
}

// It has the functions of `Host`, which serves the CPU.
template <class Host> struct addresses {
  sycl::context context = detail::current_device().context;

  size_t granularity(detail::device_state& on) const {
    detail::require(on.device.has(sycl::aspect::ext_oneapi_virtual_mem), status::not_supported);
    return extension::get_mem_granularity(on.device, context);
  }

  char* reserve(size_t bytes, size_t alignment) const {
    std::uintptr_t start = extension::reserve_virtual_mem(bytes, context);
    if (start % alignment == 0)
      return reinterpret_cast<char*>(start);
    extension::free_virtual_mem(start, bytes, context);
    throw status::not_supported;
  }
  void free(char* start, size_t bytes) const {
    extension::free_virtual_mem(std::uintptr_t(start), bytes, context);
  }

  std::shared_ptr<void> create(size_t bytes, detail::device_state& on) const {
    return std::make_shared<extension::physical_mem>(on.device, context, bytes);
  }
  void map(char* start, size_t bytes, void* memory) const {
    static_cast<extension::physical_mem*>(memory)->map(std::uintptr_t(start), bytes, mode::none);
  }
  void unmap(char* start, size_t bytes) const { extension::unmap(start, bytes, context); }
  void allow(char* start, size_t bytes, detail::device_state&, int access) const {
    mode wanted = access & 2 ? mode::read_write : access ? mode::read : mode::none;
    extension::set_access_mode(start, bytes, wanted, context);
  }

private:
  using mode = extension::address_access_mode;
};

} // namespace cuport::backend
