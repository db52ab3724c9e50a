// Operators that are registered for CUDA, and serve the other devices too.
#pragma once

#include <cuport/torch/device.h>

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

namespace cuport::torch {
namespace internal {

template <c10::DispatchKey Key, c10::DeviceType From>
void forward(const c10::OperatorHandle& op, c10::Stack* stack) {
  TORCH_CHECK_NOT_IMPLEMENTED(device_type() == From || Key != c10::DispatchKey::CUDA,
                              op.operator_name(), " runs on ", device_type(), " tensors, not on ",
                              From, " ones");
  op.callBoxedForDispatchKey(Key, *stack);
}

// An operator keeps a kernel of its own. Which devices there are is not asked before the first
// call, since that would start the GPUs' driver on import.
template <c10::DispatchKey Key, c10::DeviceType From>
void lend(const std::string& space, std::initializer_list<c10::DispatchKey> own) {
  auto& dispatcher = c10::Dispatcher::singleton();
  auto* library =
      new ::torch::Library(::torch::Library::IMPL, space, *own.begin(), __FILE__, __LINE__);
  for (const c10::OperatorName& name : dispatcher.getRegistrationsForDispatchKey(Key)) {
    auto has = [&](auto key) { return dispatcher.findOp(name)->hasKernelForDispatchKey(key); };
    if (name.name.starts_with(space + "::") && has(Key) && std::ranges::none_of(own, has))
      library->impl(c10::toString(name).c_str(),
                    ::torch::CppFunction::makeFromBoxedFunction<&forward<Key, From>>());
  }
}

} // namespace internal

template <c10::DispatchKey Key> void serve_other_devices(const char* space) {
  using enum c10::DispatchKey;
  if constexpr (Key == CUDA) {
    constexpr auto any = CompositeExplicitAutograd, composed = CompositeImplicitAutograd;
    internal::lend<Key, c10::kCPU>(space, {CPU, any, composed});
    internal::lend<Key, c10::kXPU>(space, {XPU, any, composed});
  } else if constexpr (Key == AutogradCUDA) {
    internal::lend<Key, c10::kCPU>(space, {AutogradCPU, Autograd});
    internal::lend<Key, c10::kXPU>(space, {AutogradXPU, Autograd});
  }
}

} // namespace cuport::torch

#define CUPORT_TORCH_LIBRARY_IMPL(space, key, library)                                             \
  CUPORT_TORCH_REGISTER(space, key, library, C10_CONCATENATE(cuport_register_, __COUNTER__))
#define CUPORT_TORCH_REGISTER(space, key, library, function)                                       \
  static void function(::torch::Library&);                                                         \
  TORCH_LIBRARY_IMPL(space, key, library) {                                                        \
    function(library);                                                                             \
    ::cuport::torch::serve_other_devices<::c10::DispatchKey::key>(#space);                         \
  }                                                                                                \
  void function(::torch::Library& library)
