// Sub-groups of SPIR devices need not span a work-group's rows, as warps do. So a launch may turn
// the block into one row, and leave its true shape behind. A hand-written launch leaves nothing.
#pragma once

#include <cuport/backend/dpcpp/launch.hpp>

namespace cuport::backend {

inline block_shape flattened_shape() {
#ifdef __SPIR__
  if (block_shape s = *&launched_shape; s[2] && s[0] * s[1] * s[2] == nd_item().get_local_range(2))
    return s;
#endif
  return {};
}

} // namespace cuport::backend
