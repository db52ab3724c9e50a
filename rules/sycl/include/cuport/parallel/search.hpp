// Searches and comparisons.
#pragma once

#include <cuport/parallel/loop.hpp>

namespace cuport::parallel {

template <class In, class Test> In find_if(policy auto where, In first, In last, Test test) {
  return first + detail::find_n(where, last - first, [=](detail::index i) mutable {
           return bool(test(detail::at(first, i)));
         });
}
CUPORT_CHOOSE_POLICY(find_if)

template <class In, class Test> In find_if_not(policy auto where, In first, In last, Test test) {
  return parallel::find_if(where, first, last, [=](auto&& x) mutable { return !test(x); });
}
CUPORT_CHOOSE_POLICY(find_if_not)

template <class In, class T> In find(policy auto where, In first, In last, T value) {
  return parallel::find_if(where, first, last, detail::equals(value));
}
CUPORT_CHOOSE_POLICY(find)

template <class In, class Test> bool any_of(policy auto where, In first, In last, Test test) {
  return parallel::find_if(where, first, last, test) != last;
}
CUPORT_CHOOSE_POLICY(any_of)

template <class In, class Test> bool none_of(policy auto where, In first, In last, Test test) {
  return !parallel::any_of(where, first, last, test);
}
CUPORT_CHOOSE_POLICY(none_of)

template <class In, class Test> bool all_of(policy auto where, In first, In last, Test test) {
  return parallel::find_if_not(where, first, last, test) == last;
}
CUPORT_CHOOSE_POLICY(all_of)

template <class In, class Test>
bool is_partitioned(policy auto where, In first, In last, Test test) {
  return parallel::none_of(where, parallel::find_if_not(where, first, last, test), last, test);
}
CUPORT_CHOOSE_POLICY(is_partitioned)

template <class A, class B, class Same = std::equal_to<>>
std::pair<A, B> mismatch(policy auto where, A first, A last, B second, Same same = {}) {
  detail::index i = detail::find_n(where, last - first, [=](detail::index k) mutable {
    return !same(detail::at(first, k), detail::at(second, k));
  });
  return {first + i, second + i};
}
CUPORT_CHOOSE_POLICY(mismatch)

template <class A, class B, class Same = std::equal_to<>>
bool equal(policy auto where, A first, A last, B second, Same same = {}) {
  return parallel::mismatch(where, first, last, second, same).first == last;
}
CUPORT_CHOOSE_POLICY(equal)

template <class In, class Less = std::less<>>
In is_sorted_until(policy auto where, In first, In last, Less less = {}) {
  return first + detail::find_n(where, last - first, [=](detail::index i) mutable {
           return i > 0 && less(detail::at(first, i), detail::at(first, i - 1));
         });
}
CUPORT_CHOOSE_POLICY(is_sorted_until)

template <class In, class Less = std::less<>>
bool is_sorted(policy auto where, In first, In last, Less less = {}) {
  return parallel::is_sorted_until(where, first, last, less) == last;
}
CUPORT_CHOOSE_POLICY(is_sorted)

namespace detail {

// How many elements of a sorted range come before `value`, or with `Upper` do not come after it.
template <bool Upper, class In, class T, class Less>
index rank(const In& first, index n, const T& value, Less& less) {
  index low = 0;
  while (low < n) {
    index middle = low + (n - low) / 2;
    bool before;
    if constexpr (Upper)
      before = !less(value, detail::at(first, middle));
    else
      before = less(detail::at(first, middle), value);
    before ? low = middle + 1 : n = middle;
  }
  return low;
}

template <class In, class T, class Less>
bool contains(const In& first, index n, const T& value, Less& less) {
  index i = detail::rank<false>(first, n, value, less);
  return i < n && !less(value, detail::at(first, i));
}

// The result of `question()`, asked where the policy says.
template <policy P, class Question> index ask(P where, Question question) {
  return detail::dispatch(
      where, [&] { return index(question()); },
      [&](auto& queue) {
        cuport::detail::scratch<index> answer(queue, 1);
        detail::for_n(where, 1, [=, to = answer.get()](index) mutable { *to = question(); });
        return cuport::detail::fetch(queue, answer.get());
      });
}

} // namespace detail

// Each has a form for one value, and one that gives a position or an answer for each of many.
#define CUPORT_SEARCH(name, search, result)                                                        \
  template <class In, class T, class Less = std::less<>>                                           \
  auto name(policy auto where, In first, In last, T value, Less less = {}) {                       \
    auto found = detail::ask(where, [=, value = detail::plain(value)]() mutable {                  \
      return search(first, last - first, value, less);                                             \
    });                                                                                            \
    return result;                                                                                 \
  }                                                                                                \
  template <class In, class Values, class Out, class Less = std::less<>>                           \
  Out name(policy auto where, In first, In last, Values values, Values end, Out out,               \
           Less less = {}) {                                                                       \
    detail::for_n(where, end - values, [=](detail::index i) mutable {                              \
      detail::at(out, i) = search(first, last - first, detail::at(values, i), less);               \
    });                                                                                            \
    return out + (end - values);                                                                   \
  }                                                                                                \
  CUPORT_CHOOSE_POLICY(name)
CUPORT_SEARCH(lower_bound, detail::rank<false>, first + found)
CUPORT_SEARCH(upper_bound, detail::rank<true>, first + found)
CUPORT_SEARCH(binary_search, detail::contains, found != 0)
#undef CUPORT_SEARCH

template <class In, class T, class Less = std::less<>>
std::pair<In, In> equal_range(policy auto where, In first, In last, T value, Less less = {}) {
  return {parallel::lower_bound(where, first, last, value, less),
          parallel::upper_bound(where, first, last, value, less)};
}
CUPORT_CHOOSE_POLICY(equal_range)

} // namespace cuport::parallel
