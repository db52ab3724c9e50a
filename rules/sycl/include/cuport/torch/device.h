// Which of PyTorch's devices stands for CUDA. The `.h` files here need no SYCL compiler.
#pragma once

#include <c10/core/Device.h>
#include <c10/core/DispatchKey.h>

namespace cuport::torch {

// Defined in runtime.cpp, which a build without kernels lacks.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] c10::DeviceType cuport_torch_device_type();

// That of the GPUs which PyTorch can use, or the CPU if there are none.
inline c10::DeviceType device_type() {
  return cuport_torch_device_type ? cuport_torch_device_type() : c10::DeviceType::CUDA;
}

inline c10::DispatchKey dispatch_key() {
  return device_type() == c10::DeviceType::CPU   ? c10::DispatchKey::CPU
         : device_type() == c10::DeviceType::XPU ? c10::DispatchKey::XPU
                                                 : c10::DispatchKey::CUDA;
}

inline c10::Device device(c10::DeviceIndex index = -1) {
  return {device_type(), device_type() == c10::DeviceType::CPU ? c10::DeviceIndex(-1) : index};
}

// Whether kernels run where a tensor lies. It also takes a device, or what has one.
template <class T> bool on_device(const T& x) {
  if constexpr (std::is_same_v<T, c10::Device>)
    return x.type() == device_type();
  else if constexpr (requires { c10::DeviceType{x.device_type()}; })
    return x.device_type() == device_type();
  else if constexpr (requires { c10::DeviceType{x.device().type()}; })
    return x.device().type() == device_type();
  else
    return x.is_cuda();
}

// For a check that something is not on a GPU.
template <class T> bool on_gpu(const T& x) {
  return device_type() != c10::DeviceType::CPU && torch::on_device(x);
}

} // namespace cuport::torch
