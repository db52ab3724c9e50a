// Warp operations in PyTorch's form, where the mask comes last.
#pragma once

#include <cuport/warp.hpp>

namespace cuport::torch {

inline unsigned ballot(int vote, unsigned mask = ~0u) { return cuport::ballot(mask, vote); }

#define CUPORT_MASK_LAST(name)                                                                     \
  template <class T> T name(T value, int operand, int width = warp_size, unsigned mask = ~0u) {    \
    return cuport::name(mask, value, operand, width);                                              \
  }
CUPORT_MASK_LAST(shuffle)
CUPORT_MASK_LAST(shuffle_up)
CUPORT_MASK_LAST(shuffle_down)
CUPORT_MASK_LAST(shuffle_xor)
#undef CUPORT_MASK_LAST

} // namespace cuport::torch
