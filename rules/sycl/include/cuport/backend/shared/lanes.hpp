// What follows for a warp from a back end's ballot and shuffle.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

enum class shuffle_mode { index, up, down, butterfly };

inline unsigned ballot(unsigned mask, bool vote);
template <shuffle_mode Mode> unsigned shuffle(unsigned mask, unsigned word, int operand, int width);

// The lane whose word lane `self` gets.
template <shuffle_mode Mode> int source_lane(int self, int operand, int width) {
  int first = self & -width, last = first + width - 1, step = operand & 31;
  if constexpr (Mode == shuffle_mode::index)
    return first + (step & (width - 1));
  else if constexpr (Mode == shuffle_mode::up)
    return self - step < first ? self : self - step;
  else if constexpr (Mode == shuffle_mode::down)
    return self + step > last ? self : self + step;
  else
    return (self ^ step) > last ? self : self ^ step;
}

// Calls `visit(lane, word)` with the word of each lane in the mask.
template <class Visit> void each_lane(unsigned mask, unsigned word, Visit visit) {
  unsigned present = backend::ballot(mask, true);
  for (int from = 0; from < 32; from++) {
    unsigned other = backend::shuffle<shuffle_mode::index>(mask, word, from, 32);
    if (present >> from & 1)
      visit(from, other);
  }
}

inline unsigned match_by_shuffles(unsigned mask, unsigned word) {
  unsigned same = 0;
  each_lane(mask, word, [&](int from, unsigned other) { same |= unsigned(other == word) << from; });
  return same;
}

template <class T, class Operation>
T reduce_by_shuffles(unsigned mask, T value, Operation operation) {
  T total = sycl::known_identity_v<Operation, T>;
  each_lane(mask, value, [&](int, unsigned other) { total = operation(total, T(other)); });
  return total;
}

} // namespace cuport::backend
