// An OpenCL layer that gives PoCL what migrated programs need: local memory of each group's own,
// variables that the host sets, and a refusal of the kernels whose operations on warps it would get
// wrong.
#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include "divergence.hpp"
#include "setters.hpp"

#include <cstdio>
#include <mutex>
#include <string_view>

namespace {

cl_icd_dispatch below, own;

// The support headers look for this name.
constexpr std::string_view pocl_name = "Portable Computing Language";
constexpr char layered_name[] = "Portable Computing Language, with cuport's layer";

std::mutex mutex;
auto& refused_kernels = *new std::set<std::string>;

cl_int reply(const void* value, size_t size, size_t room, void* to, size_t* size_to) {
  if (to && room < size)
    return CL_INVALID_VALUE;
  if (to)
    std::memcpy(to, value, size);
  if (size_to)
    *size_to = size;
  return CL_SUCCESS;
}

template <class Query, class Object> std::string text_of(Query query, Object object, cl_uint what) {
  size_t size = 0;
  query(object, what, 0, nullptr, &size);
  std::string text(size, 0);
  query(object, what, size, text.data(), nullptr);
  return text.c_str();
}

bool is_pocl(cl_platform_id platform) {
  return text_of(below.clGetPlatformInfo, platform, CL_PLATFORM_NAME) == pocl_name;
}

bool is_pocl(cl_context context) {
  size_t size = 0;
  below.clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, nullptr, &size);
  std::vector<cl_device_id> devices(size / sizeof(cl_device_id) + 1);
  below.clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices.data(), nullptr);
  cl_platform_id platform = nullptr;
  below.clGetDeviceInfo(devices[0], CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr);
  return platform && is_pocl(platform);
}

cl_int describe_platform(cl_platform_id platform, cl_platform_info what, size_t room, void* to,
                         size_t* size) {
  if (what == CL_PLATFORM_NAME && is_pocl(platform))
    return reply(layered_name, sizeof layered_name, room, to, size);
  return below.clGetPlatformInfo(platform, what, room, to, size);
}

// PoCL's translator does not know the language that DPC++ names. PoCL then takes local variables
// for global ones, which the work-groups that run side by side share.
void rename_language(spirv::module& module) {
  constexpr spirv::word opencl_cxx = 4, cxx_for_opencl = 6;
  for (spirv::instruction& it : module.all)
    if (it.code == spirv::op::source && it[0] == opencl_cxx)
      it.operands[0] = cxx_for_opencl;
}

cl_program create_program(cl_context context, const void* code, size_t size, cl_int* error) {
  spirv::module module(code, code && is_pocl(context) ? size : 0);
  if (module.all.empty())
    return below.clCreateProgramWithIL(context, code, size, error);
  spirv::divergence divergence(module);
  for (const spirv::instruction& it : module.all)
    if (it.code == spirv::op::entry_point && divergence.splits_around_warps(it[1])) {
      std::lock_guard lock(mutex);
      refused_kernels.insert(it.text_at(2));
    }
  rename_language(module);
  spirv::add_setters(module);
  spirv::words changed = module.binary();
  return below.clCreateProgramWithIL(context, changed.data(), changed.size() * 4, error);
}

bool is_refused(cl_kernel kernel) {
  cl_context context = nullptr;
  below.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof context, &context, nullptr);
  std::lock_guard lock(mutex);
  return !refused_kernels.empty() && is_pocl(context) &&
         refused_kernels.count(text_of(below.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
              const size_t* items, const size_t* group, cl_uint count, const cl_event* after,
              cl_event* event) {
  if (!is_refused(kernel))
    return below.clEnqueueNDRangeKernel(queue, kernel, axes, offset, items, group, count, after,
                                        event);
  std::fputs("SYCL error: PoCL cannot run operations on warps that a thread may skip\n", stderr);
  return CL_INVALID_OPERATION;
}

// SYCL writes the address of the variable's memory, and nothing else.
cl_int write_variable(cl_command_queue queue, cl_program program, const char* name, cl_bool blocks,
                      size_t size, size_t offset, const void* value, cl_uint count,
                      const cl_event* after, cl_event* event) {
  if (size != sizeof(cl_ulong) || offset != 0)
    return CL_INVALID_OPERATION;
  cl_int error = CL_SUCCESS;
  cl_kernel setter = below.clCreateKernel(program, spirv::setter_of(name).c_str(), &error);
  if (error)
    return error;
  size_t one = 1;
  error = below.clSetKernelArg(setter, 0, size, value);
  if (!error)
    error = launch(queue, setter, 1, nullptr, &one, &one, count, after, event);
  below.clReleaseKernel(setter);
  return !error && blocks ? below.clFinish(queue) : error;
}

void* find_extension(cl_platform_id platform, const char* name) {
  void* found = below.clGetExtensionFunctionAddressForPlatform(platform, name);
  if (found || !name || !is_pocl(platform))
    return found;
  bool is_write = std::strcmp(name, "clEnqueueWriteGlobalVariableINTEL") == 0;
  return is_write ? reinterpret_cast<void*>(write_variable) : nullptr;
}

} // namespace

cl_int clGetLayerInfo(cl_layer_info what, size_t room, void* to, size_t* size) {
  cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  return what == CL_LAYER_API_VERSION ? reply(&version, sizeof version, room, to, size)
                                      : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** layer) {
  *own_entries = std::min<cl_uint>(entries, sizeof below / sizeof(void*));
  std::memcpy(&below, target, *own_entries * sizeof(void*));
  own = below;
  own.clGetPlatformInfo = describe_platform;
  own.clCreateProgramWithIL = create_program;
  own.clEnqueueNDRangeKernel = launch;
  own.clGetExtensionFunctionAddressForPlatform = find_extension;
  *layer = &own;
  return CL_SUCCESS;
}
