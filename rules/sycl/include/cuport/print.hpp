// printf for code that may run on a device.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(print.hpp)

#define CUPORT_PRINTF(...) CUPORT_TARGET_PRINTF(__VA_ARGS__)
