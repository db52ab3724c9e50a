// Sorts, by oneDPL. All are stable, as programs have come to expect of Thrust's.
#pragma once

#include <cuport/backend/onedpl.hpp>
#include <cuport/parallel/digits.hpp>
#include <cuport/parallel/iterators.hpp>
#include <cuport/parallel/loop.hpp>

namespace cuport::parallel {

namespace detail {

// oneDPL sorts numbers by their digits if it knows the order, and otherwise merges. The radix sort
// is about twenty kernels for each type, which take minutes to compile for all vendors.
#ifdef CUPORT_RADIX_SORT
inline constexpr bool radix_sort_wanted = true;
#else
inline constexpr bool radix_sort_wanted = false;
#endif

template <class T, class Less> auto ordering(Less less) {
  constexpr bool digits = radix_sort_wanted && std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;
  if constexpr (digits && is_standard<Less, std::less, T>)
    return std::less<T>();
  else if constexpr (digits && is_standard<Less, std::greater, T>)
    return std::greater<T>();
  else
    return detail::ship(detail::total_order<T>(less));
}

template <size_t Size, size_t Alignment> struct alignas(Alignment) bytes {
  unsigned char all[Size];
};

// Values only move with their keys, so all types of one size can share a sort's kernels.
template <class T> auto as_bytes(T* values) {
  return reinterpret_cast<bytes<sizeof(T), alignof(T)>*>(values);
}

template <class In, class Less> void sort_serially(In first, index n, Less less) {
#ifdef CUPORT_DEVICE_PASS
  // A kernel cannot allocate.
  for (index i = 1; i < n; ++i) {
    value_t<In> moving = detail::at(first, i);
    index j = i;
    for (; j > 0 && less(moving, value_t<In>(detail::at(first, j - 1))); --j)
      detail::at(first, j) = detail::at(first, j - 1);
    detail::at(first, j) = moving;
  }
#else
  detail::as_array(seq, first, n,
                   [&](auto* values) { std::stable_sort(values, values + n, less); });
#endif
}

template <class Keys, class In, class Less>
void sort_pairs_serially(Keys keys, In values, index n, Less less) {
  detail::sort_serially(
      parallel::make_zip_iterator(keys, values), n,
      [&](const auto& a, const auto& b) { return less(std::get<0>(a), std::get<0>(b)); });
}

} // namespace detail

template <class In, class Less = std::less<>>
void sort(policy auto where, In first, In last, Less less = {}) {
  detail::index n = last - first;
  detail::dispatch(
      where,
      [&] {
        detail::sort_serially(first, n, detail::total_order<detail::value_t<In>, true>(less));
      },
      [&](auto& queue) {
        detail::as_array(where, first, n, [&](auto* values) {
          onedpl::stable_sort(onedpl::execution::make_device_policy(queue), values, values + n,
                              detail::ordering<detail::value_t<In>>(less));
        });
      });
}
CUPORT_CHOOSE_POLICY(sort)

template <class Keys, class In, class Less = std::less<>>
void sort_by_key(policy auto where, Keys first, Keys last, In second, Less less = {}) {
  detail::index n = last - first;
  detail::dispatch(
      where,
      [&] {
        detail::sort_pairs_serially(first, second, n,
                                    detail::total_order<detail::value_t<Keys>, true>(less));
      },
      [&](auto& queue) {
        detail::as_array(where, first, n, [&](auto* keys) {
          detail::as_array(where, second, n, [&](auto* values) {
            onedpl::stable_sort_by_key(onedpl::execution::make_device_policy(queue), keys, keys + n,
                                       detail::as_bytes(values),
                                       detail::ordering<detail::value_t<Keys>>(less));
          });
        });
      });
}
CUPORT_CHOOSE_POLICY(sort_by_key)

} // namespace cuport::parallel
