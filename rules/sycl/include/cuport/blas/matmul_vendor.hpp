// Gives a matrix product to cuBLASLt or hipBLASLt. A program's descriptors may live on its stack,
// and be copied, so the library's own are made for the length of each call.
#pragma once

#include <cuport/blas/matmul_description.hpp>
#include <cuport/blas/options.hpp>

namespace cuport::matmul::detail {

using namespace blas::detail;

struct family : blas::detail::family {
  static inline const vendor::library nvidia{"cuBLASLt", "libcublasLt.so.13 libcublasLt.so.12",
                                             "libcublas"},
      amd{"hipBLASLt", "libhipblaslt.so.1 libhipblaslt.so.0", "hipblaslt"};
  static constexpr const char *nvidia_prefix = "cublasLt", *amd_prefix = "hipblasLt";
  static constexpr bool has_wide_forms = false;
  static constexpr const char* newer = "";
};

template <vendor::stem Stem> void invoke(auto... arguments) {
  if (status failed = vendor::entry<family, Stem>::now(arguments...))
    throw failed;
}

inline bool is_amd() { return vendor::serving() == vendor::maker::amd; }

// Programs also pass a BLAS handle for theirs, so the library's handle is the device's.
CUPORT_PROCESS_WIDE inline void* native_handle(cuport::stream stream) {
  static per_device<std::once_flag> once;
  static per_device<void*> handles;
  int device = locate(stream).device.index;
  vendor::native(stream);
  std::call_once(once[device], [&] { detail::invoke<"Create">(&handles[device]); });
  return handles[device];
}

// `fresh` is the state as these arguments make it, so that only what differs need be set.
template <vendor::stem Create, vendor::stem Set, vendor::stem Destroy, class State>
std::shared_ptr<void> native_copy(const State& state, State fresh, auto... arguments) {
  void* made = nullptr;
  detail::invoke<Create>(&made, arguments...);
  std::shared_ptr<void> owned(made, vendor::entry<family, Destroy>::template now<void*>);
  detail::each_attribute(&state, [&](auto member, int name, int amd_name) {
    auto value = state.*member;
    if (value == fresh.*member)
      return;
    if (is_amd() && amd_name == amd_lacks) { // The others only ask for speed.
      if (std::is_same_v<State, description_state> && name == attribute::bias_stride)
        throw status::not_supported;
      return;
    }
    if constexpr (std::is_same_v<decltype(value), blas::operation>)
      value = is_amd() ? blas::operation(family::for_amd(value)) : value;
    detail::invoke<Set>(made, is_amd() ? amd_name : name, static_cast<const void*>(&value),
                        sizeof value);
  });
  return owned;
}

class native_problem {
public:
  native_problem(description given, layout a, layout b, layout c, layout d)
      : how(native_copy<"MatmulDescCreate", "MatmulDescSetAttribute", "MatmulDescDestroy">(
            *given, {given->precision, given->factor_type}, given->precision, given->factor_type)),
        a(copy(a)), b(copy(b)), c(copy(c)), d(copy(d)) {}

  void find_algorithms(preference given, int wanted, heuristic* found, int* count) const {
    auto limits = native_copy<"MatmulPreferenceCreate", "MatmulPreferenceSetAttribute",
                              "MatmulPreferenceDestroy">(*given, {});
    std::vector<amd_heuristic> amds(is_amd() ? wanted : 0);
    detail::invoke<"MatmulAlgoGetHeuristic">(
        native_handle(nullptr), how.get(), a.get(), b.get(), c.get(), d.get(), limits.get(), wanted,
        is_amd() ? static_cast<void*>(amds.data()) : found, count);
    for (int i = 0; is_amd() && i < *count; ++i) {
      found[i] = {
          {}, amds[i].workspace, status(family::from_amd(amds[i].state)), amds[i].waves, {}};
      std::ranges::copy(amds[i].method, found[i].algo.data);
    }
  }

  void multiply(const void* alpha, const void* at_a, const void* at_b, const void* beta,
                const void* at_c, void* at_d, const algorithm* method, void* workspace,
                size_t bytes, cuport::stream stream) const {
    void* library = native_handle(stream);
    vendor::run(stream, [&](void* native) {
      detail::invoke<"Matmul">(library, how.get(), alpha, at_a, a.get(), at_b, b.get(), beta, at_c,
                               c.get(), at_d, d.get(), method, workspace, bytes, native);
      return 0;
    });
  }

private:
  struct amd_heuristic {
    std::uint64_t method[3];
    size_t workspace;
    int state;
    float waves;
    int reserved[4];
  };

  static std::shared_ptr<void> copy(layout l) {
    return native_copy<"MatrixLayoutCreate", "MatrixLayoutSetAttribute", "MatrixLayoutDestroy">(
        *l, {l->type, l->rows, l->columns, l->ld}, l->type, l->rows, l->columns, l->ld);
  }

  std::shared_ptr<void> how, a, b, c, d;
};

} // namespace cuport::matmul::detail
