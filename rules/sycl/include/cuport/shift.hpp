// The count of a left shift, where it grows with the work-item's id.
#pragma once

#include <cuport/backend/shared/shift.hpp>
#include <cuport/base.hpp>

namespace cuport {

using backend::shift_count;

} // namespace cuport
