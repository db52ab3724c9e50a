// Variables in local memory: one for each work-group, never constructed or destroyed.
#pragma once

#include <cuport/base.hpp>

namespace cuport {

template <size_t Bytes> using aligned = std::integral_constant<size_t, Bytes>;

// `Tag` tells variables of one type apart. Programs read arrays through wider types, hence the 16.
template <class T, class Tag, class Aligned = aligned<1>> struct local_variable {
  struct alignas(T) alignas(Aligned::value) alignas(sizeof(T) < 16 ? 1 : 16) storage {
    unsigned char bytes[sizeof(T)];
  };
  static T& get() { return *static_cast<T*>(backend::local_bytes<storage>()); }
};

// Each call in the source names a variable of its own.
template <class T, class Aligned = aligned<1>, auto Tag = [] {}> T& local() {
  return local_variable<T, decltype(Tag), Aligned>::get();
}

} // namespace cuport
