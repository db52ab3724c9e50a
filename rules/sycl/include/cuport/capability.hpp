// The compute capability that device code is compiled for and that every device reports.
#pragma once

// 100 * major + 10 * minor. Set it for all sources of a program, as in -DCUPORT_CAPABILITY=750.
#ifndef CUPORT_CAPABILITY
#define CUPORT_CAPABILITY 800
#endif

#ifdef __ADAPTIVECPP__ // has no device pass, and refuses tests for one
#include <cuport/base.hpp>
#else
#ifdef __SYCL_DEVICE_ONLY__
#define CUPORT_DEVICE_CAPABILITY CUPORT_CAPABILITY
#endif
#endif
