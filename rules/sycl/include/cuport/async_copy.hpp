// Copies into local memory that a work-item starts, commits in batches, and later waits for.
#pragma once

#include <cuport/backend/shared/async_copy.hpp>
#include <cuport/base.hpp>

namespace cuport {

namespace threads {

// A number of bytes that is a multiple of `Alignment`, as are the addresses that go with it.
template <size_t Alignment> struct aligned_size_t {
  static constexpr size_t align = Alignment;
  size_t value;

  explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
  constexpr operator size_t() const { return value; }
};

} // namespace threads

namespace detail {

template <class T> inline constexpr size_t alignment_of = alignof(T);
template <> inline constexpr size_t alignment_of<void> = 1;

template <class Size> inline constexpr size_t promised_alignment = 1;
template <size_t N> inline constexpr size_t promised_alignment<threads::aligned_size_t<N>> = N;

// Does the part of a copy that falls to work-item `rank` of `count`.
template <bool Background, class T, class U, class Size>
void copy_share(T* to, const U* from, Size size, unsigned rank, unsigned count) {
  constexpr size_t natural = std::min(alignment_of<T>, alignment_of<U>);
  constexpr size_t unit = std::min<size_t>(16, std::max(natural, promised_alignment<Size>));
  auto target = reinterpret_cast<char*>(to);
  auto source = reinterpret_cast<const char*>(from);
  size_t bytes = size, whole = bytes / unit * unit;
  for (size_t i = rank * unit; i < whole; i += count * unit) {
    if constexpr (Background)
      backend::start_copy<unit>(target + i, source + i);
    else
      backend::copy_unit<unit>(target + i, source + i);
  }
  for (size_t i = whole + rank; i < bytes; i += count)
    target[i] = source[i];
}

} // namespace detail

// Copies 4, 8 or 16 aligned bytes, of which the last `zeros` are set to 0 instead.
inline void start_copy(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  if (zeros != 0) {
    for (size_t i = 0; i < bytes; i++)
      static_cast<char*>(to)[i] = i < bytes - zeros ? static_cast<const char*>(from)[i] : 0;
  } else if (bytes == 4) {
    backend::start_copy<4>(to, from);
  } else if (bytes == 8) {
    backend::start_copy<8>(to, from);
  } else {
    backend::start_copy<16>(to, from);
  }
}

inline void commit_copies() { backend::commit_copies(); }

// Waits for all but the `latest` batches.
inline void wait_for_copies(size_t latest) { backend::wait_for_copies(latest); }

} // namespace cuport
