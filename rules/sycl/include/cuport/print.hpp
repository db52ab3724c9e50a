// printf for code that may run on a device, where the format must be a literal.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(print.hpp)

#define CUPORT_PRINTF(...) CUPORT_TARGET_PRINTF(__VA_ARGS__)
