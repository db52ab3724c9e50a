// The compute capability that device code is compiled for and that every device reports.
#pragma once

// 100 * major + 10 * minor. Set it for all sources of a program, as in -DCUPORT_CAPABILITY=750.
#ifndef CUPORT_CAPABILITY
#define CUPORT_CAPABILITY 800
#endif

#ifdef __HIP_DEVICE_COMPILE__
#define CUPORT_DEVICE_CAPABILITY CUPORT_CAPABILITY
#endif

// For headers that plain C++ files include too: hipcc gives those files a device pass as well.
#if defined(__HIP_DEVICE_COMPILE__) && defined(CUPORT_DEVICE_SOURCE)
#define CUPORT_SOURCE_CAPABILITY CUPORT_CAPABILITY
#endif
