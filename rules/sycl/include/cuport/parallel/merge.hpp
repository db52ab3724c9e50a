// Merges and set operations on sorted ranges. A binary search gives each element its place.
#pragma once

#include <cuport/parallel/iterators.hpp>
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

namespace detail {

// Runs a set operation on pairs of a key and a value, which are compared by their keys.
template <class Less>
auto by_key(auto operation, auto a, auto a_end, auto b, auto b_end, auto values_a, auto values_b,
            auto keys_out, auto out, Less less) {
  auto zip = [](auto keys, auto values) { return parallel::make_zip_iterator(keys, values); };
  auto first = zip(a, values_a);
  auto second = zip(b, values_b);
  auto to = zip(keys_out, out);
  auto keys_less = [=](const auto& x, const auto& y) {
    return Less(less)(std::get<0>(x), std::get<0>(y));
  };
  index n = operation(first, first + (a_end - a), second, second + (b_end - b), to, keys_less) - to;
  return std::pair(keys_out + n, out + n);
}

} // namespace detail

#define CUPORT_BY_KEY(name)                                                                        \
  template <class A, class B, class Less = std::less<>>                                            \
  auto name##_by_key(policy auto where, A a, A a_end, B b, B b_end, auto values_a, auto values_b,  \
                     auto keys_out, auto out, Less less = {}) {                                    \
    return detail::by_key([=](auto... all) { return parallel::name(where, all...); }, a, a_end, b, \
                          b_end, values_a, values_b, keys_out, out, less);                         \
  }                                                                                                \
  CUPORT_CHOOSE_POLICY(name##_by_key)
CUPORT_BY_KEY(set_difference)
CUPORT_BY_KEY(set_union)
CUPORT_BY_KEY(set_symmetric_difference)
#undef CUPORT_BY_KEY

template <class A, class B, class Less = std::less<>>
auto set_intersection_by_key(policy auto where, A a, A a_end, B b, B b_end, auto values,
                             auto keys_out, auto out, Less less = {}) {
  return detail::by_key([=](auto... all) { return parallel::set_intersection(where, all...); }, a,
                        a_end, b, b_end, values, b, keys_out, out, less);
}
CUPORT_CHOOSE_POLICY(set_intersection_by_key)

} // namespace cuport::parallel
