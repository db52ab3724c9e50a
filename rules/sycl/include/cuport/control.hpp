// Pausing and stopping a work-item.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(control.hpp)

namespace cuport {

// Pauses for at most about twice that time, and maybe not at all.
inline void pause(unsigned nanoseconds) { backend::pause(nanoseconds); }

inline void trap() { backend::trap(); }

} // namespace cuport
