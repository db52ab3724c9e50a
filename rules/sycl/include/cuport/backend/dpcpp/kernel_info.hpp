// What a compiled kernel needs of a device, and how many of its work-groups the device holds.
#pragma once

#include <cuport/backend/dpcpp/device_info.hpp>
#include <cuport/backend/dpcpp/native.hpp>

namespace cuport::backend {

class compiled_kernel {
  sycl::queue& queue;
  sycl::kernel_id id;
  sycl::device device = queue.get_device();
  bundle kernels =
      sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context(), {device}, {id});
  sycl::kernel kernel = kernels.get_kernel(id);

  void* nvidia_function() const {
    void* function = nullptr;
    for (CUmod_st* module : backend::nvidia_modules(kernels))
      if (backend::call_nvidia("cuModuleGetFunction", &function, module, id.get_name()))
        break;
    return function;
  }

public:
  compiled_kernel(sycl::queue& queue, sycl::kernel_id id) : queue(queue), id(id) {}

  size_t max_threads() const {
    return kernel.get_info<sycl::info::kernel_device_specific::work_group_size>(device);
  }

  size_t private_bytes() const {
    return kernel.get_info<sycl::info::kernel_device_specific::private_mem_size>(device);
  }

  // Only NVIDIA's driver tells. Programs divide by it, so elsewhere it is a typical value.
  int registers() const {
    if (!backend::is_nvidia(device))
      return 32;
    return kernel.get_info<sycl::info::kernel_device_specific::ext_codeplay_num_regs>(device);
  }

  // 0 where the driver does not tell.
  size_t static_local_bytes() const {
    constexpr int nvidia_query = 1, opencl_query = 0x11B2;
    if (backend::is_nvidia(device)) {
      int bytes = 0;
      backend::call_nvidia("cuFuncGetAttribute", &bytes, nvidia_query, nvidia_function());
      return bytes;
    }
    std::uint64_t bytes = 0;
    if (device.get_backend() == sycl::backend::opencl)
      backend::call_driver("libOpenCL.so.1", "clGetKernelWorkGroupInfo",
                           sycl::get_native<sycl::backend::opencl>(kernel),
                           sycl::get_native<sycl::backend::opencl>(device), opencl_query,
                           sizeof bytes, &bytes, nullptr);
    return bytes;
  }

  // SYCL does this by itself, but overlooks the static part of the kernel's local memory.
  void allow_dynamic_local(int bytes) const {
    constexpr int nvidia_attribute = 8;
    if (backend::is_nvidia(device))
      backend::call_nvidia("cuFuncSetAttribute", nvidia_function(), nvidia_attribute,
                           (bytes + 15) / 16 * 16); // as a launch rounds it
  }

  // How many work-groups of a size that fits run at once on each multiprocessor.
  int resident_groups(size_t threads, size_t local_bytes) const {
    if (device.is_cpu())
      return 1; // a core runs one to its end
    using query = sycl::ext::oneapi::experimental::info::kernel_queue_specific::max_num_work_groups;
    size_t groups = kernel.ext_oneapi_get_info<query>(queue, sycl::range<1>(threads), local_bytes);
    return std::max<int>(1, groups / backend::multiprocessors(device));
  }
};

} // namespace cuport::backend
