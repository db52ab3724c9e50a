// A Unified Runtime adapter, through which DPC++'s SYCL runtime runs programs on NVIDIA's GPUs or,
// with CUPORT_AMD defined, on AMD's. This file hands the loader its tables of entry points.
//
// An entry point is a function in `namespace plugin` with the name that ur_api.h gives it. It
// returns nothing and throws its failure, and may take its last arguments as one structure.

#include "graph.hpp"

#include <tuple>

namespace plugin {
namespace {

template <class T>
constexpr bool is_bundle =
    std::is_same_v<T, reply> || std::is_same_v<T, ordering> || std::is_same_v<T, edges>;

template <class... Own, class Given, size_t... First, size_t... Last>
void call_bundled(void (*own)(Own...), const Given& given, std::index_sequence<First...>,
                  std::index_sequence<Last...>) {
  own(std::get<First>(given)..., {std::get<sizeof...(First) + Last>(given)...});
}

template <class... Own, class... Given> void call(void (*own)(Own...), Given... given) {
  constexpr size_t first = sizeof...(Own) - 1;
  if constexpr ((is_bundle<Own> || ...)) {
    call_bundled(own, std::tuple(given...), std::make_index_sequence<first>(),
                 std::make_index_sequence<sizeof...(Given) - first>());
  } else {
    static_assert((std::is_same_v<Own, Given> && ...), "the signature differs from ur_api.h's");
    own(given...);
  }
}

template <auto Own, class... Args> ur_result_t guarded(Args... args) noexcept {
  try {
    call(Own, args...);
    return UR_RESULT_SUCCESS;
  } catch (ur_result_t failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  } catch (...) {
    return UR_RESULT_ERROR_UNKNOWN;
  }
}

enum slot {
#define _UR_API(name) slot_##name,
#include <ur_api_funcs.def>
#undef _UR_API
};

constexpr const char* names[] = {
#define _UR_API(name) #name,
#include <ur_api_funcs.def>
#undef _UR_API
};

ur_result_t refuse(std::string_view function) {
  constexpr std::pair<const char*, const char*> features[] = {
      {"Image", "images"},
      {"Sampler", "images"},
      {"VirtualMem", "virtual memory"},
      {"PhysicalMem", "virtual memory"},
      {"Pool", "memory pools"},
      {"AllocExp", "pitched, stream-ordered and exportable allocations"},
      {"HostPipe", "pipes"},
      {"Map", "mapping buffers"},
      {"AppendMemBuffer", "copying buffers in graphs"},
      {"Update", "updating graphs"},
      {"Partition", "sub-devices"},
      {"urProgram", "compiling and linking at run time"},
      {"WithNativeHandle", "adopting this kind of native object"},
      {"", "this part of SYCL"},
  };
  auto* feature = std::find_if(std::begin(features), std::end(features), [&](auto& listed) {
    return function.find(listed.first) != function.npos;
  });
  say(std::string("unsupported: ") + feature->second + " (" + std::string(function) + ")");
  return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

template <slot Slot, class... Args> ur_result_t unsupported(Args...) noexcept {
  return refuse(names[Slot]);
}

// Where this namespace lacks a name, `Found` is ur_api.h's declaration.
template <slot Slot, auto Found, class... Args> void* entry_point(ur_result_t (*)(Args...)) {
  if constexpr (std::is_same_v<decltype(Found), ur_result_t (*)(Args...)>)
    return reinterpret_cast<void*>(unsupported<Slot, Args...>);
  else
    return reinterpret_cast<void*>(guarded<Found, Args...>);
}

// ur_api_funcs.def lists the functions table by table, as the loader lays them out. But the loader
// of DPC++ 2025.3 has a place for one more, which its headers leave out.
constexpr size_t place(slot of) { return of + (of >= slot_urEnqueueNativeCommandExp); }

const auto table = [] {
  std::array<void*, std::size(names) + 1> all = {};
#define _UR_API(name)                                                                              \
  all[place(slot_##name)] = entry_point<slot_##name, name>(static_cast<decltype(&::name)>(nullptr));
#include <ur_api_funcs.def>
#undef _UR_API
  return all;
}();

ur_result_t hand_over(ur_api_version_t version, void** to, slot first, slot end) {
  if (version != UR_API_VERSION_CURRENT)
    return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
  std::copy(&table[place(first)], &table[place(end)], to);
  return UR_RESULT_SUCCESS;
}

} // namespace

const void* entry_points() { return table.data(); }

// The entry points are not exported: the loader has functions with the entry points' names.
#define TABLE(name, first, end)                                                                    \
  extern "C" [[gnu::visibility("default")]] ur_result_t urGet##name##ProcAddrTable(                \
      ur_api_version_t version, void** to) {                                                       \
    return hand_over(version, to, slot_ur##first, slot_ur##end);                                   \
  }

TABLE(Adapter, AdapterGet, PlatformGet)
TABLE(Platform, PlatformGet, ContextCreate)
TABLE(Context, ContextCreate, EventGetInfo)
TABLE(Event, EventGetInfo, ProgramCreateWithIL)
TABLE(Program, ProgramCreateWithIL, ProgramBuildExp)
TABLE(ProgramExp, ProgramBuildExp, KernelCreate)
TABLE(Kernel, KernelCreate, QueueGetInfo)
TABLE(Queue, QueueGetInfo, SamplerCreate)
TABLE(Sampler, SamplerCreate, MemImageCreate)
TABLE(Mem, MemImageCreate, PhysicalMemCreate)
TABLE(PhysicalMem, PhysicalMemCreate, EnqueueKernelLaunch)
TABLE(Enqueue, EnqueueKernelLaunch, EnqueueUSMDeviceAllocExp)
TABLE(EnqueueExp, EnqueueUSMDeviceAllocExp, USMHostAlloc)
TABLE(USM, USMHostAlloc, USMPoolCreateExp)
TABLE(USMExp, USMPoolCreateExp, BindlessImagesUnsampledImageHandleDestroyExp)
TABLE(BindlessImagesExp, BindlessImagesUnsampledImageHandleDestroyExp, CommandBufferCreateExp)
TABLE(CommandBufferExp, CommandBufferCreateExp, MemoryExportAllocExportableMemoryExp)
TABLE(MemoryExportExp, MemoryExportAllocExportableMemoryExp, UsmP2PEnablePeerAccessExp)
TABLE(UsmP2PExp, UsmP2PEnablePeerAccessExp, VirtualMemGranularityGetInfo)
TABLE(VirtualMem, VirtualMemGranularityGetInfo, DeviceGet)
TABLE(Device, DeviceGet, LoaderConfigCreate)

} // namespace plugin
