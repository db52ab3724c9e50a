// Pausing a work-item, and stopping a kernel.
#pragma once

#include <cuport/runtime/fault.hpp>

namespace cuport {

// Pauses for at most about twice that time, and maybe not at all.
inline void pause(unsigned nanoseconds) { backend::pause(nanoseconds); }

// Return after it where you can: on CPUs and Intel GPUs, no call can end a work-item.
inline void trap() { detail::fail(status::launch_failure, "A kernel stopped at a trap."); }

} // namespace cuport
