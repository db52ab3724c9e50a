// Numbers that stand for classes and functions in kernels.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(launch.hpp)

namespace cuport::backend {

// A pointer that holds a number, even in a constant.
template <class Pointer, unsigned long long Number> constexpr Pointer as_pointer() {
  return __builtin_constant_p(Pointer(Number)) ? Pointer(Number) : Pointer(Number);
}

// The first word of a polymorphic object. On a device it points to no table that could be used.
using class_word [[gnu::may_alias]] = unsigned long long;

} // namespace cuport::backend
