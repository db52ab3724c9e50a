// What is particular to AMD's HIP runtime. nvidia.hpp has the same names.
#pragma once

namespace plugin::driver {

inline constexpr ur_backend_t backend = UR_BACKEND_HIP;
inline constexpr uint32_t vendor_id = 0x1002;
inline constexpr char backend_name[] = "hip", interface_name[] = "HIP";
inline constexpr char code_format[] = UR_DEVICE_BINARY_TARGET_AMDGCN;
inline constexpr char arch_variable[] = "CUPORT_AMD_ARCH";
inline constexpr char what_to_install[] = "ROCm's HIP runtime, 6 or 7";
inline constexpr int oldest_release = 6;
inline constexpr size_t max_argument_bytes = 32764;

inline std::vector<std::string> library_names() {
  const char* set = std::getenv("ROCM_PATH");
  std::string folder = std::string(set ? set : "/opt/rocm") + "/lib/";
  return {"libamdhip64.so.7", "libamdhip64.so.6", folder + "libamdhip64.so.7",
          folder + "libamdhip64.so.6"};
}

inline std::pair<int, int> release(int number) {
  return {number / 10'000'000, number / 100'000 % 100};
}

inline call<void*, int> properties{nullptr, "hipGetDevicePropertiesR0600"};
inline call<int> set_device{nullptr, "hipSetDevice"};
inline call<int, unsigned> enable_peer{nullptr, "hipDeviceEnablePeerAccess"};
inline call<int> disable_peer{nullptr, "hipDeviceDisablePeerAccess"};
inline call<void*, const void*, size_t, int, stream> copy_1d{nullptr, "hipMemcpyAsync"};
inline call<void*, size_t, const void*, size_t, size_t, size_t, int, stream> copy_2d{
    nullptr, "hipMemcpy2DAsync"};

// As in `gfx942:sramecc+:xnack-`. It is the only such text after the name that the properties
// start with, so their layout need not be known.
inline std::string architecture(int device) {
  constexpr size_t name_size = 256;
  std::string all(4096, '\0');
  properties(all.data(), device);
  size_t start = all.find("gfx", name_size);
  return start == all.npos ? "unknown" : all.c_str() + start;
}

inline std::string arch_setting(std::string architecture) {
  return architecture.substr(0, architecture.find(':'));
}

inline void select(int device, context) { set_device(device); }

inline void allow_peer(int peer, context, bool allowed) {
  allowed ? enable_peer(peer, 0, peer_already_enabled) : disable_peer(peer);
}

// A kernel may always use all that the device has.
inline void allow_dynamic_shared(function, int) {}

inline constexpr int any_direction = 4;

inline void copy_bytes(void* to, const void* from, size_t bytes, stream in) {
  copy_1d(to, from, bytes, any_direction, in);
}

inline void copy_rows(const rectangle& block, stream in) {
  copy_2d(block.to, block.to_pitch, block.from, block.from_pitch, block.width, block.rows,
          any_direction, in);
}

} // namespace plugin::driver
