// Barriers for the parts of a work-group that have more than one warp.
#pragma once

#include <cuport/backend/acpp/needs.hpp>

namespace cuport::backend {

inline void partial_barrier(unsigned /*index*/, unsigned /*count*/, unsigned threads) {
  meet({turns::barrier, threads});
}

} // namespace cuport::backend
