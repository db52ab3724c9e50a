// The options and statuses of BLAS, and how cuBLAS and hipBLAS differ.
#pragma once

#include <cuport/data_type.hpp>
#include <cuport/library/forward.hpp>

namespace cuport::blas {

using index = std::int64_t;

CUPORT_ENUM(status, success = 0, not_initialized = 1, alloc_failed = 3, invalid_value = 7,
            arch_mismatch = 8, mapping_error = 11, execution_failed = 13, internal_error = 14,
            not_supported = 15, license_error = 16);
CUPORT_ENUM(operation, none, transpose, conjugate_transpose);
CUPORT_ENUM(fill, lower, upper, full);
CUPORT_ENUM(diagonal, non_unit, unit);
CUPORT_ENUM(side, left, right);
CUPORT_ENUM(pointer_mode, host, device);
CUPORT_ENUM(compute_type, f16 = 64, f16_pedantic, f32 = 68, f32_pedantic, f64, f64_pedantic, i32,
            i32_pedantic, f32_fast_f16, f32_fast_bf16, f32_fast_tf32 = 77);

// These three only permit faster, coarser methods, which oneMath does not use.
CUPORT_ENUM(math_mode, standard, tensor, pedantic, tf32, full_precision_reduction = 16);
CUPORT_ENUM(atomics_mode, forbidden, allowed);
CUPORT_ENUM(algorithm, standard = -1, tensor = 99);

namespace detail {

// hipBLAS and hipSOLVER number these alike.
struct amd_options : vendor::family_defaults {
  static constexpr int for_amd(operation op) { return 111 + op; }
  static constexpr int for_amd(fill part) { return part == fill::full ? 123 : 122 - part; }
  static constexpr int for_amd(diagonal kind) { return 131 + kind; }
  static constexpr int for_amd(side where) { return 141 + where; }
  static constexpr int for_amd(algorithm) { return 160; }
  static constexpr int for_amd(compute_type type) {
    using enum compute_type;
    constexpr std::array order{f16,          f16_pedantic,  f32,           f32_pedantic,
                               f32_fast_f16, f32_fast_bf16, f32_fast_tf32, f64,
                               f64_pedantic, i32,           i32_pedantic};
    return std::ranges::find(order, type) - order.begin();
  }

  template <class Status> static constexpr Status status_from_amd(unsigned result) {
    using S = Status;
    constexpr std::array order{S::success,         S::not_initialized, S::alloc_failed,
                               S::invalid_value,   S::mapping_error,   S::execution_failed,
                               S::internal_error,  S::not_supported,   S::arch_mismatch,
                               S::not_initialized, S::invalid_value};
    return result < order.size() ? order[result] : S::internal_error;
  }
};

struct family : amd_options {
  using status = blas::status;
  static inline const vendor::library nvidia{"cuBLAS", "libcublas.so.13 libcublas.so.12",
                                             "libcublas"},
      amd{"hipBLAS", "libhipblas.so.3 libhipblas.so.2", "hipblas"};
  static constexpr const char *nvidia_prefix = "cublas", *amd_prefix = "hipblas";
  static constexpr status no_handle = status::not_initialized, lacking = status::not_supported;
  static constexpr bool has_wide_forms = true;
  static constexpr const char* newer = "_v2";
  static constexpr int from_amd(int result) { return status_from_amd<status>(result); }
};

} // namespace detail
} // namespace cuport::blas
