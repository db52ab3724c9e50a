// What NVML tells of devices. On NVIDIA's it answers itself. Elsewhere a device's name, memory and
// highest clock are reported, and what needs a sensor is not supported.
#pragma once

#include <cuport/library/shared_object.hpp>
#include <cuport/monitor/facts.hpp>

namespace cuport::monitor {

// Each converts to int, and keeps its enumerators to itself.
namespace values {
namespace of_status {
enum status : int {
  success,
  uninitialized,
  invalid_argument,
  not_supported,
  no_permission,
  already_initialized,
  not_found,
  insufficient_size,
  insufficient_power,
  driver_not_loaded,
  timeout,
  gpu_is_lost = 15,
  unknown = 999
};
}
namespace of_clock {
enum clock : int { graphics, multiprocessors, memory, video };
}
namespace of_sensor {
enum sensor : int { gpu };
}
namespace of_threshold {
enum threshold : int { shutdown, slowdown, memory_max, gpu_max };
}
namespace of_sampling {
enum sampling : int { power, gpu_utilization, memory_utilization };
}
namespace of_value_type {
enum value_type : int { real, unsigned_int, unsigned_long, unsigned_long_long, long_long };
}
} // namespace values
using values::of_clock::clock, values::of_sensor::sensor, values::of_status::status;
using values::of_sampling::sampling, values::of_threshold::threshold;
using values::of_value_type::value_type;

// Why clocks are held down, as bits.
namespace throttle {
inline constexpr unsigned long long none = 0, idle = 1, application_clocks = 2, power_cap = 4,
                                    hardware = 8, sync_boost = 0x10, software_thermal = 0x20,
                                    hardware_thermal = 0x40, power_brake = 0x80,
                                    display_clock = 0x100, all = 0x1ff;
}

inline constexpr unsigned name_size = 96, version_size = 80, serial_size = 30;

namespace types {
struct device_state;
struct memory_info {
  unsigned long long total, free, used;
};
struct utilization {
  unsigned gpu, memory;
};
struct sample {
  unsigned long long timeStamp;
  union {
    double dVal;
    unsigned uiVal;
    unsigned long ulVal;
    unsigned long long ullVal;
    long long sllVal;
  } sampleValue;
};
} // namespace types
using namespace types;
using device = device_state*;

namespace detail {

struct facts {
  std::string name, driver;
  size_t total = 0, free = 0;
  unsigned megahertz = 0;
};

inline facts facts_of(int index) {
  return index < device_count() ? read_facts<facts>(index) : facts();
}

inline const vendor::library nvml{"NVML", "libnvidia-ml.so.1", "NVIDIA's driver"};

template <class Portable, class... Args>
status ask(const char* name, Portable portable, Args... args) {
  return has_nvidia_devices() ? status(nvml.call(name, args...)) : portable();
}

// Without NVML, a device's handle is its index plus one.
inline int index_of(device d) { return reinterpret_cast<size_t>(d) - 1; }

template <class T, class Use, class... Args>
status about(const char* name, Use use, device d, T* result, Args... args) {
  auto portable = [&] {
    return result && index_of(d) >= 0 && index_of(d) < device_count() ? use(facts_of(index_of(d)))
                                                                      : status::invalid_argument;
  };
  return detail::ask(name, portable, d, args...);
}

template <class T, class Value> status give(T* result, Value value) {
  return result ? (*result = value, status::success) : status::invalid_argument;
}

inline status give_text(char* to, unsigned size, const std::string& text) {
  return size_t(::snprintf(to, size, "%s", text.c_str())) < size ? status::success
                                                                 : status::insufficient_size;
}

inline status succeed() { return status::success; }
inline status decline() { return status::not_supported; }

} // namespace detail

inline status initialize() { return detail::ask("nvmlInit_v2", detail::succeed); }
inline status shut_down() { return detail::ask("nvmlShutdown", detail::succeed); }

inline const char* status_string(status s) {
  if (detail::has_nvidia_devices())
    return detail::nvml.call<const char*>("nvmlErrorString", s);
  return s == status::success             ? "Success"
         : s == status::invalid_argument  ? "Invalid Argument"
         : s == status::not_supported     ? "Not Supported"
         : s == status::insufficient_size ? "Insufficient Size"
                                          : "Unknown Error";
}

inline status get_count(unsigned* count) {
  return detail::ask(
      "nvmlDeviceGetCount_v2", [&] { return detail::give(count, detail::device_count()); }, count);
}

inline status get_device(unsigned index, device* found) {
  auto portable = [&] {
    return index < unsigned(detail::device_count())
               ? detail::give(found, reinterpret_cast<device>(size_t(index) + 1))
               : status::invalid_argument;
  };
  return detail::ask("nvmlDeviceGetHandleByIndex_v2", portable, index, found);
}

inline status get_index(device d, unsigned* index) {
  auto use = [&](const detail::facts&) { return detail::give(index, detail::index_of(d)); };
  return detail::about("nvmlDeviceGetIndex", use, d, index, index);
}

inline status get_driver_version(char* text, unsigned size) {
  auto portable = [&] { return detail::give_text(text, size, detail::facts_of(0).driver); };
  return detail::ask("nvmlSystemGetDriverVersion", portable, text, size);
}

inline status get_name(device d, char* text, unsigned size) {
  auto use = [&](const detail::facts& it) { return detail::give_text(text, size, it.name); };
  return detail::about("nvmlDeviceGetName", use, d, text, text, size);
}

inline status get_memory(device d, memory_info* info) {
  auto use = [&](const detail::facts& it) {
    return detail::give(info, memory_info{it.total, it.free, it.total - it.free});
  };
  return detail::about("nvmlDeviceGetMemoryInfo", use, d, info, info);
}

inline status get_highest_clock(device d, clock which, unsigned* megahertz) {
  auto use = [&](const detail::facts& it) {
    return which <= clock::multiprocessors ? detail::give(megahertz, it.megahertz)
                                           : status::not_supported;
  };
  return detail::about("nvmlDeviceGetMaxClockInfo", use, d, megahertz, which, megahertz);
}

#define CUPORT_SENSOR(name, function, T)                                                           \
  inline status name(device d, T* result) {                                                        \
    return detail::ask("nvmlDeviceGet" function, detail::decline, d, result);                      \
  }
CUPORT_SENSOR(get_power, "PowerUsage", unsigned)
CUPORT_SENSOR(get_power_limit, "PowerManagementLimit", unsigned)
CUPORT_SENSOR(get_energy, "TotalEnergyConsumption", unsigned long long)
CUPORT_SENSOR(get_fan_speed, "FanSpeed", unsigned)
CUPORT_SENSOR(get_utilization, "UtilizationRates", utilization)
CUPORT_SENSOR(get_throttle_reasons, "CurrentClocksThrottleReasons", unsigned long long)
#undef CUPORT_SENSOR

inline status get_threshold(device d, threshold which, unsigned* degrees) {
  return detail::ask("nvmlDeviceGetTemperatureThreshold", detail::decline, d, which, degrees);
}

inline status get_samples(device d, sampling which, unsigned long long since, value_type* type,
                          unsigned* count, sample* samples) {
  return detail::ask("nvmlDeviceGetSamples", detail::decline, d, which, since, type, count,
                     samples);
}

inline status get_temperature(device d, sensor which, unsigned* degrees) {
  return detail::ask("nvmlDeviceGetTemperature", detail::decline, d, which, degrees);
}

inline status get_clock(device d, clock which, unsigned* megahertz) {
  return detail::ask("nvmlDeviceGetClockInfo", detail::decline, d, which, megahertz);
}

inline status get_uuid(device d, char* text, unsigned size) {
  return detail::ask("nvmlDeviceGetUUID", detail::decline, d, text, size);
}

inline status get_serial(device d, char* text, unsigned size) {
  return detail::ask("nvmlDeviceGetSerial", detail::decline, d, text, size);
}

} // namespace cuport::monitor
