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
struct context : vendor::session {};

// Settings that choose among algorithms, or stop an iterative one early. They have no effect on
// oneMath's routines, which are direct. Where a vendor's library serves, they are its own objects.
struct settings_state {};
struct eigen_settings_state {};
struct svd_settings_state {};
} // namespace types
using namespace types;

using handle = context*;
using settings = settings_state*;
using eigen_settings = eigen_settings_state*;
using svd_settings = svd_settings_state*;

namespace detail {

struct family : blas::detail::amd_options {
  using status = solver::status;
  static inline const vendor::library nvidia{"cuSOLVER", "libcusolver.so.12 libcusolver.so.11",
                                             "libcusolver"},
      amd{"hipSOLVER", "libhipsolver.so.1 libhipsolver.so.0", "hipsolver"};
  static constexpr const char *nvidia_prefix = "cusolverDn", *amd_prefix = "hipsolverDn";
  static constexpr status no_handle = status::not_initialized, lacking = status::not_supported;
  using amd_options::for_amd;
  static constexpr int for_amd(eigen_mode mode) { return 201 + mode; }
  static constexpr int for_amd(eigen_problem problem) { return 210 + problem; }
  static constexpr int from_amd(int result) {
    return result == 12   ? status::zero_pivot
           : result == 13 ? status::matrix_type_not_supported
                          : status_from_amd<status>(result);
  }
};

struct without_effect {
  status operator()(void* s, auto) const { return s ? status::success : status::not_initialized; }
};

} // namespace detail

inline status create(handle* h) { return vendor::create_handle<detail::family>(h); }
inline status destroy(handle h) { return vendor::destroy_handle<detail::family>(h); }

CUPORT_OBJECT_ROW(settings, "CreateParams", "DestroyParams")
CUPORT_OBJECT_ROW(eigen_settings, "CreateSyevjInfo", "DestroySyevjInfo")
CUPORT_OBJECT_ROW(svd_settings, "CreateGesvdjInfo", "DestroyGesvdjInfo")

CUPORT_ROW_AS(set_eigen_tolerance, "XsyevjSetTolerance", float, detail::without_effect,
              status(eigen_settings, double));
CUPORT_ROW_AS(set_eigen_sweeps, "XsyevjSetMaxSweeps", float, detail::without_effect,
              status(eigen_settings, int));
CUPORT_ROW_AS(set_svd_tolerance, "XgesvdjSetTolerance", float, detail::without_effect,
              status(svd_settings, double));
CUPORT_ROW_AS(set_svd_sweeps, "XgesvdjSetMaxSweeps", float, detail::without_effect,
              status(svd_settings, int));

inline status set_stream(handle h, cuport::stream s) { return vendor::set_stream<status>(h, s); }

inline status get_stream(handle h, cuport::stream* stream) {
  return cuport::detail::get<status>(h, &context::stream, stream);
}

} // namespace cuport::solver
