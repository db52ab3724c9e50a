// What every source needs of DPC++: nvcc's dialect, the running work-item, and in-order queues.
#pragma once

#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#ifndef CUPORT_FAST_MATH // --use_fast_math
#pragma clang fp reassociate(off) reciprocal(off)
#endif
#if defined(CUPORT_NO_FMA) // --fmad=false
#pragma clang fp contract(off)
#elif defined(__SYCL_DEVICE_ONLY__)
#pragma clang fp contract(fast)
#endif

#include <dlfcn.h>
#include <sycl/sycl.hpp>

#include <sycl/ext/oneapi/work_group_static.hpp>

// Around host code whose time goes to the driver, and which every source would optimise anew.
#define CUPORT_UNOPTIMISED_BEGIN _Pragma("clang optimize off")
#define CUPORT_UNOPTIMISED_END _Pragma("clang optimize on")
// Keeps one copy of the state in a process, also with -fvisibility=hidden.
#define CUPORT_PROCESS_WIDE [[gnu::visibility("default")]]

#ifndef SYCL_KHR_WORK_ITEM_QUERIES // DPC++ 2025 has Khronos's query only as a preview.
namespace sycl::inline _V1::khr {
template <int N> nd_item<N> this_nd_item() { return ext::oneapi::this_work_item::get_nd_item<N>(); }
} // namespace sycl::inline _V1::khr
#endif

#if defined(__NVPTX__) || defined(__AMDGCN__)
#include <cuport/backend/dpcpp/absolute.hpp>
#if defined(CUPORT_FAST_MATH) && __has_include("fast_math.hpp")
#include "fast_math.hpp"
#endif
#endif

namespace cuport::backend {

namespace extension = sycl::ext::oneapi::experimental;
using extension::memcpy, extension::memset; // They make no event, which saves time.

inline sycl::nd_item<3> nd_item() { return sycl::khr::this_nd_item<3>(); }

// Each instance of this function has memory of its own, however often it is called.
template <class Bytes> void* local_bytes() {
  return sycl::ext::oneapi::group_local_memory_for_overwrite<Bytes>(nd_item().get_group()).get();
}

// cuport's plug-in can repeat a launch past SYCL. With none, it ends a run of repeats.
template <class... T> bool repeat(T... launch) {
  static void* found = ::dlsym(::dlopen("libur_adapter_cuda.so.0", RTLD_LAZY | RTLD_NOLOAD),
                               sizeof...(T) ? "cuport_repeat" : "cuport_end_repeats");
  return found && reinterpret_cast<bool (*)(T...)>(found)(launch...);
}

CUPORT_UNOPTIMISED_BEGIN
// DPC++ ranks a device 1000 higher if the program has code for it.
inline sycl::device best_device() {
  sycl::device best(sycl::default_selector_v);
  auto* text = "This program has no code for %s. Build it with its vendor in CUPORT_TARGETS.\n";
  for (const sycl::device& d : sycl::device::get_devices())
    if ((d == best || d.is_gpu()) && sycl::default_selector_v(d) < 1000)
      if (!sycl::get_kernel_ids().empty())
        ::fprintf(stderr, text, d.get_info<sycl::info::device::name>().c_str());
  return best;
}

sycl::queue make_queue(const sycl::context& context, const sycl::device& device, auto... more) {
  using namespace sycl::property::queue; // Profiling slows each submission, and fails on FPGAs.
  auto rethrow = [](sycl::exception_list errors) { std::rethrow_exception(*errors.begin()); };
  if (device.has(sycl::aspect::ext_oneapi_queue_profiling_tag) || device.is_accelerator())
    return sycl::queue(context, device, rethrow, {in_order(), more...});
  return sycl::queue(context, device, rethrow, {in_order(), enable_profiling(), more...});
}
CUPORT_UNOPTIMISED_END

} // namespace cuport::backend
