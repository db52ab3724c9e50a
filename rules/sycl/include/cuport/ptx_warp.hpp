// Shuffles as PTX spells them: `bounds` holds the last lane, and from bit 8 on the segment's mask.
#pragma once

#include <cuport/warp.hpp>

namespace cuport::ptx {

enum shuffle_mode { index, up, down, butterfly };

// The lane to read from, or -1 if that lies outside the segment.
template <shuffle_mode Mode> int source_lane(unsigned operand, unsigned bounds) {
  int self = lane_id(), step = operand % 32, segment = bounds >> 8 & 31;
  int first = self & segment, limit = first | (bounds & 31 & ~segment);
  if constexpr (Mode == up)
    return self - step >= limit ? self - step : -1;
  int source = Mode == down        ? self + step
               : Mode == butterfly ? self ^ step
                                   : first | (step & ~segment);
  return source <= limit ? source : -1;
}

template <shuffle_mode Mode> bool has_source(unsigned operand, unsigned bounds) {
  return source_lane<Mode>(operand, bounds) >= 0;
}

template <shuffle_mode Mode>
unsigned shuffle(unsigned value, unsigned operand, unsigned bounds, unsigned mask) {
  // Over a whole warp, the hardware finds the lane by itself.
  if (Mode == up && bounds == 0)
    return cuport::shuffle_up(mask, value, operand);
  if (Mode == down && bounds == 31)
    return cuport::shuffle_down(mask, value, operand);
  if (Mode == butterfly && bounds == 31)
    return cuport::shuffle_xor(mask, value, operand);
  int source = source_lane<Mode>(operand, bounds);
  return cuport::shuffle(mask, value, source < 0 ? lane_id() : source);
}

} // namespace cuport::ptx
