/* The type of a stream in the libraries' interfaces, for C and C++. */
#pragma once

#ifdef __cplusplus
#include <cuport/queue.hpp>
typedef cuport::stream cuport_library_stream;
#else
typedef struct cuport_stream_state* cuport_library_stream;
#endif
