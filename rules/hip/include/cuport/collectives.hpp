// hipCUB's warp collectives, over 32 lanes by default where its own take the whole wavefront.
#pragma once

#include <hipcub/hipcub.hpp>

namespace cuport {

template <class T, int Lanes = 32> using warp_reduce = hipcub::WarpReduce<T, Lanes>;
template <class T, int Lanes = 32> using warp_scan = hipcub::WarpScan<T, Lanes>;
template <class T, int Items, int Lanes = 32>
using warp_exchange = hipcub::WarpExchange<T, Items, Lanes>;

} // namespace cuport
