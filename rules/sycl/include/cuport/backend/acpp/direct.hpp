// AdaptiveCpp is told nothing of a kernel's arguments.
#pragma once

#include <cuport/backend/acpp/needs.hpp>

namespace cuport::backend {

template <bool All, size_t... Position> struct direct {};

template <class Call, bool Dynamic, bool All, size_t... Position, class... More>
struct entry_point<Call, Dynamic, direct<All, Position...>, More...>
    : entry_point<Call, Dynamic, More...> {};

} // namespace cuport::backend
