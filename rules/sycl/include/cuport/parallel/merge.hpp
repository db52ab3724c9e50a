// Merges and set operations on sorted ranges. A binary search gives each element its place.
#pragma once

#include <cuport/parallel/search.hpp>
#include <cuport/parallel/select.hpp>

namespace cuport::parallel {

namespace detail {

// Merges the ranges `from_a` and `from_b` in the order of the keys `a` and `b`.
template <class A, class B, class FromA, class FromB, class Out, class Less>
Out merge_n(policy auto where, A a, index na, B b, index nb, FromA from_a, FromB from_b, Out out,
            Less less) {
  detail::for_n(where, na + nb, [=](index i) mutable {
    if (i < na)
      detail::at(out, i + detail::rank<false>(b, nb, detail::at(a, i), less)) =
          detail::at(from_a, i);
    else
      detail::at(out, i - na + detail::rank<true>(a, na, detail::at(b, i - na), less)) =
          detail::at(from_b, i - na);
  });
  return out + (na + nb);
}

// Copies the elements of `a` that have, or lack, a partner in `b`. Equal ones pair off in order.
template <bool Partnered, class A, class B, class Out, class Less>
Out copy_partnered(policy auto where, A a, index na, B b, index nb, Out out, Less less) {
  return detail::copy_where(where, a, na, out, [=](index i) mutable {
    value_t<A> x = detail::at(a, i);
    index partner = detail::rank<false>(b, nb, x, less) + i - detail::rank<false>(a, na, x, less);
    return (partner < nb && !less(x, detail::at(b, partner))) == Partnered;
  });
}

} // namespace detail

template <class A, class B, class Out, class Less = std::less<>>
Out merge(policy auto where, A a, A a_end, B b, B b_end, Out out, Less less = {}) {
  return detail::merge_n(where, a, a_end - a, b, b_end - b, a, b, out, less);
}
CUPORT_CHOOSE_POLICY(merge)

template <class A, class B, class ValuesA, class ValuesB, class KeysOut, class Out,
          class Less = std::less<>>
std::pair<KeysOut, Out> merge_by_key(policy auto where, A a, A a_end, B b, B b_end,
                                     ValuesA values_a, ValuesB values_b, KeysOut keys_out, Out out,
                                     Less less = {}) {
  return {parallel::merge(where, a, a_end, b, b_end, keys_out, less),
          detail::merge_n(where, a, a_end - a, b, b_end - b, values_a, values_b, out, less)};
}
CUPORT_CHOOSE_POLICY(merge_by_key)

template <class A, class B, class Out, class Less = std::less<>>
Out set_intersection(policy auto where, A a, A a_end, B b, B b_end, Out out, Less less = {}) {
  return detail::copy_partnered<true>(where, a, a_end - a, b, b_end - b, out, less);
}
CUPORT_CHOOSE_POLICY(set_intersection)

template <class A, class B, class Out, class Less = std::less<>>
Out set_difference(policy auto where, A a, A a_end, B b, B b_end, Out out, Less less = {}) {
  return detail::copy_partnered<false>(where, a, a_end - a, b, b_end - b, out, less);
}
CUPORT_CHOOSE_POLICY(set_difference)

template <class A, class B, class Out, class Less = std::less<>>
Out set_union(policy auto where, A a, A a_end, B b, B b_end, Out out, Less less = {}) {
  auto only_b = detail::buffer<detail::value_t<B>>(where, b_end - b);
  auto end = parallel::set_difference(where, b, b_end, a, a_end, only_b.get(), less);
  return parallel::merge(where, a, a_end, only_b.get(), end, out, less);
}
CUPORT_CHOOSE_POLICY(set_union)

template <class A, class B, class Out, class Less = std::less<>>
Out set_symmetric_difference(policy auto where, A a, A a_end, B b, B b_end, Out out,
                             Less less = {}) {
  auto only_a = detail::buffer<detail::value_t<A>>(where, a_end - a);
  auto only_b = detail::buffer<detail::value_t<B>>(where, b_end - b);
  return parallel::merge(
      where, only_a.get(), parallel::set_difference(where, a, a_end, b, b_end, only_a.get(), less),
      only_b.get(), parallel::set_difference(where, b, b_end, a, a_end, only_b.get(), less), out,
      less);
}
CUPORT_CHOOSE_POLICY(set_symmetric_difference)

} // namespace cuport::parallel
