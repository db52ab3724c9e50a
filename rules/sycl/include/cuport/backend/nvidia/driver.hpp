// Calls into NVIDIA's driver, for what SYCL cannot ask of it. The driver is found at run time,
// where SYCL has already loaded it, so builds need neither its header nor its library.
#pragma once

#include <cuport/status.hpp>

#include <dlfcn.h>

namespace cuport::backend {

#ifdef __ADAPTIVECPP__
inline bool has_nvidia_driver(const sycl::device&) { return false; }
inline int nvidia_ordinal(const sycl::device&) { return -1; }
#else
inline bool has_nvidia_driver(const sycl::device& device) {
  return device.get_backend() == sycl::backend::ext_oneapi_cuda;
}
inline int nvidia_ordinal(const sycl::device& device) {
  return sycl::get_native<sycl::backend::ext_oneapi_cuda>(device);
}
#endif

// Makes the device's context current while it lives.
class nvidia_driver {
public:
  explicit nvidia_driver(const sycl::device& device) : ordinal(nvidia_ordinal(device)) {
    void* context = nullptr;
    (*this)("cuDevicePrimaryCtxRetain", &context, ordinal);
    (*this)("cuCtxPushCurrent_v2", context);
  }

  nvidia_driver(const nvidia_driver&) = delete;

  ~nvidia_driver() {
    void* context = nullptr;
    call("cuCtxPopCurrent_v2", &context);
    call("cuDevicePrimaryCtxRelease_v2", ordinal);
  }

  // The arguments must have the function's own types. Throws the status if it fails.
  template <class... Args> void operator()(const char* function, Args... args) const {
    status result = call(function, args...);
    detail::require(result == status::success, result);
  }

  template <class... Args> static status call(const char* function, Args... args) {
    static void* library = dlopen("libcuda.so.1", RTLD_LAZY);
    void* address = dlsym(library, function);
    return address ? status(reinterpret_cast<int (*)(Args...)>(address)(args...))
                   : status::not_supported;
  }

  const int ordinal;
};

} // namespace cuport::backend
