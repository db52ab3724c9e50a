// Passes a LAPACK call on to oneMath.
#pragma once

#include <cuport/backend/onemath_lapack.hpp>
#include <cuport/blas/options.hpp>
#include <cuport/solver/handle.hpp>

namespace cuport::solver {

using blas::fill, blas::operation, blas::real_t, blas::side;

namespace detail {

using namespace blas::detail;
namespace lapack = onemath::lapack;

// oneMath's USM routines take pointers to non-const, even where they only read.
template <class T> native_t<T>* writable(const T* pointer) {
  return detail::native(const_cast<T*>(pointer));
}

// Calls `routine(workspace, size)` and returns LAPACK's `info`.
template <class T, class Routine>
int with_workspace(sycl::queue& queue, index size, Routine routine) {
  scratch<native_t<T>> workspace(backend::in_turn(queue), size);
  try {
    routine(workspace.get(), size).wait_and_throw();
    queue.wait_and_throw();
    return 0;
  } catch (const onemath::computation_error& error) {
    // LAPACK's own class for this cannot be named: its description is in the library.
    auto* details = dynamic_cast<const lapack::exception*>(&error);
    if (!details)
      throw;
    return details->info();
  }
}

// The position, from 1, of the first argument that fails its check.
struct check {
  int position;
  bool holds;
};

// Runs `action(queue)`, which returns LAPACK's `info`, and stores that on the device.
template <class Action>
status solve(handle h, int* info, std::initializer_list<check> checks, Action action) {
  int bad = 0;
  for (check c : checks)
    if (!bad && !c.holds)
      bad = c.position;
  status result = detail::submit<status>(h, true, [&] {
    return [=](sycl::queue& queue) {
      int outcome = bad ? -bad : action(queue);
      if (info)
        detail::send(queue, info, outcome);
    };
  });
  return bad && h ? status::invalid_value : result;
}

template <class To, class From>
void copy_indices(sycl::queue& queue, const From* from, To* to, index n) {
  auto values = detail::fetch(queue, from, n);
  queue.memcpy(to, std::vector<To>(values.begin(), values.end()).data(), n * sizeof(To))
      .wait_and_throw();
}

// The routines find their own workspace, so each size is set to the least that can be allocated.
struct least_workspace {
  status operator()(handle h, auto... arguments) const {
    auto answer = []<class T>(T argument) {
      if constexpr (std::is_same_v<T, int*> || std::is_same_v<T, size_t*>)
        if (argument)
          *argument = 1;
    };
    (answer(arguments), ...);
    return h ? status::success : status::not_initialized;
  }
};

// Complex routines have other names than their real counterparts.
#define CUPORT_EITHER(real, complex)                                                               \
  template <class T> auto real##_size(auto&&... arguments) {                                       \
    if constexpr (is_complex<T>)                                                                   \
      return lapack::complex##_scratchpad_size<native_t<T>>(arguments...);                         \
    else                                                                                           \
      return lapack::real##_scratchpad_size<T>(arguments...);                                      \
  }                                                                                                \
  template <class T> auto real(auto&&... arguments) {                                              \
    if constexpr (is_complex<T>)                                                                   \
      return lapack::complex(arguments...);                                                        \
    else                                                                                           \
      return lapack::real(arguments...);                                                           \
  }
CUPORT_EITHER(ormqr, unmqr)
CUPORT_EITHER(orgqr, ungqr)
CUPORT_EITHER(syevd, heevd)
CUPORT_EITHER(sygvd, hegvd)
#undef CUPORT_EITHER

} // namespace detail
} // namespace cuport::solver

// The row of a routine's `_bufferSize`, with the arguments after the handle.
#define CUPORT_SOLVER_WORKSPACE(name, stem, ...)                                                   \
  template <class T>                                                                               \
  CUPORT_ROW_AS(name##_workspace, stem, T, detail::least_workspace, status(handle, __VA_ARGS__))
