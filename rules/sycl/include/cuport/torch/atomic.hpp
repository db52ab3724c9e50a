// Atomics on each type that a tensor may hold.
#pragma once

#include <cuport/half.hpp>

#include <c10/util/BFloat16.h>
#include <c10/util/Half.h>
#include <c10/util/complex.h>

namespace cuport {
namespace torch {

// Stores `next` of the value, and returns the old one. A narrow one changes within its word.
template <class T, class Next> T atomic_update(T* address, Next next) {
  using word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  using bits = std::conditional_t<sizeof(T) == 1, uint8_t,
                                  std::conditional_t<sizeof(T) == 2, uint16_t, word>>;
  unsigned offset = reinterpret_cast<size_t>(address) % sizeof(word), shift = 8 * offset;
  auto part = [=](word whole) { return sycl::bit_cast<T>(bits(whole >> shift)); };
  auto change = [=](word whole) {
    bits changed = bits(whole >> shift) ^ sycl::bit_cast<bits>(T(next(part(whole))));
    return whole ^ word(changed) << shift;
  };
  auto around = reinterpret_cast<word*>(reinterpret_cast<char*>(address) - offset);
  return part(backend::atomic_update<sycl::memory_scope::device>(around, change));
}

template <class T> T atomic_multiply(T* address, std::type_identity_t<T> value) {
  return torch::atomic_update(address, [=](T old) { return old * value; });
}

// In these two a NaN wins.
template <class T> T atomic_max(T* address, std::type_identity_t<T> value) {
  auto larger = [=](T old) { return old < value || value != value ? value : old; };
  return torch::atomic_update(address, larger);
}

template <class T> T atomic_min(T* address, std::type_identity_t<T> value) {
  auto smaller = [=](T old) { return value < old || value != value ? value : old; };
  return torch::atomic_update(address, smaller);
}

} // namespace torch

template <class T>
  requires std::same_as<T, c10::Half> || std::same_as<T, c10::BFloat16>
T atomic_add(T* address, std::type_identity_t<T> value) {
  using own = std::conditional_t<std::same_as<T, c10::Half>, half, bfloat16>;
  return cuport::atomic_add(reinterpret_cast<own*>(address), own(value));
}

template <std::integral T>
  requires(sizeof(T) < 4)
T atomic_add(T* address, std::type_identity_t<T> value) {
  return torch::atomic_update(address, [=](T old) { return old + value; });
}

template <std::floating_point T>
void atomic_add(c10::complex<T>* address, std::type_identity_t<c10::complex<T>> value) {
  cuport::atomic_add(&address->real_, value.real_);
  cuport::atomic_add(&address->imag_, value.imag_);
}

namespace torch {
template <class T>
void atomic_add_at(T* start, auto index, auto /*count*/, std::type_identity_t<T> value, bool) {
  cuport::atomic_add(start + index, value);
}
} // namespace torch

} // namespace cuport
