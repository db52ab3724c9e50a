// Handles, options, statuses, and descriptions of sparse and dense operands.
#pragma once

#include <cuport/data_type.hpp>
#include <cuport/library/call.hpp>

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
CUPORT_ENUM(algorithm, standard);

// Apart, so that lookup by argument does not add these routines to a program's own overloads.
namespace types {
struct context {
  cuport::stream stream = nullptr;
  pointer_mode scalars = pointer_mode::host;
};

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
};

// Nothing is kept between the analysis of a triangular matrix and a solve.
struct analysis_state {};
} // namespace types
using namespace types;

using handle = context*;
using properties = properties_state*;
using analysis = analysis_state*;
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

// The result may be a pointer to const.
template <class Result, class State> status describe(Result** result, bool valid, State state) {
  if (!result || !valid)
    return status::invalid_value;
  *result = new State(state);
  return status::success;
}

inline void* writable(const void* pointer) { return const_cast<void*>(pointer); }

} // namespace detail

template <class State> status create(State** made) { return cuport::detail::create<status>(made); }
template <class State> status destroy(State* state) {
  return cuport::detail::destroy<status>(state);
}

#define CUPORT_SETTING(name, State, member)                                                        \
  inline status set_##name(State* state, decltype(State::member) value) {                          \
    return cuport::detail::set<status>(state, &State::member, value);                              \
  }
CUPORT_SETTING(stream, context, stream)
CUPORT_SETTING(pointer_mode, context, scalars)
CUPORT_SETTING(structure, properties_state, structure)
CUPORT_SETTING(base, properties_state, base)
CUPORT_SETTING(fill, properties_state, fill)
CUPORT_SETTING(diagonal, properties_state, diagonal)
#undef CUPORT_SETTING

inline status get_stream(handle h, cuport::stream* stream) {
  return cuport::detail::get<status>(h, &context::stream, stream);
}
inline status get_pointer_mode(handle h, pointer_mode* mode) {
  return cuport::detail::get<status>(h, &context::scalars, mode);
}
inline index_base get_base(const properties_state* p) { return p->base; }
inline structure get_structure(const properties_state* p) { return p->structure; }

#define CUPORT_COMPRESSED(kind)                                                                    \
  template <class Matrix>                                                                          \
  status create_##kind(Matrix** made, index rows, index columns, index entries,                    \
                       const void* offsets, const void* indices, const void* values,               \
                       index_type offsets_type, index_type indices_type, index_base base,          \
                       data_type type) {                                                           \
    return detail::describe(made, std::min({rows, columns, entries}) >= 0,                         \
                            matrix_state{format::kind, rows, columns, entries,                     \
                                         detail::writable(offsets), detail::writable(indices),     \
                                         detail::writable(values), offsets_type, indices_type,     \
                                         base, type});                                             \
  }
CUPORT_COMPRESSED(csr)
CUPORT_COMPRESSED(csc)
#undef CUPORT_COMPRESSED

template <class Matrix>
status create_coo(Matrix** made, index rows, index columns, index entries, const void* entry_rows,
                  const void* entry_columns, const void* values, index_type indices_type,
                  index_base base, data_type type) {
  return detail::describe(made, std::min({rows, columns, entries}) >= 0,
                          matrix_state{format::coo, rows, columns, entries,
                                       detail::writable(entry_rows),
                                       detail::writable(entry_columns), detail::writable(values),
                                       indices_type, indices_type, base, type});
}

template <class Vector>
status create_vector(Vector** made, index size, index entries, const void* indices,
                     const void* values, index_type indices_type, index_base base, data_type type) {
  return detail::describe(made, entries >= 0 && entries <= size,
                          vector_state{size, entries, detail::writable(indices),
                                       detail::writable(values), indices_type, base, type});
}

template <class Vector>
status create_dense_vector(Vector** made, index size, const void* values, data_type type) {
  return detail::describe(made, size >= 0,
                          dense_vector_state{size, detail::writable(values), type});
}

template <class Matrix>
status create_dense_matrix(Matrix** made, index rows, index columns, index ld, const void* values,
                           data_type type, order layout) {
  return detail::describe(
      made, rows >= 0 && columns >= 0 && ld >= (layout == order::row_major ? columns : rows),
      dense_matrix_state{rows, columns, ld, detail::writable(values), type, layout});
}

template <class State> status set_values(State* operand, void* values) {
  return cuport::detail::set<status>(operand, &State::values, values);
}

template <class State> status get_values(const State* operand, void** values) {
  return cuport::detail::get<status>(operand, &State::values, values);
}

inline status set_pointers(matrix a, void* outer, void* inner, void* values) {
  if (!a)
    return status::invalid_value;
  a->outer = outer, a->inner = inner, a->values = values;
  return status::success;
}

inline status get_size(const_matrix a, index* rows, index* columns, index* entries) {
  if (!a || !rows || !columns || !entries)
    return status::invalid_value;
  *rows = a->rows, *columns = a->columns, *entries = a->entries;
  return status::success;
}

inline status set_attribute(matrix a, attribute which, const void* value, size_t bytes) {
  if (!a || !value || bytes != sizeof(int))
    return status::invalid_value;
  ::memcpy(which == attribute::fill ? static_cast<void*>(&a->fill) : &a->diagonal, value, bytes);
  return status::success;
}

// oneMath analyses a matrix, and finds its workspace, when it is used.
template <class... Arguments> status prepare(handle h, Arguments...) {
  return h ? status::success : status::not_initialized;
}

// The size is the last argument. It is never zero, since programs test what they allocate.
template <class... Arguments> status workspace_size(handle h, Arguments... arguments) {
  size_t* bytes = std::get<sizeof...(arguments) - 1>(std::tie(arguments...));
  if (!bytes)
    return status::invalid_value;
  *bytes = 1;
  return prepare(h);
}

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
