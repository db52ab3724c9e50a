// Sorts: of numbers by their digits, and otherwise by oneDPL's merge sort. All are stable, as
// programs have come to expect of Thrust's.
#pragma once

#include <cuport/backend/onedpl.hpp>
#include <cuport/parallel/iterators.hpp>
#include <cuport/parallel/sort_numbers.hpp>
#include CUPORT_BACKEND(side.hpp)

namespace cuport::parallel {

namespace detail {

template <class T, class Less>
concept in_order_of_digits =
    has_digits<T> && (is_standard<Less, std::less, T> || is_standard<Less, std::greater, T>);

// Without values, `Value` is void.
template <class Key, class Value, class Less>
void sort_arrays(device_policy where, Key* keys, Value* values, index n, Less less) {
  if constexpr (in_order_of_digits<Key, Less>) {
    detail::sort_numbers<is_standard<Less, std::greater, Key>>(where, keys, keys, values, values,
                                                               n);
  } else {
    auto on = onedpl::execution::make_device_policy(where.queue());
    if constexpr (std::is_void_v<Value>)
      onedpl::stable_sort(on, keys, keys + n, detail::ship(less));
    else
      onedpl::stable_sort_by_key(on, keys, keys + n, detail::as_bytes(values), detail::ship(less));
  }
}

template <class In, class Less> void sort_serially(In first, index n, Less less) {
  CUPORT_ON_DEVICE({
    // A kernel cannot allocate.
    for (index i = 1; i < n; ++i) {
      value_t<In> moving = detail::at(first, i);
      index j = i;
      for (; j > 0 && less(moving, value_t<In>(detail::at(first, j - 1))); --j)
        detail::at(first, j) = detail::at(first, j - 1);
      detail::at(first, j) = moving;
    }
  })
  CUPORT_ELSE_ON_HOST({
    detail::as_array(seq, first, n,
                     [&](auto* values) { std::stable_sort(values, values + n, less); });
  })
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
          detail::sort_arrays(detail::on_device(where, queue), values, (void*)nullptr, n, less);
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
            detail::sort_arrays(detail::on_device(where, queue), keys, values, n, less);
          });
        });
      });
}
CUPORT_CHOOSE_POLICY(sort_by_key)

} // namespace cuport::parallel
