// The driver API's modules, for files that the project's own build makes from its sources.
#pragma once

#include <cuport/driver_memory.hpp>
#include <cuport/occupancy.hpp>
#include <cuport/runtime/module_image.hpp>

#include <fstream>
#include <map>

namespace cuport::driver {

CUPORT_ENUM(function_attribute, max_threads, local_size, constant_size, private_size, registers,
            ptx_version, binary_version, cache_mode, max_dynamic_local_size, preferred_carveout);
CUPORT_ENUM(jit_option, max_registers, threads_per_block, wall_time, info_log, info_log_size,
            error_log, error_log_size, optimization_level, target_from_context, target,
            fallback_strategy, debug_info, log_verbose, line_info, cache_mode);
CUPORT_ENUM(jit_input, cubin, ptx, fatbinary);

// The keys in a launch's `extra`.
namespace launch_key {
inline void *const end = nullptr, *const buffer = (void*)1, *const buffer_size = (void*)2;
}

namespace types {

struct module_state;

struct function_state {
  const module_state& module;
  const detail::module_kernel& kernel;
};

struct module_state {
  detail::module_image& image;
  int device;
  unsigned load;
  std::map<const void*, function_state> functions = {};

  // An image has one set of variables on a device, which belongs to its last load.
  void check() const {
    if (!image.variables.empty() && image.loads[device] != load)
      detail::refuse_module(status::invalid_resource_handle,
                            "This module has variables, and was loaded again on its device.");
  }
};

struct link_state {
  std::string image;
};

} // namespace types
using types::function_state, types::link_state, types::module_state;
using module_handle = module_state*;
using function = function_state*;
using link = link_state*;

// A module is compiled already, so options have no effect, and the logs are empty.
inline void answer_options(unsigned count, const jit_option* options, void** values) {
  for (unsigned i = 0; i < count; i++)
    if (options[i] == jit_option::wall_time || options[i] == jit_option::info_log_size ||
        options[i] == jit_option::error_log_size)
      values[i] = nullptr;
    else if ((options[i] == jit_option::info_log || options[i] == jit_option::error_log) &&
             values[i])
      *static_cast<char*>(values[i]) = 0;
}

inline result load_module_data(module_handle* loaded, const void* text, unsigned count = 0,
                               const jit_option* options = nullptr, void** values = nullptr) {
  return driver::result_of([&] {
    detail::require(loaded && text);
    driver::answer_options(count, options, values);
    detail::device_state& device = detail::current_device();
    std::lock_guard lock(detail::module_image::mutex);
    auto& image = detail::module_image::of(static_cast<const char*>(text));
    if (image.loads[device.index]++ && !image.variables.empty()) {
      device.wait();
      for (detail::variable_state* variable : image.variables)
        variable->initialise(detail::place_of(*variable), device.default_stream.queue);
    }
    *loaded = new module_state{image, device.index, image.loads[device.index]};
  });
}

inline result read_image(const char* path, std::string& text) {
  std::ifstream file(path);
  text.assign(std::istreambuf_iterator<char>(file), {});
  return file ? result::success : result::file_not_found;
}

inline result load_module(module_handle* loaded, const char* path) {
  std::string text;
  result outcome = driver::read_image(path, text);
  return outcome ? outcome : driver::load_module_data(loaded, text.c_str());
}

inline result unload_module(module_handle module) {
  delete module;
  return module ? result::success : result::invalid_handle;
}

inline result get_function(function* found, module_handle module, const char* name) {
  return driver::result_of([&] {
    detail::require(module != nullptr, status::invalid_resource_handle);
    const detail::module_kernel& kernel = module->image.kernel(name);
    std::lock_guard lock(detail::module_image::mutex);
    *found = &module->functions.emplace(&kernel, function_state{*module, kernel}).first->second;
  });
}

inline result get_global(address* found, size_t* size, module_handle module, const char* name) {
  return driver::result_of([&] {
    detail::require(module != nullptr, status::invalid_resource_handle);
    module->check();
    detail::variable_state& variable = module->image.variable(name);
    if (found)
      *found = address(detail::expose(variable));
    if (size)
      *size = variable.size;
  });
}

// Runs a runtime call on a function's kernel.
template <class Call> result with_kernel(function f, Call call) {
  return driver::result_of([&] {
    detail::require(f != nullptr, status::invalid_resource_handle);
    return call(f->kernel.address);
  });
}

inline result launch(function f, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                     unsigned y, unsigned z, unsigned local_bytes, stream s, void** arguments,
                     void** extra) {
  return driver::with_kernel(f, [&](const void* kernel) {
    f->module.check();
    std::vector<void*> unpacked;
    for (; !arguments && extra && *extra != launch_key::end; extra += 2)
      if (*extra == launch_key::buffer)
        for (size_t offset : f->kernel.offsets)
          unpacked.push_back(static_cast<char*>(extra[1]) + offset);
    detail::require(arguments || unpacked.size() == f->kernel.offsets.size());
    return cuport::launch_kernel(kernel, {grid_x, grid_y, grid_z}, {x, y, z},
                                 arguments ? arguments : unpacked.data(), local_bytes, s);
  });
}

inline result get_function_attribute(int* value, function_attribute attribute, function f) {
  return driver::with_kernel(f, [&](const void* kernel) {
    kernel_attributes a = {};
    status outcome = cuport::get_kernel_attributes(&a, kernel);
    int all[] = {a.maxThreadsPerBlock,     int(a.sharedSizeBytes),
                 int(a.constSizeBytes),    int(a.localSizeBytes),
                 a.numRegs,                a.ptxVersion,
                 a.binaryVersion,          a.cacheModeCA,
                 a.maxDynamicSharedSizeBytes, a.preferredShmemCarveout};
    detail::require(size_t(attribute) < std::size(all));
    *value = all[attribute];
    return outcome;
  });
}

inline result set_function_attribute(function f, function_attribute attribute, int value) {
  return driver::with_kernel(f, [&](const void* kernel) {
    return cuport::set_kernel_attribute(kernel, kernel_attribute(attribute), value);
  });
}

inline result set_function_preference(function f, int preference) {
  return driver::with_kernel(
      f, [&](const void* kernel) { return cuport::set_kernel_preference(kernel, preference); });
}

inline result max_active_blocks(int* blocks, function f, int threads, size_t local_bytes) {
  return driver::with_kernel(f, [&](const void* kernel) {
    return cuport::max_active_blocks(blocks, kernel, threads, local_bytes);
  });
}

inline result best_block_size(int* grid, int* block, function f, size_t (*bytes_for)(int),
                              size_t local_bytes, int limit) {
  return driver::with_kernel(f, [&](const void* kernel) {
    auto bytes = [&](int threads) { return bytes_for ? bytes_for(threads) : local_bytes; };
    return cuport::best_block_size_for(grid, block, kernel, bytes, limit);
  });
}

// A link of one module is that module.
inline result create_link(unsigned count, const jit_option* options, void** values, link* created) {
  driver::answer_options(count, options, values);
  *created = new link_state;
  return result::success;
}

inline result add_to_link(link to, jit_input, const void* text, size_t size, const char* /*name*/,
                          unsigned count, const jit_option* options, void** values) {
  return driver::result_of([&] {
    if (!to->image.empty())
      detail::refuse_module(status::not_supported, "Modules cannot be linked with each other.");
    driver::answer_options(count, options, values);
    to->image.assign(static_cast<const char*>(text), size);
  });
}

inline result add_file_to_link(link to, jit_input kind, const char* path, unsigned count,
                               const jit_option* options, void** values) {
  std::string text;
  result outcome = driver::read_image(path, text);
  return outcome ? outcome
                 : add_to_link(to, kind, text.data(), text.size(), path, count, options, values);
}

inline result complete_link(link done, void** image, size_t* size) {
  *image = done->image.data();
  if (size)
    *size = done->image.size();
  return result::success;
}

inline result destroy_link(link done) { return delete done, result::success; }

} // namespace cuport::driver
