// Sends each call to the library of the device, which under HIP is MIOpen.
#pragma once

#include <cuport/dnn/miopen.hpp>

#define CUPORT_DNN_FORWARD(kind, original, parameters, arguments)

namespace cuport::dnn::detail {

inline std::unique_ptr<engine> open_engine(worker& w) { return std::make_unique<miopen_engine>(w); }
inline void attach(handle) {}
inline void detach(handle) {}

} // namespace cuport::dnn::detail
