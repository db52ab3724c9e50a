// What is particular to NVIDIA's driver. amd.hpp has the same names.
#pragma once

namespace plugin::driver {

inline constexpr ur_backend_t backend = UR_BACKEND_CUDA;
inline constexpr uint32_t vendor_id = 0x10de;
inline constexpr char backend_name[] = "cuda", interface_name[] = "CUDA";
inline constexpr char code_format[] = UR_DEVICE_BINARY_TARGET_NVPTX64;
inline constexpr char arch_variable[] = "CUPORT_NVIDIA_ARCH";
inline constexpr char what_to_install[] = "NVIDIA's driver, 525 or later";
inline constexpr int oldest_release = 12;
inline constexpr size_t max_argument_bytes = 32764;

inline std::vector<std::string> library_names() { return {"libcuda.so.1"}; }

// The major and minor number.
inline std::pair<int, int> release(int number) { return {number / 1000, number / 10 % 100}; }

// The form in which SYCL looks it up.
inline std::string architecture(int device) {
  int major = 0, minor = 0;
  device_get(&major, device_attribute::major, device);
  device_get(&minor, device_attribute::minor, device);
  return std::to_string(major) + "." + std::to_string(minor);
}

// The value for `arch_variable`. The compiler knows none after sm_90, whose code runs on them.
inline std::string arch_setting(std::string architecture) {
  architecture.erase(architecture.find('.'), 1);
  return "sm_" + std::to_string(std::min(std::stoi(architecture), 90));
}

inline call<context*> get_context{"cuCtxGetCurrent", nullptr};
inline call<context> set_context{"cuCtxSetCurrent", nullptr};
inline call<context, unsigned> enable_peer{"cuCtxEnablePeerAccess", nullptr};
inline call<context> disable_peer{"cuCtxDisablePeerAccess", nullptr};
inline call<function, function_attribute, int> function_set{"cuFuncSetAttribute", nullptr};
inline call<void*, const void*, size_t, stream> copy_bytes{"cuMemcpyAsync", nullptr};
inline call<const void*, stream> copy_2d{"cuMemcpy2DAsync_v2", nullptr};

// The program may have changed the thread's context, so the driver is asked each time.
inline void select(int, context wanted) {
  context current = nullptr;
  get_context(&current);
  if (current != wanted)
    set_context(wanted);
}

inline void allow_peer(int, context peer, bool allowed) {
  allowed ? enable_peer(peer, 0, peer_already_enabled) : disable_peer(peer);
}

// The program may have set this limit itself, and to less than SYCL rounds a launch's size up to.
inline void allow_dynamic_shared(function kernel, int bytes) {
  int allowed = 0;
  function_get(&allowed, function_attribute::max_dynamic_shared, kernel);
  if (allowed < bytes)
    function_set(kernel, function_attribute::max_dynamic_shared, bytes);
}

inline void copy_rows(const rectangle& block, stream in) {
  struct side {
    size_t x = 0, y = 0;
    unsigned type = 0;
    const void *host = nullptr, *device = nullptr, *array = nullptr;
    size_t pitch;

    side(const void* address, size_t pitch) : pitch(pitch) {
      pointer_attribute asked = pointer_attribute::type;
      void* answer = &type;
      pointer_get.attempt(1, &asked, &answer, address);
      type = type ? any_memory : host_memory;
      (type == host_memory ? host : device) = address;
    }
  };
  struct {
    side from, to;
    size_t width, rows;
  } request{{block.from, block.from_pitch}, {block.to, block.to_pitch}, block.width, block.rows};
  copy_2d(&request, in);
}

} // namespace plugin::driver
