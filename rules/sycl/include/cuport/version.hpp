/* The toolkit release whose behaviour this library keeps, for programs that test it in #if. */
#pragma once

#define CUPORT_COMPILER_MAJOR 13
#define CUPORT_COMPILER_MINOR 0
#define CUPORT_DRIVER_VERSION 13000

/* Of the toolkit's libraries of parallel algorithms. */
#define CUPORT_ALGORITHMS_VERSION 3000000
#define CUPORT_ALGORITHMS_MAJOR 3
#define CUPORT_ALGORITHMS_MINOR 0
