// No launch changes the shape of its block.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

using block_shape = std::array<unsigned, 3>;
inline block_shape flattened_shape() { return {}; }

} // namespace cuport::backend
