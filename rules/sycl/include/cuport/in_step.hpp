// Says that a source counts on the threads of a warp running in step, with no call between them.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(in_step.hpp)
