// The count of a left shift, where it grows with the work-item's id.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(shift.hpp)

namespace cuport {

using backend::shift_count;

} // namespace cuport
