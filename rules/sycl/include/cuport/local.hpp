// Variables in local memory: one for each work-group, never constructed or destroyed.
#pragma once

#include <cuport/base.hpp>
#include CUPORT_BACKEND(local.hpp)

namespace cuport {

template <size_t Bytes> struct aligned {
  static constexpr size_t value = Bytes;
};

// `Tag` tells variables of one type apart.
template <class T, class Tag, class Aligned = aligned<1>> struct local_variable {
  static T& get() {
    // Programs read arrays through wider types, and compilers merge loads that are aligned.
    constexpr size_t alignment = std::max({alignof(T), Aligned::value, sizeof(T) < 16 ? 1 : 16ul});
    return *static_cast<T*>(backend::local_bytes<sizeof(T), alignment, local_variable>());
  }
};

// Each call in the source names a variable of its own.
template <class T, class Aligned = aligned<1>, auto Tag = [] {}> T& local() {
  return local_variable<T, decltype(Tag), Aligned>::get();
}

} // namespace cuport
