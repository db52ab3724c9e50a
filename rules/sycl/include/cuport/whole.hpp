// Copies of whole structs. For NVIDIA, LLVM moves one in pieces of 8 bytes at most, through the
// stack if a variable holds it meanwhile, and byte by byte once it has 128.
#pragma once

#include <cuport/backend/nvidia/select.hpp>

namespace cuport {

namespace detail {
template <class T>
concept moves_in_words =
    std::is_class_v<T> && !std::is_volatile_v<T> && sizeof(T) > 8 && sizeof(T) <= 1024 &&
    std::is_trivially_copyable_v<T> && std::is_trivially_copy_constructible_v<T>;
}

// The same value, read in the widest words that its alignment allows.
template <class T> [[gnu::always_inline]] constexpr decltype(auto) whole(T&& value) {
  using plain = std::remove_const_t<std::remove_reference_t<T>>;
  if constexpr (CUPORT_FOR_NVIDIA && detail::moves_in_words<plain>) {
    if (std::is_constant_evaluated())
      return plain(value);
    constexpr size_t width = std::min<size_t>(alignof(plain), 16);
    using part =
        std::conditional_t<width == 1, uint8_t, std::conditional_t<width == 2, uint16_t, uint32_t>>;
    using word [[gnu::may_alias, gnu::vector_size(width)]] = part;
    struct {
      word at[sizeof(plain) / width];
    } copy;
#pragma unroll
    for (size_t i = 0; i < sizeof(plain) / width; ++i)
      copy.at[i] = reinterpret_cast<const word*>(std::addressof(value))[i];
    return __builtin_bit_cast(plain, copy);
  } else {
    return std::forward<T>(value);
  }
}

} // namespace cuport
