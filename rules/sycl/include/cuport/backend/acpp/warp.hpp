// Warps of 32 threads that take turns.
#pragma once

#include <cuport/backend/acpp/needs.hpp>
#include <cuport/backend/shared/lanes.hpp>

namespace cuport::backend {

inline unsigned lane() { return nd_item().get_local_linear_id() % 32; }
inline unsigned active_mask() { return meet({turns::same_place, ~0u}).present; }
inline void sync_warp(unsigned mask) { meet({turns::warp, mask}); }
inline unsigned ballot(unsigned mask, bool vote) { return meet({turns::warp, mask, vote}).votes; }
inline bool any(unsigned mask, bool vote) { return ballot(mask, vote) != 0; }
inline bool all(unsigned mask, bool vote) { return ballot(mask, !vote) == 0; }

template <shuffle_mode Mode>
unsigned shuffle(unsigned mask, unsigned word, int operand, int width) {
  return meet({turns::warp, mask, word, source_lane<Mode>(lane(), operand, width)}).word;
}

inline unsigned match(unsigned mask, unsigned word) { return match_by_shuffles(mask, word); }

inline constexpr bool reduces_in_one_step = false;

template <class T, class Operation> T reduce(unsigned mask, T value, Operation operation) {
  return backend::reduce_by_shuffles(mask, value, operation);
}

} // namespace cuport::backend
