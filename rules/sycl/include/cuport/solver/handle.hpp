// Handles, options and statuses of the dense solvers.
#pragma once

#include <cuport/blas/handle.hpp>

#define CUPORT_SOLVER 1

namespace cuport::solver {

using blas::index;

CUPORT_ENUM(status, success, not_initialized, alloc_failed, invalid_value, arch_mismatch,
            mapping_error, execution_failed, internal_error, matrix_type_not_supported,
            not_supported, zero_pivot, invalid_license);
CUPORT_ENUM(eigen_mode, values, vectors);
CUPORT_ENUM(eigen_problem, ax_lbx = 1, abx_lx, bax_lx);

// Apart, so that lookup by argument does not add these routines to a program's own overloads.
namespace types {
struct context {
  cuport::stream stream = nullptr;
};

// Settings that choose among algorithms, or stop an iterative one early. They have no effect:
// oneMath's routines are direct, and work to full precision.
struct settings_state {};
} // namespace types
using namespace types;

using handle = context*;
using settings = settings_state*;

template <class State> status create(State** made) { return cuport::detail::create<status>(made); }
template <class State> status destroy(State* state) {
  return cuport::detail::destroy<status>(state);
}

template <class T> status tune(settings s, T) {
  return s ? status::success : status::not_initialized;
}

inline status set_stream(handle h, cuport::stream stream) {
  return cuport::detail::set<status>(h, &context::stream, stream);
}

inline status get_stream(handle h, cuport::stream* stream) {
  return cuport::detail::get<status>(h, &context::stream, stream);
}

// The routines find their own workspace, so each size among the arguments is set to the least that
// can be allocated.
template <class... Arguments> status workspace_size(handle h, Arguments... arguments) {
  auto answer = []<class T>(T argument) {
    if constexpr (std::is_same_v<T, int*> || std::is_same_v<T, size_t*>)
      if (argument)
        *argument = 1;
  };
  (answer(arguments), ...);
  return h ? status::success : status::not_initialized;
}

} // namespace cuport::solver
