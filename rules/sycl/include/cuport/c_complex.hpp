// C's complex numbers in C++. A source defines `I` itself, after the headers that use that name.
#pragma once

#include <cuport/base.hpp>
#include <cuport/backend/shared/c_complex.hpp>

#undef I
