// Programs: the code that the compiler has embedded, loaded on each device that needs it.
#pragma once

#include "memory.hpp"

#include <map>

struct ur_program_handle_t_ : plugin::handle {
  plugin::held<ur_context_handle_t_> context;
  std::vector<ur_device_handle_t> devices;
  std::vector<uint8_t> code;
  // What the compiler says of kernels and variables, under keys such as `NAME@global_id_mapping`.
  std::map<std::string, std::string> notes;

  std::mutex mutex; // guards the rest
  std::map<ur_device_handle_t, plugin::driver::module> modules;

  // Leaves the device in use.
  plugin::driver::module on(ur_device_handle_t device) {
    device->use();
    std::lock_guard lock(mutex);
    auto& module = modules[device];
    if (!module)
      module = load(device);
    return module;
  }

  std::string note(const std::string& name, const char* topic) const {
    auto found = notes.find(name + "@" + topic);
    return found == notes.end() ? "" : found->second;
  }

  ~ur_program_handle_t_() {
    for (auto [device, module] : modules)
      if (module)
        device->dispose(plugin::driver::module_unload, module);
  }

private:
  plugin::driver::module load(ur_device_handle_t device) const {
    using namespace plugin;
    driver::module loaded = nullptr;
    int result = driver::module_load.attempt(&loaded, code.data());
    if (result == driver::success)
      return loaded;
    std::string name = text_of(driver::device_name, device->index);
    std::string setting = std::string(driver::arch_variable) + "=" +
                          driver::arch_setting(driver::architecture(device->index));
    if (result == driver::no_code_for_device)
      fail(UR_RESULT_ERROR_INVALID_BINARY,
           "this program has no code for the " + name + "; build it with " + setting);
    if (result == driver::code_too_new)
      fail(UR_RESULT_ERROR_INVALID_BINARY,
           "the driver (" + platform()->version + ") is too old to compile this program for the " +
               name + "; update it, or build the program with " + setting);
    driver::fail_with(result, "loading the program");
  }
};

namespace plugin {

inline std::string bytes_of(const ur_program_metadata_t& note) {
  constexpr size_t length_prefix = sizeof(uint64_t);
  if (note.type == UR_PROGRAM_METADATA_TYPE_STRING)
    return note.value.pString;
  if (note.type != UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY)
    return {reinterpret_cast<const char*>(&note.value),
            note.type == UR_PROGRAM_METADATA_TYPE_UINT32 ? sizeof(uint32_t) : sizeof(uint64_t)};
  return std::string(static_cast<const char*>(note.value.pData), note.size).substr(length_prefix);
}

// SYCL passes the same code for each device.
void urProgramCreateWithBinary(ur_context_handle_t context, uint32_t count,
                               ur_device_handle_t* devices, size_t* sizes, const uint8_t** code,
                               const ur_program_properties_t* properties,
                               ur_program_handle_t* program) {
  auto made = std::make_unique<ur_program_handle_t_>();
  made->context = context;
  made->devices.assign(devices, devices + count);
  made->code.assign(code[0], code[0] + sizes[0]);
  for (uint32_t i = 0; properties && i < properties->count; ++i)
    made->notes[properties->pMetadatas[i].pName] = bytes_of(properties->pMetadatas[i]);
  *program = made.release();
}

void urProgramBuildExp(ur_program_handle_t program, uint32_t count, ur_device_handle_t* devices,
                       const char*) {
  for (uint32_t i = 0; i < count; ++i)
    program->on(devices[i]);
}

void urProgramBuild(ur_context_handle_t, ur_program_handle_t program, const char* options) {
  plugin::urProgramBuildExp(program, program->devices.size(), program->devices.data(), options);
}

void urProgramRetain(ur_program_handle_t program) { retain(program); }
void urProgramRelease(ur_program_handle_t program) { release(program); }

void urProgramGetInfo(ur_program_handle_t program, ur_program_info_t what, reply out) {
  switch (what) {
  case UR_PROGRAM_INFO_CONTEXT:
    return out.as<ur_context_handle_t>(program->context);
  case UR_PROGRAM_INFO_NUM_DEVICES:
    return out.as<uint32_t>(program->devices.size());
  case UR_PROGRAM_INFO_DEVICES:
    return out.list(program->devices);
  case UR_PROGRAM_INFO_REFERENCE_COUNT:
    return out.as<uint32_t>(program->references);
  // These two fill SYCL's cache on disk.
  case UR_PROGRAM_INFO_BINARY_SIZES:
    return out.list(std::vector(program->devices.size(), program->code.size()));
  case UR_PROGRAM_INFO_BINARIES:
    for (size_t i = 0; i < std::min(program->devices.size(), out.room / sizeof(uint8_t*)); ++i)
      if (uint8_t* to = static_cast<uint8_t**>(out.place)[i])
        std::copy(program->code.begin(), program->code.end(), to);
    return;
  default:
    out.unknown();
  }
}

void urProgramGetBuildInfo(ur_program_handle_t, ur_device_handle_t, ur_program_build_info_t what,
                           reply out) {
  switch (what) {
  case UR_PROGRAM_BUILD_INFO_OPTIONS:
  case UR_PROGRAM_BUILD_INFO_LOG:
    return out.text("");
  case UR_PROGRAM_BUILD_INFO_BINARY_TYPE:
    return out.as<ur_program_binary_type_t>(UR_PROGRAM_BINARY_TYPE_EXECUTABLE);
  default:
    out.unknown();
  }
}

void urProgramGetNativeHandle(ur_program_handle_t program, ur_native_handle_t* native) {
  *native = to_native(program->on(program->devices.front()));
}

// SYCL knows a variable by an id that is distinct across files, and the module by its symbol.
void urProgramGetGlobalVariablePointer(ur_device_handle_t device, ur_program_handle_t program,
                                       const char* id, size_t* size, void** address) {
  std::string symbol = program->note(id, "global_id_mapping");
  size_t unwanted = 0;
  driver::module_variable(address, size ? size : &unwanted, program->on(device),
                          symbol.empty() ? id : symbol.c_str());
}

inline char* variable_part(ur_queue_handle_t queue, ur_program_handle_t program, const char* id,
                           size_t offset, size_t count) {
  size_t size = 0;
  void* address = nullptr;
  plugin::urProgramGetGlobalVariablePointer(queue->device, program, id, &size, &address);
  require(offset <= size && count <= size - offset, UR_RESULT_ERROR_INVALID_SIZE);
  return static_cast<char*>(address) + offset;
}

// It always waits. DPC++ sets a program's variables before its first launch, and releases the wrong
// event if a later launch finds only some of those writes complete.
void urEnqueueDeviceGlobalVariableWrite(ur_queue_handle_t queue, ur_program_handle_t program,
                                        const char* id, bool, size_t count, size_t offset,
                                        const void* from, ordering order) {
  char* to = variable_part(queue, program, id, offset, count);
  urEnqueueUSMMemcpy(queue, true, to, from, count, order);
}

void urEnqueueDeviceGlobalVariableRead(ur_queue_handle_t queue, ur_program_handle_t program,
                                       const char* id, bool blocking, size_t count, size_t offset,
                                       void* to, ordering order) {
  char* from = variable_part(queue, program, id, offset, count);
  urEnqueueUSMMemcpy(queue, blocking, to, from, count, order);
}

} // namespace plugin
