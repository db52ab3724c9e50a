// The vendor's driver, which is opened at run time: CUDA's driver API, or HIP.
#pragma once

#include "failure.hpp"

#include <atomic>
#include <cstdlib>
#include <dlfcn.h>

namespace plugin::driver {

// The two have the same numbers for these.
enum code {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  shut_down = 4,
  stub_library = 34,
  no_device = 100,
  no_code_for_device = 209,
  code_too_new = 222,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  out_of_resources = 701,
  timeout = 702,
  peer_already_enabled = 704,
  assertion = 710,
  stack_overflow = 714,
  launch_failed = 719,
};

enum class device_attribute {
  max_threads = by_vendor(1, 56),
  max_block_x = by_vendor(2, 26), // y and z follow
  max_grid_x = by_vendor(5, 29),  // y and z follow
  max_shared_memory = by_vendor(97, 74),
  constant_memory = by_vendor(9, 83),
  warp_size = by_vendor(10, 87),
  max_registers = by_vendor(12, 71),
  kilohertz = by_vendor(13, 5),
  multiprocessors = by_vendor(16, 63),
  error_correction = by_vendor(32, 0),
  memory_kilohertz = by_vendor(36, 60),
  memory_bus_bits = by_vendor(37, 59),
  cache_size = by_vendor(38, 19),
  major = by_vendor(75, 23),
  minor = by_vendor(76, 61),
  managed_memory = by_vendor(83, 24),
  host_atomics = by_vendor(86, 15),
  pageable_access = by_vendor(88, 65),
  concurrent_managed_access = by_vendor(89, 9),
  cooperative_launch = by_vendor(95, 10),
};
enum class function_attribute { max_threads, shared, local = 3, registers, max_dynamic_shared = 8 };
enum class pointer_attribute { type = 2, is_managed = 8, device, start = 11, size };
enum class peer_attribute { access = by_vendor(2, 1), atomics = by_vendor(3, 2) };
enum memory_type : unsigned { host_memory = 1, device_memory, any_memory = 4 };

using context = struct context_*;
using stream = struct stream_*;
using event = struct event_*;
using module = struct module_*;
using function = struct function_*;
using graph = struct graph_*;
using executable = struct executable_*;

inline void* library = nullptr;

[[noreturn]] inline void fail_with(int code, const char* call);

// One of the driver's functions, by its name for each vendor. It is looked up when first called.
template <class... Args> class call {
  const char* name;
  std::atomic<int (*)(Args...)> address = nullptr;

public:
  constexpr call(const char* nvidia, const char* amd) : name(by_vendor(nvidia, amd)) {}

  int attempt(Args... args) {
    auto found = address.load(std::memory_order_relaxed);
    if (!found) {
      address = found = reinterpret_cast<int (*)(Args...)>(dlsym(library, name));
      if (!found)
        fail(UR_RESULT_ERROR_UNSUPPORTED_VERSION,
             std::string("the driver is too old: it lacks ") + name);
    }
    return found(args...);
  }

  // Throws unless it succeeds, or gives the code that is `allowed`. A program's static destructors
  // may still wait and release after the driver has shut down.
  bool operator()(Args... args, code allowed = shut_down) {
    int result = attempt(args...);
    if (result != success && result != allowed && result != shut_down)
      fail_with(result, name);
    return result == success || result == shut_down;
  }
};

// clang-format off
inline call<unsigned> init{"cuInit", "hipInit"};
inline call<int*> version{"cuDriverGetVersion", "hipDriverGetVersion"};
inline call<int, const char**> error_text{"cuGetErrorString", "hipDrvGetErrorString"};

inline call<int*> device_count{"cuDeviceGetCount", "hipGetDeviceCount"};
inline call<int*, device_attribute, int> device_get{"cuDeviceGetAttribute", "hipDeviceGetAttribute"};
inline call<char*, int, int> device_name{"cuDeviceGetName", "hipDeviceGetName"};
inline call<char*, int, int> device_address{"cuDeviceGetPCIBusId", "hipDeviceGetPCIBusId"};
inline call<void*, int> device_uuid{"cuDeviceGetUuid_v2", "hipDeviceGetUuid"};
inline call<size_t*, int> device_size{"cuDeviceTotalMem_v2", "hipDeviceTotalMem"};
inline call<int*, peer_attribute, int, int> peer_get{"cuDeviceGetP2PAttribute", "hipDeviceGetP2PAttribute"};
inline call<context*, int> primary_context{"cuDevicePrimaryCtxRetain", "hipDevicePrimaryCtxRetain"};

inline call<size_t*, size_t*> memory_left{"cuMemGetInfo_v2", "hipMemGetInfo"};
inline call<void**, size_t> allocate{"cuMemAlloc_v2", "hipMalloc"};
inline call<void**, size_t, unsigned> allocate_managed{"cuMemAllocManaged", "hipMallocManaged"};
inline call<void**, size_t, unsigned> allocate_host{"cuMemHostAlloc", "hipHostMalloc"};
inline call<void*> free{"cuMemFree_v2", "hipFree"};
inline call<void*> free_host{"cuMemFreeHost", "hipHostFree"};
inline call<unsigned, const pointer_attribute*, void**, const void*> pointer_get{"cuPointerGetAttributes", "hipDrvPointerGetAttributes"};
inline call<void*, uint8_t, size_t, stream> set_8{"cuMemsetD8Async", "hipMemsetD8Async"};
inline call<void*, uint16_t, size_t, stream> set_16{"cuMemsetD16Async", "hipMemsetD16Async"};
inline call<void*, uint32_t, size_t, stream> set_32{"cuMemsetD32Async", "hipMemsetD32Async"};
inline call<const void*, size_t, int, stream> prefetch{"cuMemPrefetchAsync", "hipMemPrefetchAsync"};
inline call<const void*, size_t, int, int> advise{"cuMemAdvise", "hipMemAdvise"};

inline call<int*, int*> priorities{"cuCtxGetStreamPriorityRange", "hipDeviceGetStreamPriorityRange"};
inline call<stream*, unsigned, int> stream_create{"cuStreamCreateWithPriority", "hipStreamCreateWithPriority"};
inline call<stream> stream_destroy{"cuStreamDestroy_v2", "hipStreamDestroy"};
inline call<stream> stream_query{"cuStreamQuery", "hipStreamQuery"};
inline call<stream> stream_wait{"cuStreamSynchronize", "hipStreamSynchronize"};
inline call<stream, event, unsigned> stream_follow{"cuStreamWaitEvent", "hipStreamWaitEvent"};

inline call<event*, unsigned> event_create{"cuEventCreate", "hipEventCreateWithFlags"};
inline call<event> event_destroy{"cuEventDestroy_v2", "hipEventDestroy"};
inline call<event, stream> event_record{"cuEventRecord", "hipEventRecord"};
inline call<event> event_query{"cuEventQuery", "hipEventQuery"};
inline call<event> event_wait{"cuEventSynchronize", "hipEventSynchronize"};
inline call<float*, event, event> event_interval{"cuEventElapsedTime", "hipEventElapsedTime"};

inline call<module*, const void*> module_load{"cuModuleLoadData", "hipModuleLoadData"};
inline call<module> module_unload{"cuModuleUnload", "hipModuleUnload"};
inline call<function*, module, const char*> module_function{"cuModuleGetFunction", "hipModuleGetFunction"};
inline call<void**, size_t*, module, const char*> module_variable{"cuModuleGetGlobal_v2", "hipModuleGetGlobal"};
inline call<int*, function_attribute, function> function_get{"cuFuncGetAttribute", "hipFuncGetAttribute"};
inline call<int*, function, int, size_t> occupancy{"cuOccupancyMaxActiveBlocksPerMultiprocessor", "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"};

template <class... More> using launch_call = call<function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, stream, void**, More...>;
inline launch_call<void**> launch{"cuLaunchKernel", "hipModuleLaunchKernel"};
inline launch_call<> launch_cooperative{"cuLaunchCooperativeKernel", "hipModuleLaunchCooperativeKernel"};

inline call<stream, int> capture_begin{"cuStreamBeginCapture_v2", "hipStreamBeginCapture"};
inline call<stream, graph*> capture_end{"cuStreamEndCapture", "hipStreamEndCapture"};
inline call<graph> graph_destroy{"cuGraphDestroy", "hipGraphDestroy"};
inline call<executable*, graph, unsigned long long> graph_instantiate{"cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags"};
inline call<executable, stream> graph_launch{"cuGraphLaunch", "hipGraphLaunch"};
inline call<executable> executable_destroy{"cuGraphExecDestroy", "hipGraphExecDestroy"};
// clang-format on

inline void fail_with(int code, const char* call) {
  const char* text = nullptr;
  error_text.attempt(code, &text);
  std::string what = std::string(text ? text : "unknown") + " (error " + std::to_string(code) + ")";
  if (code == illegal_address || code == timeout || code == assertion ||
      (code >= stack_overflow && code <= launch_failed))
    fail(UR_RESULT_ERROR_DEVICE_LOST, "a kernel has failed: " + what);
  what = std::string(call) + " failed: " + what;
  fail(code == out_of_memory      ? UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
       : code == out_of_resources ? UR_RESULT_ERROR_OUT_OF_RESOURCES
       : code == invalid_value    ? UR_RESULT_ERROR_INVALID_ARGUMENT
                                  : UR_RESULT_ERROR_UNKNOWN,
       what);
}

// A block of `rows` rows of `width` bytes, in memory of any kind.
struct rectangle {
  void* to;
  size_t to_pitch;
  const void* from;
  size_t from_pitch, width, rows;
};

} // namespace plugin::driver

// What differs by more than a name.
#ifdef CUPORT_AMD
#include "amd.hpp"
#else
#include "nvidia.hpp"
#endif
