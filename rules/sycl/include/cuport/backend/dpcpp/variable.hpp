// A pointer at namespace scope that the host sets and kernels read.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(launch.hpp)

#include <unordered_set>

// DPC++ allows neither a wrapper around a device_global nor a class derived from one, so a class
// that starts with a `global_pointer` takes that type's attributes itself.
#ifdef __SYCL_DEVICE_ONLY__
#define CUPORT_DEVICE_GLOBAL                                                                       \
  [[__sycl_detail__::global_variable_allowed, __sycl_detail__::device_global,                      \
    __sycl_detail__::add_ir_attributes_global_variable("sycl-device-global-size", sizeof(void*))]]
#else
#define CUPORT_DEVICE_GLOBAL
#endif

namespace cuport::backend {

// DPC++ sets a program's globals at its first launch, and frees an event that it still needs if a
// second launch comes while only some are set. So each kernel is first launched with no work-items
// on a queue that has nothing else to wait for.
inline void set_globals(sycl::queue& queue, add_kernel* add, void* kernel, sycl::range<3> block) {
  static std::mutex mutex;
  static auto& known = *new std::unordered_set<add_kernel*>;
  static sycl::queue* apart = nullptr;
  if (queue.get_backend() != sycl::backend::opencl)
    return;
  std::lock_guard lock(mutex);
  if (!known.insert(add).second)
    return;
  if (!apart || apart->get_device() != queue.get_device())
    apart = new sycl::queue(queue.get_context(), queue.get_device());
  extension::submit(*apart, [&](sycl::handler& h) { add(h, {{0, 0, 0}, block}, kernel, 0); });
  apart->wait();
}

// The address by which the library knows the variable that may be at this one.
inline const volatile void* variable_key(const volatile void* address) { return address; }

// Laid out as a device_global<void*>.
class global_pointer {
#ifdef __SYCL_DEVICE_ONLY__
  using address = __attribute__((opencl_global)) char*;
  mutable __attribute__((opencl_global)) address* slot = nullptr;
#else
  [[maybe_unused]] void* slot = nullptr;
#endif
  void* first_value = nullptr;

public:
#ifdef __SYCL_DEVICE_ONLY__
  void* get() const { return *slot; }
#endif

  // The first device takes the value when it loads a kernel. That works even while the program's
  // globals are being constructed, when SYCL may not know of this one yet.
  void set(sycl::queue& queue, bool first_device, void* value) {
    using device_global = sycl::ext::oneapi::experimental::device_global<void*>;
    before_kernel = set_globals;
    if (first_device)
      first_value = value;
    else
      queue.memcpy(*reinterpret_cast<device_global*>(this), &value).wait_and_throw();
  }
};

} // namespace cuport::backend
