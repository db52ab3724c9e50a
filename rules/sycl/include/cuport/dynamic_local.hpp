// The local memory whose size a launch gives. All views of it start at the same address.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(dynamic_local.hpp)

namespace cuport {

template <class T> T& dynamic_local() { return *static_cast<T*>(backend::dynamic_local_bytes()); }

template <class T> struct dynamic_local_variable {
  static T& get() { return dynamic_local<T>(); }
};

} // namespace cuport
