/* The type of a stream in the libraries' interfaces, for C and C++. */
#pragma once

#include <hip/hip_runtime_api.h>

typedef hipStream_t cuport_library_stream;
