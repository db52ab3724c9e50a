// Handles, options, statuses, and descriptions of sparse and dense operands.
#pragma once

#include <cuport/data_type.hpp>
#include <cuport/library/forward.hpp>

#define CUPORT_SPARSE 1
#define CUPORT_SPARSE_MAJOR 12
#define CUPORT_SPARSE_VERSION 12600

namespace cuport::sparse {

using index = std::int64_t;

CUPORT_ENUM(status, success, not_initialized, alloc_failed, invalid_value, arch_mismatch,
            mapping_error, execution_failed, internal_error, matrix_type_not_supported, zero_pivot,
            not_supported, insufficient_resources);
CUPORT_ENUM(operation, none, transpose, conjugate_transpose);
CUPORT_ENUM(index_type, u16 = 1, i32, i64);
CUPORT_ENUM(index_base, zero, one);
CUPORT_ENUM(format, csr = 1, csc, coo);
CUPORT_ENUM(order, column_major = 1, row_major);
CUPORT_ENUM(fill, lower, upper);
CUPORT_ENUM(diagonal, non_unit, unit);
CUPORT_ENUM(structure, general, symmetric, hermitian, triangular);
CUPORT_ENUM(pointer_mode, host, device);
CUPORT_ENUM(attribute, fill, diagonal);
CUPORT_ENUM(action, pattern, values);
// oneMath chooses its own.
CUPORT_ENUM(algorithm, standard, vector_coo_1, vector_csr_1, vector_csr_2, vector_coo_2,
            matrix_coo_1 = 1, matrix_coo_2, matrix_coo_3, matrix_csr_1, matrix_coo_4, matrix_csr_2,
            matrix_csr_3 = 12, to_csc = 1, product_1 = 3);

// Apart, so that lookup by argument does not add these routines to a program's own overloads.
namespace types {
struct context : vendor::session {
  pointer_mode scalars = pointer_mode::host;
};

// Where a vendor's library serves, the pointers to the rest are to its own objects.

struct properties_state {
  sparse::structure structure = structure::general;
  index_base base = index_base::zero;
  sparse::fill fill = fill::lower;
  sparse::diagonal diagonal = diagonal::non_unit;
};

// `outer` holds the offsets of rows (CSR) or columns (CSC), or each entry's row (COO).
struct matrix_state {
  sparse::format format;
  index rows, columns, entries;
  void *outer, *inner, *values;
  index_type outer_type, inner_type;
  index_base base;
  data_type type;
  sparse::fill fill = fill::lower;
  sparse::diagonal diagonal = diagonal::non_unit;
  int batch = 1;
  index outer_stride = 0, stride = 0;
};

struct vector_state {
  index size, entries;
  void *indices, *values;
  index_type indices_type;
  index_base base;
  data_type type;
};

struct dense_vector_state {
  index size;
  void* values;
  data_type type;
};

struct dense_matrix_state {
  index rows, columns, ld;
  void* values;
  data_type type;
  sparse::order order;
  int batch = 1;
  index stride = 0;
};

// Nothing is kept between the analysis of a triangular matrix and a solve.
struct analysis_state {};
struct matrix_analysis_state {};
} // namespace types
using namespace types;

using handle = context*;
using properties = properties_state*;
using analysis = analysis_state*;
using matrix_analysis = matrix_analysis_state*;
using matrix = matrix_state*;
using vector = vector_state*;
using dense_vector = dense_vector_state*;
using dense_matrix = dense_matrix_state*;
using const_matrix = const matrix_state*;
using const_vector = const vector_state*;
using const_dense_vector = const dense_vector_state*;
using const_dense_matrix = const dense_matrix_state*;

namespace detail {

using namespace cuport::detail;

// hipSPARSE has cuSPARSE's numbers.
struct family : vendor::family_defaults {
  using status = sparse::status;
  static inline const vendor::library nvidia{"cuSPARSE", "libcusparse.so.12", "libcusparse"},
      amd{"hipSPARSE", "libhipsparse.so.4 libhipsparse.so.1", "hipsparse"};
  static constexpr const char *nvidia_prefix = "cusparse", *amd_prefix = "hipsparse";
  static constexpr status no_handle = status::not_initialized, lacking = status::not_supported;
};

// The portable routines analyse a matrix, and find their workspace, when they run.
struct nothing_to_do {
  status operator()(handle h, auto...) const {
    return h ? status::success : status::not_initialized;
  }
};

// The size is the last argument. It is never zero, since programs test what they allocate.
struct least_workspace {
  status operator()(handle h, auto... arguments) const {
    auto* bytes = std::get<sizeof...(arguments) - 1>(std::tie(arguments...));
    if (!bytes)
      return status::invalid_value;
    *bytes = 1;
    return nothing_to_do()(h);
  }
};

// Makes a description: the vendor's from the arguments, or else `state`. It may be of const.
template <vendor::stem Stem, class Result, class State>
status describe(Result** result, bool valid, State state, auto... arguments) {
  auto portable = [&](auto...) {
    if (!result || !valid)
      return status::invalid_value;
    *result = new State(state);
    return status::success;
  };
  return vendor::forward<family, Stem>(portable, result, arguments...);
}

template <vendor::stem Stem, class State, class T>
status set_member(State* state, T State::* member, std::type_identity_t<T> value) {
  auto portable = [&](auto...) { return cuport::detail::set<status>(state, member, value); };
  return vendor::forward<family, Stem>(portable, state, value);
}

template <vendor::stem Stem, class T>
T get_property(const properties_state* p, T properties_state::* member) {
  return T(int(vendor::forward<family, Stem>([&](auto) { return status(int(p->*member)); }, p)));
}

inline void* writable(const void* pointer) { return const_cast<void*>(pointer); }

} // namespace detail

inline status create(handle* h) { return vendor::create_handle<detail::family>(h); }
inline status destroy(handle h) { return vendor::destroy_handle<detail::family>(h); }

CUPORT_OBJECT_ROW(properties, "CreateMatDescr", "DestroyMatDescr")
CUPORT_OBJECT_ROW(analysis, "SpSV_createDescr", "SpSV_destroyDescr")
CUPORT_OBJECT_ROW(matrix_analysis, "SpSM_createDescr", "SpSM_destroyDescr")

inline status set_stream(handle h, cuport::stream s) { return vendor::set_stream<status>(h, s); }

inline status set_pointer_mode(handle h, pointer_mode mode) {
  return vendor::set<detail::family, "SetPointerMode">(h, &context::scalars, mode);
}

#define CUPORT_PROPERTY(name, stem)                                                                \
  inline status set_##name(properties p, decltype(properties_state::name) value) {                 \
    return detail::set_member<"SetMat" stem>(p, &properties_state::name, value);                   \
  }                                                                                                \
  inline auto get_##name(const properties_state* p) {                                              \
    return detail::get_property<"GetMat" stem>(p, &properties_state::name);                        \
  }
CUPORT_PROPERTY(structure, "Type")
CUPORT_PROPERTY(base, "IndexBase")
CUPORT_PROPERTY(fill, "FillMode")
CUPORT_PROPERTY(diagonal, "DiagType")
#undef CUPORT_PROPERTY

inline status get_stream(handle h, cuport::stream* stream) {
  return cuport::detail::get<status>(h, &context::stream, stream);
}
inline status get_pointer_mode(handle h, pointer_mode* mode) {
  return cuport::detail::get<status>(h, &context::scalars, mode);
}

#define CUPORT_COMPRESSED(kind, stem)                                                              \
  template <class Matrix>                                                                          \
  status create_##kind(Matrix** made, index rows, index columns, index entries,                    \
                       const void* offsets, const void* indices, const void* values,               \
                       index_type offsets_type, index_type indices_type, index_base base,          \
                       data_type type) {                                                           \
    return detail::describe<stem>(                                                                 \
        made, std::min({rows, columns, entries}) >= 0,                                             \
        matrix_state{format::kind, rows, columns, entries, detail::writable(offsets),              \
                     detail::writable(indices), detail::writable(values), offsets_type,            \
                     indices_type, base, type},                                                    \
        rows, columns, entries, offsets, indices, values, offsets_type, indices_type, base, type); \
  }
CUPORT_COMPRESSED(csr, "CreateCsr")
CUPORT_COMPRESSED(csc, "CreateCsc")
#undef CUPORT_COMPRESSED

template <class Matrix>
status create_coo(Matrix** made, index rows, index columns, index entries, const void* entry_rows,
                  const void* entry_columns, const void* values, index_type indices_type,
                  index_base base, data_type type) {
  return detail::describe<"CreateCoo">(
      made, std::min({rows, columns, entries}) >= 0,
      matrix_state{format::coo, rows, columns, entries, detail::writable(entry_rows),
                   detail::writable(entry_columns), detail::writable(values), indices_type,
                   indices_type, base, type},
      rows, columns, entries, entry_rows, entry_columns, values, indices_type, base, type);
}

template <class Vector>
status create_vector(Vector** made, index size, index entries, const void* indices,
                     const void* values, index_type indices_type, index_base base, data_type type) {
  return detail::describe<"CreateSpVec">(made, entries >= 0 && entries <= size,
                                         vector_state{size, entries, detail::writable(indices),
                                                      detail::writable(values), indices_type, base,
                                                      type},
                                         size, entries, indices, values, indices_type, base, type);
}

template <class Vector>
status create_dense_vector(Vector** made, index size, const void* values, data_type type) {
  return detail::describe<"CreateDnVec">(made, size >= 0,
                                         dense_vector_state{size, detail::writable(values), type},
                                         size, values, type);
}

template <class Matrix>
status create_dense_matrix(Matrix** made, index rows, index columns, index ld, const void* values,
                           data_type type, order layout) {
  return detail::describe<"CreateDnMat">(
      made, rows >= 0 && columns >= 0 && ld >= (layout == order::row_major ? columns : rows),
      dense_matrix_state{rows, columns, ld, detail::writable(values), type, layout}, rows, columns,
      ld, values, type, layout);
}

#define CUPORT_OPERAND(kind, stem)                                                                 \
  CUPORT_DESTROY_ROW(const_##kind, "Destroy" stem)                                                 \
  inline status set_values(kind operand, void* values) {                                           \
    return detail::set_member<stem "SetValues">(operand, &kind##_state::values, values);           \
  }                                                                                                \
  inline status get_values(kind operand, void** values) {                                          \
    auto portable = [&](auto...) {                                                                 \
      return cuport::detail::get<status>(operand, &kind##_state::values, values);                  \
    };                                                                                             \
    return vendor::forward<detail::family, stem "GetValues">(portable, operand, values);           \
  }
CUPORT_OPERAND(matrix, "SpMat")
CUPORT_OPERAND(vector, "SpVec")
CUPORT_OPERAND(dense_vector, "DnVec")
CUPORT_OPERAND(dense_matrix, "DnMat")
#undef CUPORT_OPERAND

namespace portable {

template <int = 0> status set_pointers(matrix a, void* outer, void* inner, void* values) {
  if (!a)
    return status::invalid_value;
  a->outer = outer, a->inner = inner, a->values = values;
  return status::success;
}

template <int = 0> status get_size(const_matrix a, index* rows, index* columns, index* entries) {
  if (!a || !rows || !columns || !entries)
    return status::invalid_value;
  *rows = a->rows, *columns = a->columns, *entries = a->entries;
  return status::success;
}

template <int = 0>
status set_attribute(matrix a, attribute which, const void* value, size_t bytes) {
  if (!a || !value || bytes != sizeof(int))
    return status::invalid_value;
  ::memcpy(which == attribute::fill ? static_cast<void*>(&a->fill) : &a->diagonal, value, bytes);
  return status::success;
}

template <int = 0> status set_csr_batch(matrix a, int count, index offsets_stride, index stride) {
  if (!a || count < 1)
    return status::invalid_value;
  a->batch = count, a->outer_stride = offsets_stride, a->stride = stride;
  return status::success;
}

template <int = 0> status set_dense_batch(dense_matrix a, int count, index stride) {
  if (!a || count < 1)
    return status::invalid_value;
  a->batch = count, a->stride = stride;
  return status::success;
}

} // namespace portable

CUPORT_ROW(set_pointers, "CsrSetPointers");
CUPORT_ROW(set_csr_batch, "CsrSetStridedBatch");
CUPORT_ROW(set_dense_batch, "DnMatSetStridedBatch");
CUPORT_ROW(get_size, "SpMatGetSize");
CUPORT_ROW(set_attribute, "SpMatSetAttribute");
CUPORT_ROW_AS(set_csc_pointers, "CscSetPointers", float, rows::set_pointers,
              decltype(portable::set_pointers<>));
CUPORT_ROW_AS(set_coo_pointers, "CooSetPointers", float, rows::set_pointers,
              decltype(portable::set_pointers<>));

constexpr const char* status_name(status s) {
  switch (s) {
  case status::success:
    return "CUSPARSE_STATUS_SUCCESS";
  case status::not_initialized:
    return "CUSPARSE_STATUS_NOT_INITIALIZED";
  case status::alloc_failed:
    return "CUSPARSE_STATUS_ALLOC_FAILED";
  case status::invalid_value:
    return "CUSPARSE_STATUS_INVALID_VALUE";
  case status::not_supported:
    return "CUSPARSE_STATUS_NOT_SUPPORTED";
  default:
    return "CUSPARSE_STATUS_EXECUTION_FAILED";
  }
}

constexpr const char* status_string(status s) {
  switch (s) {
  case status::success:
    return "success";
  case status::not_initialized:
    return "the handle has not been created";
  case status::alloc_failed:
    return "out of memory";
  case status::invalid_value:
    return "invalid value";
  case status::not_supported:
    return "operation not supported";
  default:
    return "the routine failed on the device";
  }
}

} // namespace cuport::sparse

// The rows of the steps before a routine, which only vendors' libraries need. Each is given the
// arguments between the handle and the workspace.
#define CUPORT_SPARSE_WORKSPACE(name, stem, ...)                                                   \
  CUPORT_ROW_AS(name##_workspace, stem, float, detail::least_workspace,                            \
                status(handle, __VA_ARGS__, size_t*))
#define CUPORT_SPARSE_TYPED_WORKSPACE(name, stem, ...)                                             \
  CUPORT_ROW_AS(name##_workspace, stem, T, detail::least_workspace,                                \
                status(handle, __VA_ARGS__, size_t*))
#define CUPORT_SPARSE_STEPS(name, stem, preparation, ...)                                          \
  CUPORT_SPARSE_WORKSPACE(name, stem "_bufferSize", __VA_ARGS__);                                  \
  CUPORT_ROW_AS(prepare_##name, stem preparation, float, detail::nothing_to_do,                    \
                status(handle, __VA_ARGS__, void*))
