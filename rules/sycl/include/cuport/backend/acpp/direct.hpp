// AdaptiveCpp is told nothing of a kernel's arguments.
#pragma once

#include <cuport/backend/acpp/needs.hpp>

namespace cuport::backend {

template <unsigned Blocks, bool All, size_t... Position> struct direct {
  template <unsigned> using resident = direct;
};

template <class Call, bool Dynamic, unsigned Blocks, bool All, size_t... Position, class... More>
struct entry_point<Call, Dynamic, direct<Blocks, All, Position...>, More...>
    : entry_point<Call, Dynamic, More...> {};

} // namespace cuport::backend
