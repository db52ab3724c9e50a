// Inline PTX that stays as it is. Other devices stop at CUPORT_NVIDIA_ONLY(statement), and pass
// over CUPORT_ON_NVIDIA(statement).
#pragma once

#include <cuport/backend/nvidia/assembly.hpp>
