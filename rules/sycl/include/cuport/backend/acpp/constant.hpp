// The CPU has no constant memory.
#pragma once

#include <cuport/backend/acpp/launch.hpp>

namespace cuport::backend {

template <class T, class Tag, auto File> struct constant_slot {};

inline std::vector<void*> constant_copies(sycl::queue&, const char*) { return {}; }

} // namespace cuport::backend
