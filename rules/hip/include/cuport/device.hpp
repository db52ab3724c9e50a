// Device queries that agree with the device code: warps of 32, and one compute capability.
#pragma once

#include <cuport/capability.hpp>
#include <hip/hip_runtime.h>

namespace cuport {

inline hipError_t get_device_properties(hipDeviceProp_t* properties, int device) {
  hipError_t status = hipGetDeviceProperties(properties, device);
  if (status == hipSuccess) {
    properties->major = CUPORT_CAPABILITY / 100;
    properties->minor = CUPORT_CAPABILITY % 100 / 10;
    properties->warpSize = 32;
  }
  return status;
}

inline hipError_t get_device_attribute(int* value, hipDeviceAttribute_t attribute, int device) {
  hipError_t status = hipDeviceGetAttribute(value, attribute, device);
  if (status != hipSuccess)
    return status;
  if (attribute == hipDeviceAttributeComputeCapabilityMajor)
    *value = CUPORT_CAPABILITY / 100;
  else if (attribute == hipDeviceAttributeComputeCapabilityMinor)
    *value = CUPORT_CAPABILITY % 100 / 10;
  else if (attribute == hipDeviceAttributeWarpSize)
    *value = 32;
  return status;
}

inline hipError_t get_capability(int* major, int* minor, int device) {
  hipError_t status = get_device_attribute(major, hipDeviceAttributeComputeCapabilityMajor, device);
  return status != hipSuccess
             ? status
             : get_device_attribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

} // namespace cuport
