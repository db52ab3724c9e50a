// The CPU is the only device, so reserved addresses are the host's.
#pragma once

#include <cuport/base.hpp>

namespace cuport::backend {

inline int driver_number(const sycl::device&) { return 0; }
template <class Host> using addresses = Host;

} // namespace cuport::backend
