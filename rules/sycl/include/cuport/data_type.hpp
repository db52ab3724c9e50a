// Element types that library calls are given at run time.
#pragma once

#include <cuport/base.hpp>

namespace cuport {

CUPORT_ENUM(data_type, f32 = 0, f64 = 1, f16 = 2, i8 = 3, complex_f32 = 4, complex_f64 = 5,
            complex_f16 = 6, complex_i8 = 7, u8 = 8, complex_u8 = 9, i32 = 10, complex_i32 = 11,
            u32 = 12, complex_u32 = 13, bf16 = 14, complex_bf16 = 15, i16 = 20, u16 = 22, i64 = 24,
            u64 = 26, e4m3 = 28, e5m2 = 29);

} // namespace cuport
