// The adapter, its one platform, the devices, and contexts.
#pragma once

#include "driver.hpp"
#include "handle.hpp"

#include <algorithm>
#include <array>

struct ur_adapter_handle_t_ : plugin::handle {};

struct ur_device_handle_t_ : plugin::handle {
  using attribute = plugin::driver::device_attribute;

  explicit ur_device_handle_t_(int index) : index(index) {}

  const int index;
  const std::array<size_t, 3> max_block = get_3(attribute::max_block_x),
                              max_grid = get_3(attribute::max_grid_x);
  const size_t max_shared = get(attribute::max_shared_memory);

  size_t get(attribute which) const {
    int value = 0;
    plugin::driver::device_get(&value, which, index);
    return value;
  }

  // The context that CUDA's runtime uses too. It takes time and memory, so it is made when first
  // needed, and lasts as long as the process.
  plugin::driver::context context() {
    auto known = primary.load(std::memory_order_acquire);
    if (!known) {
      plugin::driver::primary_context(&known, index);
      primary = known;
    }
    return known;
  }

  bool is_started() const { return primary != nullptr; }

  // Makes it the device that this thread's calls go to.
  void use() { plugin::driver::select(index, context()); }

  // Releasing never fails: it happens in destructors, and after faults that have been reported.
  template <class Call, class Object> void dispose(Call& destroy, Object object) noexcept {
    try {
      use();
      destroy.attempt(object);
    } catch (...) {
    }
  }

private:
  std::atomic<plugin::driver::context> primary = nullptr;

  std::array<size_t, 3> get_3(attribute x) const {
    return {get(x), get(attribute(int(x) + 1)), get(attribute(int(x) + 2))};
  }
};

struct ur_platform_handle_t_ : plugin::handle {
  std::string version; // as in `CUDA 13.0`
  std::vector<ur_device_handle_t> devices;
};

struct ur_context_handle_t_ : plugin::handle {
  std::vector<ur_device_handle_t> devices;

  // For what belongs to no one device. It starts none that it need not.
  ur_device_handle_t any_device() const {
    auto started =
        std::find_if(devices.begin(), devices.end(), [](auto* one) { return one->is_started(); });
    return started == devices.end() ? devices.front() : *started;
  }
};

namespace plugin {

// Most machines lack at least one vendor's driver, which is worth a line only if it was asked for.
inline void say_if_wanted(const std::string& message) {
  const char* wanted = std::getenv("ONEAPI_DEVICE_SELECTOR");
  if (wanted && std::strstr(wanted, driver::backend_name))
    say(message);
}

inline void find_devices(ur_platform_handle_t_& platform) {
  std::string install = std::string("install ") + driver::what_to_install;
  for (const std::string& name : driver::library_names())
    if (!driver::library)
      driver::library = dlopen(name.c_str(), RTLD_NOW | RTLD_NODELETE);
  int started = driver::library ? driver::init.attempt(0) : driver::stub_library;
  if (started == driver::stub_library)
    return say_if_wanted("no driver was found; " + install);
  int count = 0, number = 0;
  if (started != driver::success && started != driver::no_device)
    driver::fail_with(started, "starting the driver");
  if (started == driver::no_device || !driver::device_count(&count, driver::no_device) || !count)
    return say_if_wanted("the driver finds no GPU");

  driver::version(&number);
  auto [major, minor] = driver::release(number);
  platform.version =
      driver::interface_name + (" " + std::to_string(major)) + "." + std::to_string(minor);
  if (major < driver::oldest_release)
    return say("the driver is too old (" + platform.version + "); " + install);
  for (int index = 0; index < count; ++index)
    platform.devices.push_back(new ur_device_handle_t_(index));
}

// SYCL releases its objects while the process exits, so these two are never destroyed.
inline ur_adapter_handle_t adapter() {
  static auto* one = new ur_adapter_handle_t_;
  return one;
}

inline ur_platform_handle_t platform() {
  static auto* one = [] {
    auto* made = new ur_platform_handle_t_;
    try {
      find_devices(*made);
    } catch (ur_result_t) { // the cause has been said, and other vendors' devices still work
    }
    return made;
  }();
  return one;
}

void urAdapterGet(uint32_t room, ur_adapter_handle_t* adapters, uint32_t* count) {
  enumerate({adapter()}, room, adapters, count);
}
void urAdapterRetain(ur_adapter_handle_t) {}
void urAdapterRelease(ur_adapter_handle_t) {}

// The causes of failures are printed as they occur.
void urAdapterSetLoggerCallback(ur_adapter_handle_t, ur_logger_callback_t, void*,
                                ur_logger_level_t) {}
void urAdapterGetLastError(ur_adapter_handle_t, const char** message, int32_t* error) {
  *message = "";
  *error = 0;
}

void urAdapterGetInfo(ur_adapter_handle_t, ur_adapter_info_t what, reply out) {
  switch (what) {
  case UR_ADAPTER_INFO_BACKEND:
    return out.as<ur_backend_t>(driver::backend);
  case UR_ADAPTER_INFO_REFERENCE_COUNT:
  case UR_ADAPTER_INFO_VERSION:
    return out.as<uint32_t>(1);
  default:
    out.unknown();
  }
}

void urPlatformGet(ur_adapter_handle_t, uint32_t room, ur_platform_handle_t* platforms,
                   uint32_t* count) {
  enumerate(std::vector(platform()->devices.empty() ? 0 : 1, platform()), room, platforms, count);
}

void urPlatformGetInfo(ur_platform_handle_t platform, ur_platform_info_t what, reply out) {
  switch (what) {
  case UR_PLATFORM_INFO_NAME:
    return out.text(std::string("cuport's ") + vendor + " plug-in");
  case UR_PLATFORM_INFO_VENDOR_NAME:
    return out.text(vendor);
  case UR_PLATFORM_INFO_VERSION:
    return out.text(platform->version);
  case UR_PLATFORM_INFO_EXTENSIONS:
    return out.text("");
  case UR_PLATFORM_INFO_PROFILE:
    return out.text("FULL_PROFILE");
  case UR_PLATFORM_INFO_BACKEND:
    return out.as<ur_backend_t>(driver::backend);
  case UR_PLATFORM_INFO_ADAPTER:
    return out.as<ur_adapter_handle_t>(adapter());
  default:
    out.unknown();
  }
}

void urPlatformGetApiVersion(ur_platform_handle_t, ur_api_version_t* version) {
  *version = UR_API_VERSION_CURRENT;
}

// Code is compiled before it gets here, so no option has a counterpart.
void urPlatformGetBackendOption(ur_platform_handle_t, const char*, const char** option) {
  *option = "";
}

void urDeviceGet(ur_platform_handle_t platform, ur_device_type_t type, uint32_t room,
                 ur_device_handle_t* devices, uint32_t* count) {
  bool wanted =
      type == UR_DEVICE_TYPE_GPU || type == UR_DEVICE_TYPE_ALL || type == UR_DEVICE_TYPE_DEFAULT;
  enumerate(wanted ? platform->devices : std::vector<ur_device_handle_t>(), room, devices, count);
}
void urDeviceRetain(ur_device_handle_t) {}
void urDeviceRelease(ur_device_handle_t) {}

void urDeviceSelectBinary(ur_device_handle_t, const ur_device_binary_t* binaries, uint32_t count,
                          uint32_t* chosen) {
  auto found = std::find_if(binaries, binaries + count, [](const ur_device_binary_t& binary) {
    return std::strcmp(binary.pDeviceTargetSpec, driver::code_format) == 0;
  });
  require(found != binaries + count, UR_RESULT_ERROR_INVALID_BINARY);
  *chosen = found - binaries;
}

// A program that retains and releases the primary context itself would destroy it, and all that it
// has made there, unless it is held here too.
void urDeviceGetNativeHandle(ur_device_handle_t device, ur_native_handle_t* native) {
  device->context();
  *native = device->index;
}

void urDeviceCreateWithNativeHandle(ur_native_handle_t native, ur_adapter_handle_t,
                                    const ur_device_native_properties_t*,
                                    ur_device_handle_t* device) {
  require(native < platform()->devices.size(), UR_RESULT_ERROR_INVALID_DEVICE);
  *device = platform()->devices[native];
}

void urUsmP2PEnablePeerAccessExp(ur_device_handle_t device, ur_device_handle_t peer) {
  device->use();
  driver::allow_peer(peer->index, peer->context(), true);
}

void urUsmP2PDisablePeerAccessExp(ur_device_handle_t device, ur_device_handle_t peer) {
  device->use();
  driver::allow_peer(peer->index, peer->context(), false);
}

void urUsmP2PPeerAccessGetInfoExp(ur_device_handle_t device, ur_device_handle_t peer,
                                  ur_exp_peer_info_t what, reply out) {
  using driver::peer_attribute;
  bool atomics = what == UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT;
  int value = 1;
  if (device != peer)
    driver::peer_get(&value, atomics ? peer_attribute::atomics : peer_attribute::access,
                     device->index, peer->index);
  out.as<int>(value);
}

void urContextCreate(uint32_t count, const ur_device_handle_t* devices,
                     const ur_context_properties_t*, ur_context_handle_t* context) {
  *context = new ur_context_handle_t_{{}, {devices, devices + count}};
}
void urContextRetain(ur_context_handle_t context) { retain(context); }
void urContextRelease(ur_context_handle_t context) { release(context); }

void urContextGetInfo(ur_context_handle_t context, ur_context_info_t what, reply out) {
  switch (what) {
  case UR_CONTEXT_INFO_NUM_DEVICES:
    return out.as<uint32_t>(context->devices.size());
  case UR_CONTEXT_INFO_DEVICES:
    return out.list(context->devices);
  case UR_CONTEXT_INFO_REFERENCE_COUNT:
    return out.as<uint32_t>(context->references);
  case UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT:
    return out.flag(true);
  case UR_CONTEXT_INFO_USM_FILL2D_SUPPORT: // SYCL then fills with a kernel
    return out.flag(false);
  default:
    out.unknown();
  }
}

void urContextGetNativeHandle(ur_context_handle_t context, ur_native_handle_t* native) {
  *native = to_native(context->devices.front()->context());
}

} // namespace plugin
