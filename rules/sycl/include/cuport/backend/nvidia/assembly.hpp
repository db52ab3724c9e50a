// Keeps a statement of inline PTX away from the compilers of other targets.
#pragma once

#include <cuport/backend/nvidia/select.hpp>
#include <cuport/control.hpp>

#ifdef __NVPTX__
#define CUPORT_NVIDIA_ONLY(...) __VA_ARGS__
#else
#define CUPORT_NVIDIA_ONLY(...) cuport::trap()
#endif
