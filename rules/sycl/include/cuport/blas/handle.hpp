// BLAS handles, the texts of statuses, and copies of vectors and matrices.
#pragma once

#include <cuport/blas/family.hpp>

#define CUPORT_BLAS 1
#define CUPORT_BLAS_MAJOR 13
#define CUPORT_BLAS_MINOR 0
#define CUPORT_BLAS_VERSION 130000

namespace cuport::blas {

// Apart, so that lookup by argument does not add these routines to a program's own overloads.
namespace types {
struct context : vendor::session {
  pointer_mode scalars = pointer_mode::host;
  math_mode math = math_mode::standard;
  atomics_mode atomics = atomics_mode::forbidden;
  std::shared_ptr<void> result = {};
};
} // namespace types
using namespace types;

using handle = context*;

inline status create(handle* h) { return vendor::create_handle<detail::family>(h); }
inline status destroy(handle h) { return vendor::destroy_handle<detail::family>(h); }

inline status set_stream(handle h, cuport::stream s) { return vendor::set_stream<status>(h, s); }

inline status set_pointer_mode(handle h, pointer_mode mode) {
  return vendor::set<detail::family, "SetPointerMode">(h, &context::scalars, mode);
}

inline status set_atomics_mode(handle h, atomics_mode mode) {
  return vendor::set<detail::family, "SetAtomicsMode">(h, &context::atomics, mode);
}

// hipBLAS refuses NVIDIA's modes.
inline status set_math_mode(handle h, math_mode mode) {
  if (vendor::serving() == vendor::maker::amd)
    return cuport::detail::set<status>(h, &context::math, mode);
  return vendor::set<detail::family, "SetMathMode">(h, &context::math, mode);
}

#define CUPORT_SETTING(name, member)                                                               \
  inline status get_##name(handle h, decltype(context::member)* value) {                           \
    return cuport::detail::get<status>(h, &context::member, value);                                \
  }
CUPORT_SETTING(stream, stream)
CUPORT_SETTING(pointer_mode, scalars)
CUPORT_SETTING(math_mode, math)
CUPORT_SETTING(atomics_mode, atomics)
#undef CUPORT_SETTING

// The other libraries find their own workspace.
inline status set_workspace(handle h, void* memory, size_t bytes) {
  if (vendor::serving() == vendor::maker::nvidia)
    return vendor::entry<detail::family, "SetWorkspace">::call(h, memory, bytes);
  return h ? status::success : status::not_initialized;
}

inline status get_version(handle, int* version) {
  if (!version)
    return status::invalid_value;
  *version = CUPORT_BLAS_VERSION;
  return status::success;
}

namespace detail {

struct status_text {
  const char *name, *meaning;
};

constexpr status_text text_of(status s) {
  switch (s) {
  case status::success:
    return {"CUBLAS_STATUS_SUCCESS", "success"};
  case status::not_initialized:
    return {"CUBLAS_STATUS_NOT_INITIALIZED", "the handle has not been created"};
  case status::alloc_failed:
    return {"CUBLAS_STATUS_ALLOC_FAILED", "out of memory"};
  case status::invalid_value:
    return {"CUBLAS_STATUS_INVALID_VALUE", "an argument is not valid"};
  case status::mapping_error:
    return {"CUBLAS_STATUS_MAPPING_ERROR", "device memory could not be reached"};
  case status::execution_failed:
    return {"CUBLAS_STATUS_EXECUTION_FAILED", "the routine failed on the device"};
  case status::not_supported:
    return {"CUBLAS_STATUS_NOT_SUPPORTED", "this combination of arguments is not supported"};
  default:
    return {"CUBLAS_STATUS_INTERNAL_ERROR", "internal error"};
  }
}

} // namespace detail

constexpr const char* status_name(status s) { return detail::text_of(s).name; }
constexpr const char* status_string(status s) { return detail::text_of(s).meaning; }

inline status copy_matrix_async(index rows, index columns, index element_size, const void* from,
                                index from_ld, void* to, index to_ld, cuport::stream stream) {
  if (rows < 0 || columns < 0 || element_size <= 0 || from_ld <= 0 || to_ld <= 0)
    return status::invalid_value;
  if (from_ld == rows && to_ld == rows)
    rows *= std::exchange(columns, 1);
  for (index j = 0; j < columns; ++j)
    if (cuport::memcpy_async(static_cast<char*>(to) + j * to_ld * element_size,
                             static_cast<const char*>(from) + j * from_ld * element_size,
                             rows * element_size, copy_kind::automatic, stream))
      return status::mapping_error;
  return status::success;
}

inline status copy_matrix(index rows, index columns, index element_size, const void* from,
                          index from_ld, void* to, index to_ld) {
  status result = copy_matrix_async(rows, columns, element_size, from, from_ld, to, to_ld, nullptr);
  return cuport::synchronize(nullptr) ? status::mapping_error : result;
}

inline status copy_vector_async(index n, index element_size, const void* from, index from_step,
                                void* to, index to_step, cuport::stream stream) {
  return copy_matrix_async(1, n, element_size, from, from_step, to, to_step, stream);
}

inline status copy_vector(index n, index element_size, const void* from, index from_step, void* to,
                          index to_step) {
  return copy_matrix(1, n, element_size, from, from_step, to, to_step);
}

} // namespace cuport::blas
