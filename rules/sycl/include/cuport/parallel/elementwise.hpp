// Algorithms that treat each element by itself. Each is one kernel.
#pragma once

#include <cuport/parallel/loop.hpp>

namespace cuport::parallel {

template <class In, class Function>
In for_each_n(policy auto where, In first, detail::index n, Function f) {
  detail::for_n(where, n, [=](detail::index i) mutable { f(detail::at(first, i)); });
  return first + n;
}
CUPORT_CHOOSE_POLICY(for_each_n)

template <class In, class Function> In for_each(policy auto where, In first, In last, Function f) {
  return parallel::for_each_n(where, first, last - first, f);
}
CUPORT_CHOOSE_POLICY(for_each)

template <class Out, class Function>
void tabulate(policy auto where, Out first, Out last, Function f) {
  detail::for_n(where, last - first, [=](detail::index i) mutable { detail::at(first, i) = f(i); });
}
CUPORT_CHOOSE_POLICY(tabulate)

template <class Out, class Function>
Out generate_n(policy auto where, Out first, detail::index n, Function f) {
  parallel::tabulate(where, first, first + n, [=](detail::index) mutable { return f(); });
  return first + n;
}
CUPORT_CHOOSE_POLICY(generate_n)

template <class Out, class Function>
void generate(policy auto where, Out first, Out last, Function f) {
  parallel::generate_n(where, first, last - first, f);
}
CUPORT_CHOOSE_POLICY(generate)

template <class Out, class T> Out fill_n(policy auto where, Out first, detail::index n, T value) {
  detail::for_n(where, n, [=, value = detail::plain(value)](detail::index i) {
    detail::at(first, i) = value;
  });
  return first + n;
}
CUPORT_CHOOSE_POLICY(fill_n)

template <class Out, class T> void fill(policy auto where, Out first, Out last, T value) {
  parallel::fill_n(where, first, last - first, value);
}
CUPORT_CHOOSE_POLICY(fill)

template <class Out, class T = detail::value_t<Out>, class Step = T>
void sequence(policy auto where, Out first, Out last, T start = T(0), Step step = Step(1)) {
  parallel::tabulate(where, first, last, [=](detail::index i) { return start + step * T(i); });
}
CUPORT_CHOOSE_POLICY(sequence)

template <class In, class Out, class Function>
Out transform(policy auto where, In first, In last, Out out, Function f) {
  detail::for_n(where, last - first,
                [=](detail::index i) mutable { detail::at(out, i) = f(detail::at(first, i)); });
  return out + (last - first);
}

template <class A, class B, class Out, class Function>
Out transform(policy auto where, A first, A last, B second, Out out, Function f) {
  detail::for_n(where, last - first, [=](detail::index i) mutable {
    detail::at(out, i) = f(detail::at(first, i), detail::at(second, i));
  });
  return out + (last - first);
}
CUPORT_CHOOSE_POLICY(transform)

template <class In, class Stencil, class Out, class Function, class Test>
Out transform_if(policy auto where, In first, In last, Stencil stencil, Out out, Function f,
                 Test test) {
  detail::for_n(where, last - first, [=](detail::index i) mutable {
    if (test(detail::at(stencil, i)))
      detail::at(out, i) = f(detail::at(first, i));
  });
  return out + (last - first);
}

template <class In, class Out, class Function, class Test>
Out transform_if(policy auto where, In first, In last, Out out, Function f, Test test) {
  return parallel::transform_if(where, first, last, first, out, f, test);
}

template <class A, class B, class Stencil, class Out, class Function, class Test>
Out transform_if(policy auto where, A first, A last, B second, Stencil stencil, Out out, Function f,
                 Test test) {
  detail::for_n(where, last - first, [=](detail::index i) mutable {
    if (test(detail::at(stencil, i)))
      detail::at(out, i) = f(detail::at(first, i), detail::at(second, i));
  });
  return out + (last - first);
}
CUPORT_CHOOSE_POLICY(transform_if)

template <class In, class Stencil, class Test, class T>
void replace_if(policy auto where, In first, In last, Stencil stencil, Test test, T value) {
  auto constant = [value = detail::plain(value)](const auto&) { return value; };
  parallel::transform_if(where, first, last, stencil, first, constant, test);
}

template <class In, class Test, class T>
void replace_if(policy auto where, In first, In last, Test test, T value) {
  parallel::replace_if(where, first, last, first, test, value);
}
CUPORT_CHOOSE_POLICY(replace_if)

template <class In, class T, class U>
void replace(policy auto where, In first, In last, T old, U value) {
  parallel::replace_if(where, first, last, detail::equals(old), value);
}
CUPORT_CHOOSE_POLICY(replace)

template <class In, class Stencil, class Out, class Test, class T>
Out replace_copy_if(policy auto where, In first, In last, Stencil stencil, Out out, Test test,
                    T value) {
  return parallel::transform(
      where, first, last, stencil, out, [=](const auto& x, const auto& mark) mutable {
        return test(mark) ? detail::value_t<Out>(value) : detail::value_t<Out>(x);
      });
}

template <class In, class Out, class Test, class T>
Out replace_copy_if(policy auto where, In first, In last, Out out, Test test, T value) {
  return parallel::replace_copy_if(where, first, last, first, out, test, value);
}
CUPORT_CHOOSE_POLICY(replace_copy_if)

template <class In, class Out, class T>
Out replace_copy(policy auto where, In first, In last, Out out, T old, T value) {
  return parallel::replace_copy_if(where, first, last, out, detail::equals(old), value);
}
CUPORT_CHOOSE_POLICY(replace_copy)

template <class Map, class Stencil, class In, class Out, class Test = std::identity>
Out gather_if(policy auto where, Map first, Map last, Stencil stencil, In from, Out out,
              Test test = {}) {
  auto pick = [=](detail::index k) { return detail::value_t<In>(detail::at(from, k)); };
  return parallel::transform_if(where, first, last, stencil, out, pick, test);
}
CUPORT_CHOOSE_POLICY(gather_if)

template <class Map, class In, class Out>
Out gather(policy auto where, Map first, Map last, In from, Out out) {
  return parallel::gather_if(where, first, last, first, from, out,
                             [](const auto&) { return true; });
}
CUPORT_CHOOSE_POLICY(gather)

template <class In, class Map, class Stencil, class Out, class Test = std::identity>
void scatter_if(policy auto where, In first, In last, Map map, Stencil stencil, Out out,
                Test test = {}) {
  detail::for_n(where, last - first, [=](detail::index i) mutable {
    if (test(detail::at(stencil, i)))
      detail::at(out, detail::at(map, i)) = detail::at(first, i);
  });
}
CUPORT_CHOOSE_POLICY(scatter_if)

template <class In, class Map, class Out>
void scatter(policy auto where, In first, In last, Map map, Out out) {
  parallel::scatter_if(where, first, last, map, map, out, [](const auto&) { return true; });
}
CUPORT_CHOOSE_POLICY(scatter)

template <class A, class B> B swap_ranges(policy auto where, A first, A last, B second) {
  detail::for_n(where, last - first,
                [=](detail::index i) { detail::exchange(first, i, second, i); });
  return second + (last - first);
}
CUPORT_CHOOSE_POLICY(swap_ranges)

template <class In> void reverse(policy auto where, In first, In last) {
  detail::for_n(where, (last - first) / 2,
                [=](detail::index i) { detail::exchange(first, i, last, -1 - i); });
}
CUPORT_CHOOSE_POLICY(reverse)

template <class In, class Out> Out reverse_copy(policy auto where, In first, In last, Out out) {
  detail::for_n(where, last - first,
                [=](detail::index i) { detail::at(out, i) = detail::at(last, -1 - i); });
  return out + (last - first);
}
CUPORT_CHOOSE_POLICY(reverse_copy)

// The output may be the input.
template <class In, class Out, class Function = std::minus<detail::value_t<In>>>
Out adjacent_difference(policy auto where, In first, In last, Out out, Function f = {}) {
  auto values = detail::buffer<detail::value_t<In>>(where, last - first);
  detail::copy_n(detail::unsynchronized(where), first, last - first, values.get());
  detail::for_n(where, last - first, [=, x = values.get()](detail::index i) mutable {
    if (i > 0)
      detail::at(out, i) = f(x[i], x[i - 1]);
    else
      detail::at(out, i) = x[i];
  });
  return out + (last - first);
}
CUPORT_CHOOSE_POLICY(adjacent_difference)

} // namespace cuport::parallel
