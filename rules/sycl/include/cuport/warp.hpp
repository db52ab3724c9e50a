// Operations among the 32 lanes of a warp. `mask` names the lanes that take part.
#pragma once

#include <cuport/backend/shared/attributes.hpp>
#include <cuport/kernel.hpp>
#include CUPORT_BACKEND(warp.hpp)

namespace cuport {

inline constexpr int warp_size = 32;

namespace detail {

using backend::shuffle_mode;

// Narrow integers and enumerations travel as int.
template <class T> struct promote : std::type_identity<T> {};
template <class T>
  requires std::is_convertible_v<T, int> && std::is_scalar_v<T>
struct promote<T> : std::type_identity<decltype(+T())> {};
template <class T> using promoted = typename promote<T>::type;

template <class T> struct words {
  unsigned at[(sizeof(T) + 3) / 4] = {};
  explicit words(const T& value) { __builtin_memcpy(at, &value, sizeof(T)); }
};

template <shuffle_mode Mode, class T> T shuffle(unsigned mask, T value, int operand, int width) {
  words<T> parts(value);
#pragma unroll
  for (size_t i = 0; i < std::size(parts.at); ++i)
    parts.at[i] = backend::shuffle<Mode>(mask, parts.at[i], operand, width);
  __builtin_memcpy(static_cast<void*>(&value), parts.at, sizeof(T));
  return value;
}

} // namespace detail

inline unsigned lane_id() { return backend::lane(); }
inline unsigned active_mask() { return backend::active_mask(); }
inline void sync_warp(unsigned mask = ~0u) { backend::sync_warp(mask); }

// A copy that all lanes which run this together have made before any of them goes on.
template <class T> std::remove_cv_t<T> read_in_step(T& place) {
  std::remove_cv_t<T> value = place;
  backend::sync_warp(backend::active_mask());
  return value;
}

inline unsigned ballot(unsigned mask, int vote) { return backend::ballot(mask, vote); }
inline int vote_any(unsigned mask, int vote) { return backend::any(mask, vote); }
inline int vote_all(unsigned mask, int vote) { return backend::all(mask, vote); }
inline int vote_same(unsigned mask, int vote) {
  return vote_all(mask, vote) == vote_any(mask, vote);
}

// `width` cuts the warp into segments. A lane whose source lies past its segment keeps its value.
#define CUPORT_SHUFFLE(name, mode)                                                                 \
  template <class T>                                                                               \
  detail::promoted<T> name(unsigned mask, CUPORT_MAY_BE_UNSET T value, int operand,                \
                           int width = warp_size) {                                                \
    return detail::shuffle<detail::shuffle_mode::mode, detail::promoted<T>>(mask, value, operand,  \
                                                                            width);                \
  }                                                                                                \
  namespace active {                                                                               \
  template <class T>                                                                               \
  detail::promoted<T> name(CUPORT_MAY_BE_UNSET T value, int operand, int width = warp_size) {      \
    return cuport::name(active_mask(), value, operand, width);                                     \
  }                                                                                                \
  }

CUPORT_SHUFFLE(shuffle, index)
CUPORT_SHUFFLE(shuffle_up, up)
CUPORT_SHUFFLE(shuffle_down, down)
CUPORT_SHUFFLE(shuffle_xor, butterfly)

#undef CUPORT_SHUFFLE

// The forms without a mask, among the lanes that happen to run together.
namespace active {
inline unsigned ballot(int vote) { return cuport::ballot(active_mask(), vote); }
inline int vote_any(int vote) { return cuport::vote_any(active_mask(), vote); }
inline int vote_all(int vote) { return cuport::vote_all(active_mask(), vote); }
} // namespace active

// The lanes whose value has the same bits.
template <class T> unsigned match_any(unsigned mask, T value) {
  unsigned same = mask;
  for (unsigned word : detail::words<detail::promoted<T>>(value).at)
    same &= backend::match(mask, word);
  return same;
}

template <class T> unsigned match_all(unsigned mask, T value, int* all_same) {
  *all_same = cuport::match_any(mask, value) == ballot(mask, true);
  return *all_same ? mask : 0;
}

#define CUPORT_REDUCE(name, operation, Result)                                                     \
  template <class T> Result name(unsigned mask, T value) {                                         \
    return backend::reduce<Result>(mask, value, sycl::operation<Result>());                        \
  }

CUPORT_REDUCE(reduce_add, plus, detail::promoted<T>)
CUPORT_REDUCE(reduce_min, minimum, detail::promoted<T>)
CUPORT_REDUCE(reduce_max, maximum, detail::promoted<T>)
CUPORT_REDUCE(reduce_and, bit_and, unsigned)
CUPORT_REDUCE(reduce_or, bit_or, unsigned)
CUPORT_REDUCE(reduce_xor, bit_xor, unsigned)

#undef CUPORT_REDUCE

} // namespace cuport
