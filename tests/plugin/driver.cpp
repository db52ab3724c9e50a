// A stand-in for NVIDIA's driver or, with CUPORT_AMD, for AMD's HIP runtime. It is compiled against
// the vendor's header, so the plug-in meets the real signatures and numbers. It does all work at
// once, in the host's memory, and runs no kernel.
//
//   STAND_IN_LOG      a file to which each call adds a line
//   STAND_IN_FAIL     NAME=CODE: the call with this name, less the vendor's prefix, gives that code
//   STAND_IN_VERSION  the driver's major version
//   STAND_IN_GPUS     how many there are
//
// A program may set `stand_in_on_launch`, to see a launch's arguments, and `stand_in_busy` to a
// stream that is never idle.

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#ifdef CUPORT_AMD
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define PICK(nvidia, amd) amd
#else
#include <cuda.h>
#define PICK(nvidia, amd) nvidia
#endif

using result = PICK(CUresult, hipError_t);
using context = PICK(CUcontext, hipCtx_t);
using stream = PICK(CUstream, hipStream_t);
using event = PICK(CUevent, hipEvent_t);
using module = PICK(CUmodule, hipModule_t);
using function = PICK(CUfunction, hipFunction_t);
using graph = PICK(CUgraph, hipGraph_t);
using executable = PICK(CUgraphExec, hipGraphExec_t);
using address = PICK(CUdeviceptr, void*);
using const_address = PICK(CUdeviceptr, const void*);
using work = std::vector<std::function<void()>>;

extern "C" {
void (*stand_in_on_launch)(void** arguments) = nullptr;
void* stand_in_busy = nullptr;
}

namespace {

constexpr size_t memory_size = 1 << 30;
constexpr int static_shared = 1024, max_shared = PICK(227, 64) << 10;
enum kind { host = 1, device, managed };

struct allocation {
  size_t size;
  kind type;
  int device;
};
struct kernel {
  std::string name;
  int dynamic_limit = PICK(48 << 10, max_shared) - static_shared;
};
struct state {
  std::recursive_mutex mutex;
  std::map<char*, allocation> allocations;
  std::map<std::string, char*> variables;
  std::map<stream, work*> captures;
  double milliseconds = 0; // each launch takes one
  int fault = 0;
  bool has_launched = false;
}& all = *new state;
thread_local int current = -1;

int setting(const char* name, int otherwise) {
  return getenv(name) ? atoi(getenv(name)) : otherwise;
}

void log(const char* format, ...) {
  static FILE* file = getenv("STAND_IN_LOG") ? fopen(getenv("STAND_IN_LOG"), "a") : nullptr;
  if (!file)
    return;
  va_list values;
  va_start(values, format);
  vfprintf(file, format, values);
  fflush(file);
  va_end(values);
}

// As with the real ones, a kernel's fault fails all later work, and work needs a current device.
template <class Body> result serve(const char* name, bool is_work, Body body) {
  std::lock_guard lock(all.mutex);
  log("\n%s", name);
  const char* failing = getenv("STAND_IN_FAIL");
  all.has_launched |= !strcmp(name, "LaunchKernel");
  if (size_t size = strlen(name);
      failing && !strncmp(failing, name, size) && failing[size] == '=') {
    int code = atoi(failing + size + 1);
    if (code != PICK(CUDA_ERROR_ILLEGAL_ADDRESS, hipErrorIllegalAddress))
      return result(code);
    if (all.has_launched) // Only a kernel can fault.
      return result(all.fault = code);
  }
  if (is_work && (all.fault || current < 0))
    return result(all.fault ? all.fault : PICK(CUDA_ERROR_INVALID_CONTEXT, hipErrorInvalidContext));
  if constexpr (std::is_void_v<decltype(body())>)
    return body(), result(0);
  else
    return result(body());
}

void submit(stream in, std::function<void()> action) {
  auto capture = all.captures.find(in);
  capture == all.captures.end() ? action() : capture->second->push_back(action);
}

template <class Address> int allocate(Address* to, size_t size, kind type) {
  if (size > memory_size)
    return PICK(CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory);
  // No better aligned than the real ones promise.
  char* start = (char*)aligned_alloc(512, (size + 1023) / 512 * 512) + 256;
  all.allocations[start] = {size, type, current};
  *to = Address(start);
  return 0;
}

int release(char* start, bool on_host) {
  auto found = all.allocations.find(start);
  if (found == all.allocations.end() || (found->second.type == host) != on_host)
    abort();
  all.allocations.erase(found);
  free(start - 256);
  return 0;
}

template <class T> void set(address to, T value, size_t count, stream in) {
  if (size_t(to) % sizeof(T))
    abort();
  submit(in, [=] { std::fill_n((T*)to, count, value); });
}

void copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
          stream in) {
  submit(in, [=] {
    for (size_t y = 0; y < rows; ++y)
      memcpy((char*)to + y * to_pitch, (const char*)from + y * from_pitch, width);
  });
}

int launch(function f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
           unsigned shared, stream in, void** arguments) {
  auto& k = *(kernel*)f;
  if (int(shared) > k.dynamic_limit || bx * by * bz > 512)
    return PICK(CUDA_ERROR_INVALID_VALUE, hipErrorInvalidValue);
  log(" %s grid=%u,%u,%u block=%u,%u,%u shared=%u", k.name.c_str(), gx, gy, gz, bx, by, bz, shared);
  if (stand_in_on_launch)
    stand_in_on_launch(arguments);
  submit(in, [] { all.milliseconds += 1; });
  return 0;
}

int attribute(int which) {
#define IS(nvidia, amd) case PICK(CU_DEVICE_ATTRIBUTE_##nvidia, hipDeviceAttribute##amd)
  // clang-format off
  switch (which) {
  IS(MAX_THREADS_PER_BLOCK, MaxThreadsPerBlock): IS(MAX_BLOCK_DIM_X, MaxBlockDimX): IS(MAX_BLOCK_DIM_Y, MaxBlockDimY): return 1024;
  IS(MAX_BLOCK_DIM_Z, MaxBlockDimZ): return 64;
  IS(MAX_GRID_DIM_X, MaxGridDimX): return INT32_MAX;
  IS(MAX_GRID_DIM_Y, MaxGridDimY): IS(MAX_GRID_DIM_Z, MaxGridDimZ): return 65535;
  IS(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, MaxSharedMemoryPerBlock): return max_shared;
  IS(TOTAL_CONSTANT_MEMORY, TotalConstantMemory): IS(MAX_REGISTERS_PER_BLOCK, MaxRegistersPerBlock): return 65536;
  IS(WARP_SIZE, WarpSize): return PICK(32, 64);
  IS(CLOCK_RATE, ClockRate): return 1500000;
  IS(MULTIPROCESSOR_COUNT, MultiprocessorCount): return 10;
  IS(MEMORY_CLOCK_RATE, MemoryClockRate): return 2000000;
  IS(GLOBAL_MEMORY_BUS_WIDTH, MemoryBusWidth): return 384;
  IS(L2_CACHE_SIZE, L2CacheSize): return 4 << 20;
  IS(COMPUTE_CAPABILITY_MAJOR, ComputeCapabilityMajor): return 8;
  IS(COMPUTE_CAPABILITY_MINOR, ComputeCapabilityMinor): return 6;
  IS(MANAGED_MEMORY, ManagedMemory): IS(CONCURRENT_MANAGED_ACCESS, ConcurrentManagedAccess): IS(COOPERATIVE_LAUNCH, CooperativeLaunch): return 1;
  IS(ECC_ENABLED, EccEnabled): IS(HOST_NATIVE_ATOMIC_SUPPORTED, HostNativeAtomicSupported): IS(PAGEABLE_MEMORY_ACCESS, PageableMemoryAccess): return 0;
  default: abort();
  }
  // clang-format on
}

void describe(const char* pointer, int which, void* answer) {
  auto found = all.allocations.upper_bound((char*)pointer);
  if (found == all.allocations.begin())
    return;
  auto [start, block] = *--found;
  if (pointer >= start + block.size)
    return;
#undef IS
#define IS(name) case PICK(CU_POINTER_ATTRIBUTE_##name, HIP_POINTER_ATTRIBUTE_##name)
  // clang-format off
  switch (which) {
  IS(MEMORY_TYPE): *(unsigned*)answer = block.type == host ? host : device; break;
  IS(IS_MANAGED): *(unsigned*)answer = block.type == managed; break;
  IS(DEVICE_ORDINAL): *(int*)answer = block.device; break;
  IS(RANGE_START_ADDR): *(char**)answer = start; break;
  IS(RANGE_SIZE): *(size_t*)answer = block.size; break;
  default: abort();
  }
  // clang-format on
}

int function_attribute(kernel& k, int which) {
#undef IS
#define IS(name) case PICK(CU_FUNC_ATTRIBUTE_##name, HIP_FUNC_ATTRIBUTE_##name)
  // clang-format off
  switch (which) {
  IS(MAX_THREADS_PER_BLOCK): return 512;
  IS(SHARED_SIZE_BYTES): return static_shared;
  IS(LOCAL_SIZE_BYTES): return 24;
  IS(NUM_REGS): return 40;
  IS(MAX_DYNAMIC_SHARED_SIZE_BYTES): return k.dynamic_limit;
  default: abort();
  }
  // clang-format on
}

} // namespace

// A call is logged under NVIDIA's name for it, for both vendors.
#define DEFINE(is_work, name, amd, parameters, ...)                                                \
  extern "C" result PICK(cu##name, hip##amd) parameters {                                          \
    return serve(#name, is_work, [&] { __VA_ARGS__; });                                            \
  }
#define ASK(...) DEFINE(false, __VA_ARGS__)
#define DO(...) DEFINE(true, __VA_ARGS__)
#define SHAPE                                                                                      \
  function f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,        \
      unsigned shared, stream in, void **arguments

// clang-format off
ASK(Init, Init, (unsigned))
ASK(DriverGetVersion, DriverGetVersion, (int* to), *to = setting("STAND_IN_VERSION", PICK(13, 6)) * PICK(1000, 10000000))
ASK(GetErrorString, DrvGetErrorString, (result, const char** to), *to = "the stand-in's text")
ASK(DeviceGetCount, GetDeviceCount, (int* to), *to = setting("STAND_IN_GPUS", 1))
ASK(DeviceGetAttribute, DeviceGetAttribute, (int* to, PICK(CUdevice_attribute, hipDeviceAttribute_t) which, int), *to = attribute(which))
ASK(DeviceGetName, DeviceGetName, (char* to, int room, int index), snprintf(to, room, "Stand-in %d", index))
ASK(DeviceGetPCIBusId, DeviceGetPCIBusId, (char* to, int room, int index), snprintf(to, room, "0000:0%d:00.0", index))
ASK(DeviceGetUuid_v2, DeviceGetUuid, (PICK(CUuuid, hipUUID)* to, int index), memset(to, index + 1, sizeof *to))
ASK(DeviceTotalMem, DeviceTotalMem, (size_t* to, int), *to = memory_size)
ASK(DeviceGetP2PAttribute, DeviceGetP2PAttribute, (int* to, PICK(CUdevice_P2PAttribute, hipDeviceP2PAttr) which, int, int),
    *to = which == PICK(CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, hipDevP2PAttrAccessSupported))
ASK(DevicePrimaryCtxRetain, DevicePrimaryCtxRetain, (context* to, int index), *to = context(index + 1L))
ASK(PointerGetAttributes, DrvPointerGetAttributes, (unsigned count, PICK(CUpointer_attribute, hipPointer_attribute)* which, void** to, address pointer),
    for (unsigned i = 0; i < count; ++i) describe((char*)pointer, which[i], to[i]))

DO(MemGetInfo, MemGetInfo, (size_t* left, size_t* total), *left = memory_size / 2, *total = memory_size)
DO(MemAlloc, Malloc, (address* to, size_t size), return allocate(to, size, device))
DO(MemAllocManaged, MallocManaged, (address* to, size_t size, unsigned), return allocate(to, size, managed))
DO(MemHostAlloc, HostMalloc, (void** to, size_t size, unsigned), return allocate(to, size, host))
DO(MemFree, Free, (address start), return release((char*)start, false))
DO(MemFreeHost, HostFree, (void* start), return release((char*)start, true))
DO(MemsetD8Async, MemsetD8Async, (address to, unsigned char value, size_t count, stream in), set(to, value, count, in))
DO(MemsetD16Async, MemsetD16Async, (address to, unsigned short value, size_t count, stream in), set(to, value, count, in))
DO(MemsetD32Async, MemsetD32Async, (address to, PICK(unsigned, int) value, size_t count, stream in), set(to, value, count, in))
DO(MemPrefetchAsync, MemPrefetchAsync, (const_address, size_t size, int to, stream), log(" %zu to %d", size, to))
DO(MemAdvise, MemAdvise, (const_address, size_t, PICK(CUmem_advise, hipMemoryAdvise) advice, int),
   log(advice == PICK(CU_MEM_ADVISE_SET_READ_MOSTLY, hipMemAdviseSetReadMostly) ? " read-mostly" : " other"))

DO(CtxGetStreamPriorityRange, DeviceGetStreamPriorityRange, (int* least, int* greatest), *least = 0, *greatest = -5)
DO(StreamCreateWithPriority, StreamCreateWithPriority, (stream* to, unsigned flags, int priority),
   *to = stream(new int(current)), log(" flags=%u priority=%d", flags, priority))
DO(StreamDestroy, StreamDestroy, (stream s), delete (int*)s)
extern "C" result PICK(cuStreamQuery, hipStreamQuery)(stream in) {
  result served = serve("StreamQuery", true, [] {});
  return in && in == stand_in_busy ? PICK(CUDA_ERROR_NOT_READY, hipErrorNotReady) : served;
}
DO(StreamSynchronize, StreamSynchronize, (stream s), return s && *(int*)s != current ? PICK(CUDA_ERROR_INVALID_HANDLE, hipErrorInvalidHandle) : 0)
DO(StreamWaitEvent, StreamWaitEvent, (stream, event, unsigned))

DO(EventCreate, EventCreateWithFlags, (event* to, unsigned flags), *to = event(new double(flags == PICK(CU_EVENT_DISABLE_TIMING, hipEventDisableTiming) ? -1 : 0)))
DO(EventDestroy, EventDestroy, (event e), delete (double*)e)
DO(EventRecord, EventRecord, (event e, stream), if (*(double*)e >= 0) *(double*)e = all.milliseconds)
DO(EventQuery, EventQuery, (event))
DO(EventSynchronize, EventSynchronize, (event))
#undef cuEventElapsedTime
DO(EventElapsedTime, EventElapsedTime, (float* to, event from, event until),
   *to = *(double*)until - *(double*)from; return *(double*)from < 0 || *(double*)until < 0)

DO(ModuleLoadData, ModuleLoadData, (module* to, const void* code), *to = module(new int);
   return memcmp(code, PICK("\x50\xed\x55\xba", "__CL"), 4) ? PICK(CUDA_ERROR_INVALID_IMAGE, hipErrorInvalidImage) : 0)
DO(ModuleUnload, ModuleUnload, (module m), delete (int*)m)
DO(ModuleGetFunction, ModuleGetFunction, (function* to, module, const char* name), *to = function(new kernel{name}))
DO(ModuleGetGlobal, ModuleGetGlobal, (address* to, size_t* size, module, const char* name),
   log(" %s", name); char*& place = all.variables[name]; if (!place) allocate(&place, 64, device); *to = address(place), *size = 64)
DO(FuncGetAttribute, FuncGetAttribute, (int* to, PICK(CUfunction_attribute, hipFunction_attribute) which, function f), *to = function_attribute(*(kernel*)f, which))
DO(OccupancyMaxActiveBlocksPerMultiprocessor, ModuleOccupancyMaxActiveBlocksPerMultiprocessor, (int* to, function, int threads, size_t), *to = 2048 / threads)
DO(LaunchKernel, ModuleLaunchKernel, (SHAPE, void**), return launch(f, gx, gy, gz, bx, by, bz, shared, in, arguments))
DO(LaunchCooperativeKernel, ModuleLaunchCooperativeKernel, (SHAPE), return launch(f, gx, gy, gz, bx, by, bz, shared, in, arguments))

DO(StreamBeginCapture, StreamBeginCapture, (stream s, PICK(CUstreamCaptureMode, hipStreamCaptureMode)), all.captures[s] = new work)
DO(StreamEndCapture, StreamEndCapture, (stream s, graph* to), *to = graph(all.captures[s]), all.captures.erase(s))
DO(GraphDestroy, GraphDestroy, (graph g), delete (work*)g)
DO(GraphInstantiateWithFlags, GraphInstantiateWithFlags, (executable* to, graph g, unsigned long long), *to = executable(new work(*(work*)g)))
DO(GraphLaunch, GraphLaunch, (executable g, stream), for (auto& action : *(work*)g) action())
DO(GraphExecDestroy, GraphExecDestroy, (executable g), delete (work*)g)

#ifdef CUPORT_AMD
ASK(, GetDevicePropertiesR0600, (char* to, int), strcpy(to, "not gfx1"), strcpy(to + 1160, "gfx90a:sramecc+:xnack-"))
ASK(CtxSetCurrent, SetDevice, (int index), current = index)
DO(CtxEnablePeerAccess, DeviceEnablePeerAccess, (int peer, unsigned), log(" %d to %d", current, peer))
DO(CtxDisablePeerAccess, DeviceDisablePeerAccess, (int))
DO(MemcpyAsync, MemcpyAsync, (void* to, const void* from, size_t size, hipMemcpyKind kind, stream in),
   copy(to, 0, from, 0, size, 1, in); return kind != hipMemcpyDefault)
DO(Memcpy2DAsync, Memcpy2DAsync, (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows, hipMemcpyKind, stream in),
   copy(to, to_pitch, from, from_pitch, width, rows, in))
#else
ASK(CtxGetCurrent, , (context* to), *to = context(current + 1L))
ASK(CtxSetCurrent, , (context c), current = long(c) - 1)
DO(CtxEnablePeerAccess, , (context peer, unsigned), log(" %d to %ld", current, long(peer) - 1))
DO(CtxDisablePeerAccess, , (context))
DO(FuncSetAttribute, , (function f, CUfunction_attribute, int bytes), ((kernel*)f)->dynamic_limit = bytes)
DO(MemcpyAsync, , (address to, address from, size_t size, stream in), copy((void*)to, 0, (void*)from, 0, size, 1, in))
DO(Memcpy2DAsync, , (const CUDA_MEMCPY2D* c, stream in),
   copy(c->dstMemoryType == CU_MEMORYTYPE_HOST ? c->dstHost : (void*)c->dstDevice, c->dstPitch,
        c->srcMemoryType == CU_MEMORYTYPE_HOST ? c->srcHost : (void*)c->srcDevice, c->srcPitch, c->WidthInBytes, c->Height, in))
#endif
// clang-format on
