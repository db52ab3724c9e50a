// Sub-groups run in step, except on PoCL. There the program's launches with warps then fail.
#pragma once

#include <cuport/backend/dpcpp/runtimes.hpp>

namespace cuport::backend {
inline const bool has_said_steps = counts_on_steps = true;
}
