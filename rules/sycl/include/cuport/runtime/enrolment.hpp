// Lets code that runs on a device tell the host, as the program starts, what it will need.
#pragma once

#include <cuport/launch_overloaded.hpp>
#include <cuport/runtime/dynamic.hpp>

namespace cuport::detail {

// Naming this type makes the host initialise the variable, which device code may not touch.
template <const bool* Variable> struct initialises_at_start {};

template <class> struct host_reads_kernels {};

} // namespace cuport::detail
