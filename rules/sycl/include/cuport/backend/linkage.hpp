// Keeps one copy of the runtime's state in a process, also with -fvisibility=hidden.
#pragma once

#if defined(__GNUC__) && !defined(__SYCL_DEVICE_ONLY__)
#define CUPORT_PROCESS_WIDE [[gnu::visibility("default")]]
#else
#define CUPORT_PROCESS_WIDE
#endif
