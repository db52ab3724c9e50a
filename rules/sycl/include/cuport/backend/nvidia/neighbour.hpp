// A shuffle for collectives of whole blocks, whose launches need not ask for warps elsewhere.
#pragma once

#include <cuport/backend/nvidia/select.hpp>

namespace cuport::nvidia {

// The value of the lane `distance` further on, or the lane's own. All 32 must call.
template <class T> T from_later_lane(T value, [[maybe_unused]] int distance) {
#ifdef __NVPTX__
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words)
    word = __nvvm_shfl_sync_down_i32(~0u, word, distance, 31);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
#endif
  return value;
}

} // namespace cuport::nvidia
