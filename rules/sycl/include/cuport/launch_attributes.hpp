// Launches that are described by a structure, with a list of attributes.
#pragma once

#include <cuport/cooperative_launch.hpp>
#include <cuport/memory_hints.hpp>

namespace cuport {

CUPORT_ENUM(launch_attribute_id, ignore, access_window, cooperative, synchronization_policy,
            may_overlap = 6, priority = 8);

namespace types {

// Only `cooperative` has an effect: the others are hints.
union launch_attribute_value {
  access_window accessPolicyWindow;
  int cooperative, syncPolicy, programmaticStreamSerializationAllowed, priority;
};

struct launch_attribute {
  launch_attribute_id id;
  launch_attribute_value val;
};

struct launch_description {
  dims gridDim, blockDim;
  size_t dynamicSmemBytes;
  cuport::stream stream;
  launch_attribute* attrs;
  unsigned numAttrs;
};

} // namespace types
using types::launch_attribute;
using types::launch_attribute_value;
using types::launch_description;

// `arguments` holds the address of each argument.
inline status launch_described_kernel(const launch_description* how, detail::kernel_address kernel,
                                      void** arguments) {
  if (!how)
    return detail::record(status::invalid_value);
  bool together = std::any_of(how->attrs, how->attrs + how->numAttrs, [](const auto& attribute) {
    return attribute.id == launch_attribute_id::cooperative && attribute.val.cooperative;
  });
  return (together ? launch_cooperative : launch_kernel)(kernel, how->gridDim, how->blockDim,
                                                         arguments, how->dynamicSmemBytes,
                                                         how->stream);
}

template <class... Parameters, class... T>
status launch_described(const launch_description* how, void (*kernel)(Parameters...),
                        T&&... arguments) {
  return [&](const detail::host_value<Parameters>&... converted) {
    void* addresses[] = {(void*)std::addressof(converted)..., nullptr};
    return cuport::launch_described_kernel(how, kernel, addresses);
  }(detail::convert<Parameters>(std::forward<T>(arguments))...);
}

// A kernel starts only when the one before it has finished, so these have nothing to do.
inline void wait_for_earlier_kernel() {}
inline void let_next_kernel_start() {}

} // namespace cuport
