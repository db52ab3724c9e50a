// Negation for code that a barrier follows.
#pragma once

#include <cuport/backend/shared/negation.hpp>

namespace cuport {
using backend::negated;
}
