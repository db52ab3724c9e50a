// The toolkit release whose behaviour this library keeps, for programs that test it in #if.
#pragma once

#define CUPORT_COMPILER_MAJOR 13
#define CUPORT_COMPILER_MINOR 0
#define CUPORT_DRIVER_VERSION 13000
