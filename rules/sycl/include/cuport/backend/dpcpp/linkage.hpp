// What must exist once in a process, however many files and libraries define it.
#pragma once

// Keeps one copy of the state, also with -fvisibility=hidden.
#if defined(__GNUC__) && !defined(__SYCL_DEVICE_ONLY__)
#define CUPORT_PROCESS_WIDE [[gnu::visibility("default")]]
#else
#define CUPORT_PROCESS_WIDE
#endif

// A definition that several files may hold, and that is kept even if none of them calls it.
#define CUPORT_ONE_OF_MANY [[gnu::weak]]
