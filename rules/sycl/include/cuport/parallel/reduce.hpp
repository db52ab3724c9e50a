// Reductions.
#pragma once

#include <cuport/parallel/kernels/reduce.hpp>

namespace cuport::parallel {

namespace detail {

// Combines `start` and `term(i)` for each i below n.
template <class T, class Op, class Term>
T reduce_n(policy auto where, index n, T start, Op op, Term term) {
  auto serially = [&] {
    for (index i = 0; i < n; ++i)
      start = op(start, term(i));
    return start;
  };
  return detail::dispatch(where, serially, [&](auto& queue) {
    // On a device, the sum stays in the operator's type until the end.
    using result = std::remove_cvref_t<decltype(op(start, term(0)))>;
    using sum = std::conditional_t<std::is_arithmetic_v<result>, result, T>;
    workspace memory(detail::on_device(where, queue),
                     reduction<sum>::bytes + workspace::room(sizeof(sum)));
    auto* total = memory.take<cell<sum>>(1);
    reduction<sum>::run(queue, memory, n, sum(start), op, term,
                        [=](const sum& all) { *total = cell<sum>::of(all); });
    return T(cuport::detail::fetch(queue, total).get());
  });
}

template <class T> struct located {
  T value;
  index at;
};

// An entry at -1 stands for none.
template <class T, class Less> auto first_least(Less less) {
  return [=](const located<T>& a, const located<T>& b) mutable {
    if (a.at < 0 || b.at < 0)
      return a.at < 0 ? b : a;
    return less(b.value, a.value) || (!less(a.value, b.value) && b.at < a.at) ? b : a;
  };
}

// The first of the least elements of a range that is not empty.
template <class In, class Less> index least(policy auto where, In first, index n, Less less) {
  using entry = located<value_t<In>>;
  return detail::reduce_n(where, n, entry{{}, -1}, detail::first_least<value_t<In>>(less),
                          [=](index i) { return entry{detail::at(first, i), i}; })
      .at;
}

} // namespace detail

template <class In, class Function, class T, class Op>
auto transform_reduce(policy auto where, In first, In last, Function f, T start, Op op) {
  return detail::reduce_n(where, last - first, detail::plain(start), op,
                          [=](detail::index i) mutable { return f(detail::at(first, i)); });
}
CUPORT_CHOOSE_POLICY(transform_reduce)

template <class In, class T = detail::value_t<In>,
          class Op = std::conditional_t<std::is_arithmetic_v<T>, std::plus<T>, std::plus<>>>
auto reduce(policy auto where, In first, In last, T start = T(), Op op = {}) {
  return parallel::transform_reduce(where, first, last, identity<detail::value_t<In>>(), start, op);
}
CUPORT_CHOOSE_POLICY(reduce)

template <class A, class B, class T, class Add = std::plus<T>, class Multiply = std::multiplies<T>>
T inner_product(policy auto where, A first, A last, B second, T start, Add add = {},
                Multiply multiply = {}) {
  return detail::reduce_n(where, last - first, start, add, [=](detail::index i) mutable {
    return multiply(detail::at(first, i), detail::at(second, i));
  });
}
CUPORT_CHOOSE_POLICY(inner_product)

template <class In, class Test>
detail::index count_if(policy auto where, In first, In last, Test test) {
  return detail::reduce_n(
      where, last - first, detail::index(0), std::plus<>(),
      [=](detail::index i) mutable { return bool(test(detail::at(first, i))); });
}
CUPORT_CHOOSE_POLICY(count_if)

template <class In, class T> detail::index count(policy auto where, In first, In last, T value) {
  return parallel::count_if(where, first, last, detail::equals(value));
}
CUPORT_CHOOSE_POLICY(count)

template <class In, class Less = std::less<>>
In min_element(policy auto where, In first, In last, Less less = {}) {
  return first == last ? last : first + detail::least(where, first, last - first, less);
}
CUPORT_CHOOSE_POLICY(min_element)

template <class In, class Less = std::less<>>
In max_element(policy auto where, In first, In last, Less less = {}) {
  return parallel::min_element(where, first, last,
                               [=](const auto& a, const auto& b) mutable { return less(b, a); });
}
CUPORT_CHOOSE_POLICY(max_element)

template <class In, class Less = std::less<>>
std::pair<In, In> minmax_element(policy auto where, In first, In last, Less less = {}) {
  return {parallel::min_element(where, first, last, less),
          parallel::max_element(where, first, last, less)};
}
CUPORT_CHOOSE_POLICY(minmax_element)

} // namespace cuport::parallel
