// Algorithms that keep some elements, in their order. A prefix sum gives each its place.
#pragma once

#include <cuport/parallel/iterators.hpp>
#include <cuport/parallel/scan.hpp>

namespace cuport::parallel {

namespace detail {

// All selections share this scan, which is slow to compile.
template <int = 0> void count_flags(sycl::queue& queue, const bool* flags, index n, index* counts) {
  detail::scan_into(
      queue, n, std::plus<>(), [=](index i) { return flags[i]; }, counts);
}

// Calls `emit(i, kept, place)`, where `place` counts the earlier elements on the same side of
// `keep(i)`. Returns the number kept.
template <class Keep, class Emit> index select_n(policy auto where, index n, Keep keep, Emit emit) {
  auto serially = [&] {
    index count = 0;
    for (index i = 0; i < n; ++i)
      keep(i) ? emit(i, true, count++) : emit(i, false, i - count);
    return count;
  };
  return n <= 0 ? 0 : detail::dispatch(where, serially, [&](auto& queue) {
    cuport::detail::scratch<bool> flags(queue, n);
    cuport::detail::scratch<index> counts(queue, n);
    detail::for_n(unsynchronized(where), n,
                  [=, flag = flags.get()](index i) mutable { flag[i] = bool(keep(i)); });
    detail::count_flags<0 * sizeof queue>(queue, flags.get(), n, counts.get());
    detail::for_n(unsynchronized(where), n,
                  [=, flag = flags.get(), count = counts.get()](index i) mutable {
                    emit(i, flag[i], flag[i] ? count[i] - 1 : i - count[i]);
                  });
    return cuport::detail::fetch(queue, counts.get() + n - 1);
  });
}

template <class In, class Out, class Keep>
Out copy_where(policy auto where, In first, index n, Out out, Keep keep) {
  return out + detail::select_n(where, n, keep, [=](index i, bool kept, index place) {
           if (kept)
             detail::at(out, place) = detail::at(first, i);
         });
}

template <class In, class Keep> In keep_where(policy auto where, In first, index n, Keep keep) {
  auto serially = [&] { return detail::copy_where(seq, first, n, first, keep); };
  return detail::dispatch(where, serially, [&](auto& queue) {
    cuport::detail::scratch<value_t<In>> kept(queue, n);
    index count = detail::copy_where(where, first, n, kept.get(), keep) - kept.get();
    detail::copy_n(where, kept.get(), count, first);
    return first + count;
  });
}

template <bool Wanted = true, class Stencil, class Test> auto marked(Stencil stencil, Test test) {
  return [=](index i) mutable { return bool(test(detail::at(stencil, i))) == Wanted; };
}

} // namespace detail

template <class In, class Stencil, class Out, class Test>
Out copy_if(policy auto where, In first, In last, Stencil stencil, Out out, Test test) {
  return detail::copy_where(where, first, last - first, out, detail::marked(stencil, test));
}

template <class In, class Out, class Test>
Out copy_if(policy auto where, In first, In last, Out out, Test test) {
  return parallel::copy_if(where, first, last, first, out, test);
}
CUPORT_CHOOSE_POLICY(copy_if)

template <class In, class Stencil, class Out, class Test>
Out remove_copy_if(policy auto where, In first, In last, Stencil stencil, Out out, Test test) {
  return detail::copy_where(where, first, last - first, out, detail::marked<false>(stencil, test));
}

template <class In, class Out, class Test>
Out remove_copy_if(policy auto where, In first, In last, Out out, Test test) {
  return parallel::remove_copy_if(where, first, last, first, out, test);
}
CUPORT_CHOOSE_POLICY(remove_copy_if)

template <class In, class Out, class T>
Out remove_copy(policy auto where, In first, In last, Out out, T value) {
  return parallel::remove_copy_if(where, first, last, out, detail::equals(value));
}
CUPORT_CHOOSE_POLICY(remove_copy)

template <class In, class Stencil, class Test>
In remove_if(policy auto where, In first, In last, Stencil stencil, Test test) {
  return detail::keep_where(where, first, last - first, detail::marked<false>(stencil, test));
}

template <class In, class Test> In remove_if(policy auto where, In first, In last, Test test) {
  return parallel::remove_if(where, first, last, first, test);
}
CUPORT_CHOOSE_POLICY(remove_if)

template <class In, class T> In remove(policy auto where, In first, In last, T value) {
  return parallel::remove_if(where, first, last, detail::equals(value));
}
CUPORT_CHOOSE_POLICY(remove)

template <class In, class Same = std::equal_to<>>
In unique(policy auto where, In first, In last, Same same = {}) {
  return detail::keep_where(where, first, last - first, detail::starts_run(first, same));
}
CUPORT_CHOOSE_POLICY(unique)

template <class In, class Out, class Same = std::equal_to<>>
Out unique_copy(policy auto where, In first, In last, Out out, Same same = {}) {
  return detail::copy_where(where, first, last - first, out, detail::starts_run(first, same));
}
CUPORT_CHOOSE_POLICY(unique_copy)

template <class In, class Same = std::equal_to<>>
detail::index unique_count(policy auto where, In first, In last, Same same = {}) {
  return parallel::unique_copy(where, first, last, discard_iterator<>(), same) -
         discard_iterator<>();
}
CUPORT_CHOOSE_POLICY(unique_count)

template <class Keys, class In, class Same = std::equal_to<>>
std::pair<Keys, In> unique_by_key(policy auto where, Keys keys, Keys last, In values,
                                  Same same = {}) {
  auto both = parallel::make_zip_iterator(keys, values);
  detail::index count =
      detail::keep_where(where, both, last - keys, detail::starts_run(keys, same)) - both;
  return {keys + count, values + count};
}
CUPORT_CHOOSE_POLICY(unique_by_key)

template <class Keys, class In, class KeysOut, class Out, class Same = std::equal_to<>>
std::pair<KeysOut, Out> unique_by_key_copy(policy auto where, Keys keys, Keys last, In values,
                                           KeysOut keys_out, Out out, Same same = {}) {
  auto both = parallel::make_zip_iterator(keys_out, out);
  detail::index count = detail::copy_where(where, parallel::make_zip_iterator(keys, values),
                                           last - keys, both, detail::starts_run(keys, same)) -
                        both;
  return {keys_out + count, out + count};
}
CUPORT_CHOOSE_POLICY(unique_by_key_copy)

template <class In, class Stencil, class Yes, class No, class Test>
std::pair<Yes, No> partition_copy(policy auto where, In first, In last, Stencil stencil, Yes yes,
                                  No no, Test test) {
  auto emit = [=](detail::index i, bool kept, detail::index place) {
    if (kept)
      detail::at(yes, place) = detail::at(first, i);
    else
      detail::at(no, place) = detail::at(first, i);
  };
  detail::index count = detail::select_n(where, last - first, detail::marked(stencil, test), emit);
  return {yes + count, no + (last - first - count)};
}

template <class In, class Yes, class No, class Test>
std::pair<Yes, No> partition_copy(policy auto where, In first, In last, Yes yes, No no, Test test) {
  return parallel::partition_copy(where, first, last, first, yes, no, test);
}
CUPORT_CHOOSE_POLICY(partition_copy)

// Both parts keep their order.
template <class In, class Stencil, class Test>
In partition(policy auto where, In first, In last, Stencil stencil, Test test) {
  detail::index n = last - first;
  auto memory = detail::buffer<detail::value_t<In>>(where, n);
  auto yes = memory.get();
  auto no = parallel::make_reverse_iterator(yes + n);
  detail::index count =
      parallel::partition_copy(where, first, last, stencil, yes, no, test).first - yes;
  detail::for_n(where, n, [=](detail::index i) {
    detail::at(first, i) = i < count ? yes[i] : no[i - count];
  });
  return first + count;
}

template <class In, class Test> In partition(policy auto where, In first, In last, Test test) {
  return parallel::partition(where, first, last, first, test);
}
CUPORT_CHOOSE_POLICY(partition)

} // namespace cuport::parallel
