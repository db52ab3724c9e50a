// The descriptors of a matrix product, and their attributes.
#pragma once

#include <cuport/blas/handle.hpp>

namespace cuport::matmul {

using blas::index, blas::status;

CUPORT_ENUM(order, column_major, row_major);
CUPORT_ENUM(pointer_mode, host, device);
CUPORT_ENUM(epilogue, none = 1, relu = 2, bias = 4, relu_bias = 6, gelu = 32, gelu_bias = 36,
            relu_kept = 130, relu_kept_bias = 134, relu_gradient = 136, relu_bias_gradient = 152,
            gelu_kept = 160, gelu_kept_bias = 164, gelu_gradient = 192, gelu_bias_gradient = 208,
            bias_gradient_of_a = 256, bias_gradient_of_b = 512);
CUPORT_ENUM(layout_attribute, type, order, rows, columns, ld, batch, stride);
CUPORT_ENUM(attribute, precision, factor_type, pointer_mode, op_a, op_b, epilogue = 7, bias,
            bias_stride = 10, auxiliary, auxiliary_ld, auxiliary_stride, multiprocessors = 15,
            a_scale = 17, b_scale, c_scale, d_scale, largest_result, auxiliary_type,
            fast_accumulation = 25, bias_type);
// Preferences narrow the choice among a vendor's algorithms.
CUPORT_ENUM(preference_attribute, search_mode, workspace_limit, reductions = 3, a_alignment = 5,
            b_alignment, c_alignment, d_alignment);

// Apart, so that lookup by argument does not add these routines to a program's own overloads.
namespace types {
struct context {};
struct algorithm {
  std::uint64_t data[8];
};

struct preference_state {
  unsigned search_mode = 0;
  std::uint64_t workspace_limit = 0;
  unsigned reductions = 7;
  unsigned a_alignment = 256, b_alignment = 256, c_alignment = 256, d_alignment = 256;
};

struct layout_state {
  data_type type;
  index rows, columns, ld;
  matmul::order order = order::column_major;
  int batch = 1;
  index stride = 0;
};

struct description_state {
  blas::compute_type precision;
  data_type factor_type;
  pointer_mode scalars = pointer_mode::host;
  blas::operation op_a = blas::operation::none, op_b = blas::operation::none;
  matmul::epilogue epilogue = epilogue::none;
  const void* bias = nullptr;
  // What an activation keeps for its gradient.
  void* auxiliary = nullptr;
  data_type bias_type = data_type(-1), auxiliary_type = data_type(-1);
  index bias_stride = 0, auxiliary_ld = 0, auxiliary_stride = 0;
  const float *a_scale = nullptr, *b_scale = nullptr, *c_scale = nullptr, *d_scale = nullptr;
  float* largest_result = nullptr;
  int multiprocessors = 0;
  char fast_accumulation = 0;
};

struct heuristic {
  algorithm algo;
  size_t workspaceSize;
  status state;
  float wavesCount;
  int reserved[4];
};
} // namespace types
using namespace types;

using handle = context*;
using preference = preference_state*;
using layout = layout_state*;
using description = description_state*;

inline status create(handle* h) { return cuport::detail::create<status>(h); }
inline status create(preference* p) { return cuport::detail::create<status>(p); }
inline status create(layout* l, data_type type, index rows, index columns, index ld) {
  return cuport::detail::create<status>(l, {type, rows, columns, ld});
}
inline status create(description* d, blas::compute_type precision, data_type factor_type) {
  return cuport::detail::create<status>(d, {precision, factor_type});
}

template <class State, class... Settings> status init(State* state, Settings... settings) {
  State* made = nullptr;
  status result = matmul::create(&made, settings...);
  *state = *std::unique_ptr<State>(made);
  return result;
}

template <class State> status destroy(State* state) {
  delete state;
  return status::success;
}

namespace detail {

// The one table of attributes: calls `use(member, attribute, AMD's number for it)` for each. AMD
// has no number for some.
constexpr int amd_lacks = -1;

constexpr void each_attribute(const layout_state*, auto use) {
  using S = layout_state;
  using A = layout_attribute;
  use(&S::type, A::type, 2), use(&S::order, A::order, 3), use(&S::rows, A::rows, 4);
  use(&S::columns, A::columns, 5), use(&S::ld, A::ld, 6), use(&S::batch, A::batch, 0);
  use(&S::stride, A::stride, 1);
}

constexpr void each_attribute(const description_state*, auto use) {
  using S = description_state;
  using A = attribute;
  use(&S::precision, A::precision, amd_lacks);
  use(&S::factor_type, A::factor_type, amd_lacks);
  use(&S::scalars, A::pointer_mode, 13);
  use(&S::op_a, A::op_a, 0);
  use(&S::op_b, A::op_b, 1);
  use(&S::epilogue, A::epilogue, 2);
  use(&S::bias, A::bias, 3);
  use(&S::bias_type, A::bias_type, 4);
  use(&S::bias_stride, A::bias_stride, amd_lacks);
  use(&S::auxiliary, A::auxiliary, 10);
  use(&S::auxiliary_ld, A::auxiliary_ld, 11);
  use(&S::auxiliary_stride, A::auxiliary_stride, 12);
  use(&S::auxiliary_type, A::auxiliary_type, 22);
  use(&S::a_scale, A::a_scale, 5);
  use(&S::b_scale, A::b_scale, 6);
  use(&S::c_scale, A::c_scale, 7);
  use(&S::d_scale, A::d_scale, 8);
  use(&S::largest_result, A::largest_result, 14);
  use(&S::multiprocessors, A::multiprocessors, amd_lacks);
  use(&S::fast_accumulation, A::fast_accumulation, amd_lacks);
}

constexpr void each_attribute(const preference_state*, auto use) {
  using S = preference_state;
  using A = preference_attribute;
  use(&S::search_mode, A::search_mode, 0);
  use(&S::workspace_limit, A::workspace_limit, 1);
  use(&S::reductions, A::reductions, amd_lacks);
  use(&S::a_alignment, A::a_alignment, amd_lacks), use(&S::b_alignment, A::b_alignment, amd_lacks);
  use(&S::c_alignment, A::c_alignment, amd_lacks), use(&S::d_alignment, A::d_alignment, amd_lacks);
}

template <class State> status visit(State* state, int which, auto use) {
  status result = status::invalid_value;
  detail::each_attribute(state, [&](auto member, int name, int) {
    if (name == which)
      result = use(state->*member);
  });
  return result;
}

} // namespace detail

template <class State, class Attribute>
status set(State* state, Attribute which, const void* value, size_t bytes) {
  if (!state || !value)
    return status::invalid_value;
  return detail::visit(state, which, [&](auto& setting) {
    if (bytes != sizeof setting)
      return status::invalid_value;
    ::memcpy(&setting, value, bytes);
    return status::success;
  });
}

template <class State, class Attribute>
status get(State* state, Attribute which, void* value, size_t bytes, size_t* written) {
  if (!state)
    return status::invalid_value;
  return detail::visit(state, which, [&](auto& setting) {
    if (written)
      *written = sizeof setting;
    if (bytes && (bytes != sizeof setting || !value))
      return status::invalid_value;
    ::memcpy(value, &setting, bytes);
    return status::success;
  });
}

} // namespace cuport::matmul
