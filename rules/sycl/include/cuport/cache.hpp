// Loads and stores with cache hints. Other vendors ignore a hint, except that the accesses by which
// blocks can see each other's writes are volatile.
#pragma once

#include <cuport/backend/nvidia/cache.hpp>

namespace cuport {

namespace accesses {

// A struct has no volatile copy, so it is moved in the widest words that its alignment allows.
template <class T> struct words {
  using word = std::conditional_t<
      alignof(T) == 1, uint8_t,
      std::conditional_t<alignof(T) == 2, uint16_t,
                         std::conditional_t<alignof(T) == 4, uint32_t, uint64_t>>>;
  word at[sizeof(T) / sizeof(word)];
};

// As bytes, since programs read memory through other types than they wrote it with.
template <class T> T plain_load(const T* p) {
  words<T> value;
  ::memcpy(&value, std::assume_aligned<alignof(T)>(p), sizeof(T));
  return sycl::bit_cast<T>(value);
}

template <class T> void plain_store(T* p, std::type_identity_t<T> value) {
  ::memcpy((void*)std::assume_aligned<alignof(T)>(p), &value, sizeof(T));
}

template <class T> T volatile_load(const T* p) {
  words<T> value;
  auto from = reinterpret_cast<const volatile words<T>::word*>(p);
  for (auto& word : value.at)
    word = *from++;
  return sycl::bit_cast<T>(value);
}

template <class T> void volatile_store(T* p, T value) {
  auto to = reinterpret_cast<volatile words<T>::word*>(p);
  for (auto word : sycl::bit_cast<words<T>>(value).at)
    *to++ = word;
}

} // namespace accesses

using accesses::plain_load, accesses::plain_store;

#define CUPORT_LOAD(name, portable)                                                                \
  template <class T> T name(const T* p) {                                                          \
    CUPORT_ON_NVIDIA(if constexpr (nvidia::one_word<T>) return sycl::bit_cast<T>(                  \
        nvidia::name((const nvidia::word_for<T>*)p)));                                             \
    return accesses::portable(p);                                                                  \
  }
#define CUPORT_STORE(name, portable)                                                               \
  template <class T> void name(T* p, std::type_identity_t<T> value) {                              \
    CUPORT_ON_NVIDIA(if constexpr (nvidia::one_word<T>) return nvidia::name(                       \
        (nvidia::word_for<T>*)p, sycl::bit_cast<nvidia::word_for<T>>(value)));                     \
    accesses::portable(p, value);                                                                  \
  }

CUPORT_LOAD(load_read_only, plain_load)
CUPORT_LOAD(load_cached, plain_load)
CUPORT_LOAD(load_streaming, plain_load)
CUPORT_LOAD(load_last_use, plain_load)
CUPORT_LOAD(load_coherent, volatile_load)
CUPORT_LOAD(load_uncached, volatile_load)
CUPORT_LOAD(load_volatile, volatile_load)
CUPORT_STORE(store_cached, plain_store)
CUPORT_STORE(store_streaming, plain_store)
CUPORT_STORE(store_coherent, volatile_store)
CUPORT_STORE(store_uncached, volatile_store)
CUPORT_STORE(store_volatile, volatile_store)

#undef CUPORT_LOAD
#undef CUPORT_STORE

} // namespace cuport
