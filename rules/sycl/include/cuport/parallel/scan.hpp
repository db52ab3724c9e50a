// Prefix sums over a whole range or each run of equal keys.
#pragma once

#include <cuport/parallel/kernels/scan.hpp>

namespace cuport::parallel {

namespace detail {

template <class T, class Op, class Term>
void scan_into(sycl::queue& queue, index n, Op op, Term term, T* out) {
  prefix_sum<T>::run({nullptr, false, &queue}, n, op, term,
                     [=](index i, const T& sum) { out[i] = sum; });
}

// Calls `emit(i, sum)` with the sum of the terms up to i. Term i + 1 may read what `emit` writes
// for i, unless it is `Direct`.
template <class T, bool Direct = false, class Op, class Term, class Emit>
void scan_n(policy auto where, index n, Op op, Term term, Emit emit) {
  if (n <= 0)
    return;
  auto serially = [&] {
    T sum = term(0);
    for (index i = 1; i < n; ++i) {
      T next = term(i);
      emit(i - 1, sum);
      sum = op(sum, next);
    }
    emit(n - 1, sum);
  };
  detail::dispatch(where, serially, [&](auto& queue) {
    if constexpr (Direct) {
      prefix_sum<T>::run(detail::on_device(where, queue), n, op, term, emit);
    } else {
      cuport::detail::scratch<T> memory(queue, n);
      detail::scan_into(queue, n, op, term, memory.get());
      detail::for_n(where, n, [=, sums = memory.get()](index i) mutable { emit(i, sums[i]); });
    }
  });
}

template <class T, class Out> auto writes_to(Out out) {
  return [=](index i, const T& sum) { detail::at(out, i) = sum; };
}

template <class T, class Out, class Op, class Term>
Out scan_to(policy auto where, index n, Op op, Term term, Out out) {
  detail::scan_n<T, true>(where, n, op, term, detail::writes_to<T>(out));
  return out + n;
}

// A sum within a run of keys. `run` is 1 for a term that starts one, and adds up too.
template <class T> struct run_sum {
  T value;
  index run;
};

template <class T, class Op> auto within_runs(Op op) {
  return [=](const run_sum<T>& a, const run_sum<T>& b) mutable {
    return run_sum<T>{b.run ? b.value : T(op(a.value, b.value)), a.run + b.run};
  };
}

template <class Keys, class Same> auto starts_run(Keys keys, Same same) {
  return [=](index i) mutable {
    return i == 0 || !same(detail::at(keys, i - 1), detail::at(keys, i));
  };
}

} // namespace detail

template <class In, class Out, class Function, class Op>
Out transform_inclusive_scan(policy auto where, In first, In last, Out out, Function f, Op op) {
  using T = std::remove_cvref_t<decltype(f(detail::at(first, 0)))>;
  return detail::scan_to<T>(
      where, last - first, op, [=](detail::index i) mutable { return f(detail::at(first, i)); },
      out);
}
CUPORT_CHOOSE_POLICY(transform_inclusive_scan)

template <class In, class Out, class Function, class T, class Op>
Out transform_exclusive_scan(policy auto where, In first, In last, Out out, Function f, T start,
                             Op op) {
  detail::index n = last - first;
  auto term = [=](detail::index i) mutable { return T(f(detail::at(first, i))); };
  auto emit = detail::writes_to<T>(out);
  auto serially = [&] {
    for (detail::index i = 0; i < n; ++i)
      emit(i, std::exchange(start, T(op(start, term(i)))));
  };
  detail::dispatch(where, serially, [&](auto& queue) {
    detail::prefix_sum<T>::run(detail::on_device(where, queue), n, op, term, emit, start);
  });
  return out + n;
}
CUPORT_CHOOSE_POLICY(transform_exclusive_scan)

template <class In, class Out, class Op = std::plus<>>
Out inclusive_scan(policy auto where, In first, In last, Out out, Op op = {}) {
  return parallel::transform_inclusive_scan(where, first, last, out,
                                            identity<detail::value_t<In>>(), op);
}

template <class In, class Out, class T, class Op>
Out inclusive_scan(policy auto where, In first, In last, Out out, T start, Op op) {
  auto term = [=](detail::index i) mutable {
    return i == 0 ? T(op(start, detail::at(first, i))) : T(detail::at(first, i));
  };
  return detail::scan_to<T>(where, last - first, op, term, out);
}
CUPORT_CHOOSE_POLICY(inclusive_scan)

template <class In, class Out, class T = detail::value_t<In>, class Op = std::plus<>>
Out exclusive_scan(policy auto where, In first, In last, Out out, T start = T(), Op op = {}) {
  return parallel::transform_exclusive_scan(
      where, first, last, out, identity<detail::value_t<In>>(), detail::plain(start), op);
}
CUPORT_CHOOSE_POLICY(exclusive_scan)

template <class Keys, class In, class Out, class Same = std::equal_to<>, class Op = std::plus<>>
Out inclusive_scan_by_key(policy auto where, Keys keys, Keys last, In values, Out out,
                          Same same = {}, Op op = {}) {
  using sum = detail::run_sum<detail::value_t<In>>;
  auto term = [=, starts = detail::starts_run(keys, same)](detail::index i) mutable {
    return sum{detail::at(values, i), starts(i)};
  };
  detail::scan_n<sum>(where, last - keys, detail::within_runs<detail::value_t<In>>(op), term,
                      [=](detail::index i, const sum& s) { detail::at(out, i) = s.value; });
  return out + (last - keys);
}
CUPORT_CHOOSE_POLICY(inclusive_scan_by_key)

template <class Keys, class In, class Out, class T = detail::value_t<In>,
          class Same = std::equal_to<>, class Op = std::plus<>>
Out exclusive_scan_by_key(policy auto where, Keys keys, Keys last, In values, Out out,
                          T start = T(), Same same = {}, Op op = {}) {
  using sum = detail::run_sum<T>;
  auto term = [=, starts = detail::starts_run(keys, same)](detail::index i) mutable {
    return starts(i) ? sum{start, 1} : sum{T(detail::at(values, i - 1)), 0};
  };
  detail::scan_n<sum>(where, last - keys, detail::within_runs<T>(op), term,
                      [=](detail::index i, const sum& s) { detail::at(out, i) = s.value; });
  return out + (last - keys);
}
CUPORT_CHOOSE_POLICY(exclusive_scan_by_key)

template <class Keys, class In, class KeysOut, class Out, class Same = std::equal_to<>,
          class Op = std::plus<>>
std::pair<KeysOut, Out> reduce_by_key(policy auto where, Keys keys, Keys last, In values,
                                      KeysOut keys_out, Out out, Same same = {}, Op op = {}) {
  using detail::index;
  using sum = detail::run_sum<detail::value_t<In>>;
  index n = last - keys;
  if (n <= 0)
    return {keys_out, out};
  auto memory = detail::buffer<sum>(where, n);
  auto kept = detail::buffer<detail::value_t<Keys>>(where, n);
  auto term = [=, starts = detail::starts_run(keys, same)](index i) mutable {
    return sum{detail::at(values, i), starts(i)};
  };
  sum* sums = detail::scan_to<sum>(where, n, detail::within_runs<detail::value_t<In>>(op), term,
                                   memory.get()) -
              n;
  // The keys go by way of a buffer, since their output may be their input.
  detail::for_n(detail::unsynchronized(where), n, [=, first_keys = kept.get()](index i) {
    if (i == 0 || sums[i].run != sums[i - 1].run)
      first_keys[sums[i].run - 1] = detail::at(keys, i);
    if (i == n - 1 || sums[i].run != sums[i + 1].run)
      detail::at(out, sums[i].run - 1) = sums[i].value;
  });
  index runs = detail::read(where, &sums[n - 1].run);
  detail::copy_n(where, kept.get(), runs, keys_out);
  return {keys_out + runs, out + runs};
}
CUPORT_CHOOSE_POLICY(reduce_by_key)

} // namespace cuport::parallel
