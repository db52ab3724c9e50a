// Variables that the host and all devices share.
#pragma once

#include <cuport/variable.hpp>

namespace cuport {

template <class T> using managed_variable = types::variable<T, true>;

} // namespace cuport
