/* Fourier transforms, for C. */
#pragma once

#include <cuport/c/declare.h>
#include <cuport/c/vectors.h>

#ifdef __cplusplus
extern "C++" {
#include <cuport/fft/transform.hpp>
}
#endif

/* clang-format off */
CUPORT_C_TYPE(cuport_fft_plan, int, cuport::fft::plan)
CUPORT_C_TYPE(cuport_fft_status, int, cuport::fft::status)
CUPORT_C_TYPE(cuport_fft_type, int, cuport::fft::type)
CUPORT_C_TYPE(cuport_fft_real, float, cuport::fft::real)
CUPORT_C_TYPE(cuport_fft_double_real, double, cuport::fft::double_real)

CUPORT_C_CONSTANT(cuport_fft_status_success, 0, cuport::fft::status::success)
CUPORT_C_CONSTANT(cuport_fft_forward, -1, cuport::fft::forward)
CUPORT_C_CONSTANT(cuport_fft_inverse, 1, cuport::fft::inverse)
CUPORT_C_CONSTANT(cuport_fft_type_c2c, 0x29, cuport::fft::type::c2c)
CUPORT_C_CONSTANT(cuport_fft_type_r2c, 0x2a, cuport::fft::type::r2c)
CUPORT_C_CONSTANT(cuport_fft_type_c2r, 0x2c, cuport::fft::type::c2r)
CUPORT_C_CONSTANT(cuport_fft_type_z2z, 0x69, cuport::fft::type::z2z)
CUPORT_C_CONSTANT(cuport_fft_type_d2z, 0x6a, cuport::fft::type::d2z)
CUPORT_C_CONSTANT(cuport_fft_type_z2d, 0x6c, cuport::fft::type::z2d)

#define CUPORT_FFT_FUNCTIONS(X) \
  X(cuport_fft_status, cuport_fft_plan_1d, (cuport_fft_plan*, int, cuport_fft_type, int), \
    cuport::fft::plan_1d) \
  X(cuport_fft_status, cuport_fft_plan_2d, (cuport_fft_plan*, int, int, cuport_fft_type), \
    cuport::fft::plan_2d) \
  X(cuport_fft_status, cuport_fft_plan_3d, (cuport_fft_plan*, int, int, int, cuport_fft_type), \
    cuport::fft::plan_3d) \
  X(cuport_fft_status, cuport_fft_plan_many, (cuport_fft_plan*, int, int*, int*, int, int, int*, \
    int, int, cuport_fft_type, int), cuport::fft::plan_many) \
  X(cuport_fft_status, cuport_fft_destroy, (cuport_fft_plan), cuport::fft::destroy) \
  X(cuport_fft_status, cuport_fft_set_stream, (cuport_fft_plan, cuport_stream), \
    cuport::fft::set_stream) \
  X(cuport_fft_status, cuport_fft_c2c, (cuport_fft_plan, cuport_float2*, cuport_float2*, int), \
    cuport::fft::c2c) \
  X(cuport_fft_status, cuport_fft_r2c, (cuport_fft_plan, float*, cuport_float2*), \
    cuport::fft::r2c) \
  X(cuport_fft_status, cuport_fft_c2r, (cuport_fft_plan, cuport_float2*, float*), \
    cuport::fft::c2r) \
  X(cuport_fft_status, cuport_fft_z2z, (cuport_fft_plan, cuport_double2*, cuport_double2*, int), \
    cuport::fft::z2z) \
  X(cuport_fft_status, cuport_fft_d2z, (cuport_fft_plan, double*, cuport_double2*), \
    cuport::fft::d2z) \
  X(cuport_fft_status, cuport_fft_z2d, (cuport_fft_plan, cuport_double2*, double*), \
    cuport::fft::z2d)
/* clang-format on */

CUPORT_FFT_FUNCTIONS(CUPORT_C_FUNCTION)
