// What a launch can say first of its arguments, as in `cuport::launch<k, cuport::unaliased>(...)`.
#pragma once

#include <cuport/launch.hpp>
#include CUPORT_BACKEND(direct.hpp)

namespace cuport {

// Some are large, so threads should read them where they are. The two below imply it.
using in_place = backend::direct<0, false>;

// All pointers are as good as `__restrict__` ones.
using unaliased = backend::direct<0, true>;

// Those at these positions, counted from 0, are.
template <size_t... Position> using unaliased_at = backend::direct<0, false, Position...>;

// A multiprocessor should have registers for this many blocks, of the size that `bounds` gives.
template <unsigned Blocks, class Arguments = in_place>
using resident = typename Arguments::template resident<Blocks>;

} // namespace cuport
