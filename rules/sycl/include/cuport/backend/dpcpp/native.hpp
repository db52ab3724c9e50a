// Calls into the driver that SYCL has loaded, for what SYCL has no way to ask.
#pragma once

#include <cuport/base.hpp>

#include <dlfcn.h>

struct CUmod_st;

template <>
struct sycl::detail::BackendReturn<sycl::backend::ext_oneapi_cuda,
                                   sycl::kernel_bundle<sycl::bundle_state::executable>> {
  using type = std::vector<CUmod_st*>;
};

namespace cuport::backend {

using bundle = sycl::kernel_bundle<sycl::bundle_state::executable>;

template <class... T> int call_driver(const char* library, const char* name, T... arguments) {
  void* function = ::dlsym(::dlopen(library, RTLD_LAZY | RTLD_NOLOAD), name);
  if (!function)
    throw sycl::exception(sycl::errc::runtime, std::string(library) + " lacks " + name);
  return reinterpret_cast<int (*)(T...)>(function)(arguments...);
}

// Returns false if the name that the call looks up is not there.
template <class... T> bool call_nvidia(const char* name, T... arguments) {
  constexpr int not_found = 500;
  int result = backend::call_driver("libcuda.so.1", name, arguments...);
  if (result != 0 && result != not_found)
    throw sycl::exception(sycl::errc::runtime,
                          std::string(name) + " failed with error " + std::to_string(result));
  return result == 0;
}

inline bool is_nvidia(const sycl::device& device) {
  return device.get_backend() == sycl::backend::ext_oneapi_cuda;
}

inline std::vector<CUmod_st*> nvidia_modules(const bundle& kernels) {
  return sycl::get_native<sycl::backend::ext_oneapi_cuda>(kernels);
}

} // namespace cuport::backend
