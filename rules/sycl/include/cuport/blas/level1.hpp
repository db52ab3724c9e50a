// Operations on vectors. T is float, double, float2 or double2.
#pragma once

#include <cuport/blas/call.hpp>

namespace cuport::blas {

namespace detail {

// oneMath counts from 0, in 64 bits.
template <class T, class Result, class Routine>
status position(handle h, index n, const T* x, index incx, Result* result, Routine routine) {
  auto from_one = [=](sycl::queue& queue, auto vector, Result* to) {
    scratch<index> found(queue, 1);
    routine(queue, n, vector, incx, found.get());
    detail::send(queue, to, Result(detail::fetch(queue, found.get()) + 1));
  };
  return detail::call_for(result, h, n <= 0 || incx <= 0, from_one, x);
}

// On a CPU, oneMKL adds floats up in turn, which loses digits that a GPU's tree of sums keeps.
inline void float_dot(sycl::queue& queue, index n, const float* x, index incx, const float* y,
                      index incy, float* result) {
  if (queue.get_device().is_cpu())
    routines::sdsdot(backend::in_turn(queue), n, 0, x, incx, y, incy, result);
  else
    routines::dot(queue, n, x, incx, y, incy, result);
}

} // namespace detail

namespace portable {

template <class T, class Result = int>
status iamax(handle h, index n, const T* x, index incx, Result* result) {
  return detail::position(h, n, x, incx, result, CUPORT_ROUTINE(iamax));
}

template <class T, class Result = int>
status iamin(handle h, index n, const T* x, index incx, Result* result) {
  return detail::position(h, n, x, incx, result, CUPORT_ROUTINE(iamin));
}

template <class T> status asum(handle h, index n, const T* x, index incx, real_t<T>* result) {
  return detail::call_for(result, h, n <= 0 || incx <= 0, CUPORT_ROUTINE(asum), n, x, incx);
}

template <class T> status nrm2(handle h, index n, const T* x, index incx, real_t<T>* result) {
  return detail::call_for(result, h, n <= 0 || incx <= 0, CUPORT_ROUTINE(nrm2), n, x, incx);
}

template <class T>
status dot(handle h, index n, const T* x, index incx, const T* y, index incy, T* result) {
  if constexpr (detail::is_complex<T>)
    return detail::call_for(result, h, n <= 0, CUPORT_ROUTINE(dotu), n, x, incx, y, incy);
  else if constexpr (std::is_same_v<T, float>)
    return detail::call_for(result, h, n <= 0, detail::float_dot, n, x, incx, y, incy);
  else
    return detail::call_for(result, h, n <= 0, CUPORT_ROUTINE(dot), n, x, incx, y, incy);
}

template <class T>
status dotc(handle h, index n, const T* x, index incx, const T* y, index incy, T* result) {
  if constexpr (detail::is_complex<T>)
    return detail::call_for(result, h, n <= 0, CUPORT_ROUTINE(dotc), n, x, incx, y, incy);
  else
    return portable::dot(h, n, x, incx, y, incy, result);
}

template <class T>
status axpy(handle h, index n, const T* alpha, const T* x, index incx, T* y, index incy) {
  return detail::call(h, true, CUPORT_ROUTINE(axpy), std::max<index>(n, 0), detail::factor{alpha},
                      x, incx, y, incy);
}

template <class T, class Factor = T>
status scal(handle h, index n, const Factor* alpha, T* x, index incx) {
  return detail::call(h, true, CUPORT_ROUTINE(scal), incx > 0 ? std::max<index>(n, 0) : 0,
                      detail::factor{alpha}, x, incx);
}

template <class T> status scal_real(handle h, index n, const real_t<T>* alpha, T* x, index incx) {
  return portable::scal<T, real_t<T>>(h, n, alpha, x, incx);
}

template <class T> status copy(handle h, index n, const T* x, index incx, T* y, index incy) {
  return detail::call(h, true, CUPORT_ROUTINE(copy), std::max<index>(n, 0), x, incx, y, incy);
}

template <class T> status swap(handle h, index n, T* x, index incx, T* y, index incy) {
  return detail::call(h, true, CUPORT_ROUTINE(swap), std::max<index>(n, 0), x, incx, y, incy);
}

template <class T>
status rot(handle h, index n, T* x, index incx, T* y, index incy, const real_t<T>* c,
           const real_t<T>* s) {
  return detail::call(h, true, CUPORT_ROUTINE(rot), std::max<index>(n, 0), x, incx, y, incy,
                      detail::factor{c}, detail::factor{s});
}

template <class T> status rotg(handle h, T* a, T* b, real_t<T>* c, T* s) {
  if (!h || h->scalars == pointer_mode::device)
    return detail::call(h, true, CUPORT_ROUTINE(rotg), a, b, c, s);
  return detail::guarded<status>([&] {
    sycl::queue& queue = detail::ordered_queue(detail::locate(h->stream));
    detail::scratch<detail::native_t<T>> memory(queue, 4);
    auto values = memory.get();
    queue.memcpy(values, a, sizeof *a);
    queue.memcpy(values + 1, b, sizeof *b);
    detail::routines::rotg(backend::in_turn(queue), values, values + 1,
                           reinterpret_cast<real_t<T>*>(values + 2), values + 3);
    queue.memcpy(a, values, sizeof *a);
    queue.memcpy(b, values + 1, sizeof *b);
    queue.memcpy(c, values + 2, sizeof *c);
    queue.memcpy(s, values + 3, sizeof *s);
  });
}

} // namespace portable

CUPORT_TYPED_ROW(iamax, "Isamax Idamax Icamax Izamax");
CUPORT_TYPED_ROW(iamin, "Isamin Idamin Icamin Izamin");
CUPORT_TYPED_ROW(asum, "Sasum Dasum Scasum Dzasum");
CUPORT_TYPED_ROW(nrm2, "Snrm2 Dnrm2 Scnrm2 Dznrm2");
CUPORT_TYPED_ROW(dot, "*dot *dotu");
CUPORT_TYPED_ROW(dotc, "*dot *dotc");
CUPORT_TYPED_ROW(axpy, "*axpy");
CUPORT_TYPED_ROW(scal, "*scal");
CUPORT_TYPED_ROW(scal_real, "Sscal Dscal Csscal Zdscal");
CUPORT_TYPED_ROW(copy, "*copy");
CUPORT_TYPED_ROW(swap, "*swap");
CUPORT_TYPED_ROW(rot, "Srot Drot Csrot Zdrot");
CUPORT_TYPED_ROW(rotg, "*rotg");

} // namespace cuport::blas
