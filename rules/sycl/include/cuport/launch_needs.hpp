// What a launch can say of its kernel, as in `cuport::launch<k, cuport::warps>(...)`.
#pragma once

#include <cuport/launch.hpp>
#include CUPORT_BACKEND(needs.hpp)

namespace cuport {

// It has operations on warps, in itself or in a function that it calls. Its block may then run as
// one row, so its ids must come from `cuport::this_item()`, and not from a sycl::nd_item.
using warps = backend::needs<0, 32>;

// It also has tiles of more than 32 threads.
using wide_tiles = backend::needs<0, 64>;

// Its blocks have at most `Threads`, so the compiler must leave enough registers for that many.
template <unsigned Threads, class More = backend::needs<0, 0>>
using bounds = backend::needs<Threads, More::lanes>;

} // namespace cuport
