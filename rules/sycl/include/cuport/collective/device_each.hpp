// Collectives of a whole array whose elements do not depend on each other's results.
#pragma once

#include <cuport/collective/device.hpp>
#include <cuport/parallel/merge.hpp>

namespace cuport::collective {

// Each also has a form that starts with storage, which it does not need.
#define CUPORT_WITH_STORAGE(name)                                                                  \
  template <class... Rest>                                                                         \
  status name(void* storage, size_t& bytes, Rest... rest)                                          \
    requires requires { name(rest...); }                                                           \
  {                                                                                                \
    return storage ? name(rest...) : (bytes = 1, status::success);                                 \
  }

namespace device_for {

template <std::integral Count, class Body> status bulk(Count n, Body body, stream s = nullptr) {
  return cuport::detail::attempt([&] {
    detail::for_n(detail::device_policy{s, false}, n,
                  [=](detail::index i) mutable { body(Count(i)); });
  });
}
CUPORT_WITH_STORAGE(bulk)

template <detail::iterator In, class Body>
status each_n(In in, detail::index n, Body body, stream s = nullptr) {
  return device_for::bulk(n, [=](detail::index i) mutable { body(detail::at(in, i)); }, s);
}
CUPORT_WITH_STORAGE(each_n)

template <detail::iterator In, class Body>
status each(In in, In end, Body body, stream s = nullptr) {
  return device_for::each_n(in, end - in, body, s);
}
CUPORT_WITH_STORAGE(each)

template <class... In, class Out, class Function>
status transform(std::tuple<In...> all, Out out, detail::index n, Function function,
                 stream s = nullptr) {
  auto in = parallel::make_zip_iterator(all);
  return device_for::bulk(
      n,
      [=](detail::index i) mutable {
        detail::at(out, i) = std::apply(function, detail::at(in, i));
      },
      s);
}
template <detail::iterator In, class Out, class Function>
status transform(In in, Out out, detail::index n, Function function, stream s = nullptr) {
  return device_for::transform(std::tuple(in), out, n, function, s);
}
CUPORT_WITH_STORAGE(transform)

} // namespace device_for
#undef CUPORT_WITH_STORAGE

// `Side` is -1 for the left neighbour and 1 for the right. An element that has none is copied.
namespace device_difference {

template <int Side, class In, class Out, class Op>
void subtract(detail::device_policy where, In in, Out out, detail::index n, Op op) {
  detail::for_n(where, n, [=](detail::index i) mutable {
    detail::value_t<In> x = detail::at(in, i);
    if (i + Side >= 0 && i + Side < n)
      detail::at(out, i) = op(x, detail::value_t<In>(detail::at(in, i + Side)));
    else
      detail::at(out, i) = x;
  });
}

template <int Side, class In, class Out, class Op = std::minus<>>
status copy(void* storage, size_t& bytes, In in, Out out, detail::index n, Op op = {},
            stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s,
                                      [=](auto where) { subtract<Side>(where, in, out, n, op); });
}

template <int Side, class In, class Op = std::minus<>>
status in_place(void* storage, size_t& bytes, In data, detail::index n, Op op = {},
                stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    auto before = parallel::detail::buffer<detail::value_t<In>>(where, n);
    parallel::detail::copy_n(where, data, n, before.get());
    subtract<Side>(where, before.get(), data, n, op);
  });
}

} // namespace device_difference

namespace device_merge {

template <class A, class B, class Out, class Less = std::less<>>
status keys(void* storage, size_t& bytes, A a, detail::index na, B b, detail::index nb, Out out,
            Less less = {}, stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    parallel::merge(where, a, a + na, b, b + nb, out, less);
  });
}

template <class A, class ValuesA, class B, class ValuesB, class KeysOut, class Out,
          class Less = std::less<>>
status pairs(void* storage, size_t& bytes, A a, ValuesA values_a, detail::index na, B b,
             ValuesB values_b, detail::index nb, KeysOut keys_out, Out out, Less less = {},
             stream s = nullptr) {
  return detail::with_storage_or_size(storage, bytes, s, [=](auto where) {
    parallel::merge_by_key(where, a, a + na, b, b + nb, values_a, values_b, keys_out, out, less);
  });
}

} // namespace device_merge
} // namespace cuport::collective
