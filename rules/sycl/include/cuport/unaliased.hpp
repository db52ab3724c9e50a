// What a launch can say first of its arguments, as in `cuport::launch<k, cuport::unaliased>(...)`.
#pragma once

#include <cuport/launch.hpp>
#include CUPORT_BACKEND(direct.hpp)

namespace cuport {

// Some are large, so threads should read them where they are. The two below imply it.
using in_place = backend::direct<false>;

// All pointers are as good as `__restrict__` ones.
using unaliased = backend::direct<true>;

// Those at these positions, counted from 0, are.
template <size_t... Position> using unaliased_at = backend::direct<false, Position...>;

} // namespace cuport
