// Holds the rows of the forwarding tables against AMD's declarations. `checks.inc` lists the names.
#include <cuport/blas/factor.hpp>
#include <cuport/blas/legacy.hpp>
#include <cuport/blas/level2.hpp>
#include <cuport/blas/matmul.hpp>
#include <cuport/fft/transform.hpp>
#include <cuport/solver/generic.hpp>
#include <cuport/sparse/combine.hpp>
#include <cuport/sparse/factor.hpp>
#include <cuport/sparse/multiply.hpp>
#include <cuport/sparse/sort.hpp>

#define __HIP_PLATFORM_AMD__
#define HIPBLAS_V2
#include <hipblas/hipblas.h>
#include <hipblaslt/hipblaslt.h>
#include <hipfft/hipfft.h>
#include <hipfft/hipfftXt.h>
#include <hipsolver/hipsolver.h>
#include <hipsparse/hipsparse.h>

template <class Ours, class Theirs> constexpr bool passes_as() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using From = std::remove_pointer_t<Ours>;
    using To = std::remove_pointer_t<Theirs>;
    if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>)
      return sizeof(From) == sizeof(To);
    return true;
  }
  if constexpr (std::is_enum_v<Theirs>)
    return !std::is_integral_v<Ours> && std::is_convertible_v<Ours, int>;
  return std::is_integral_v<Theirs> ? std::is_integral_v<Ours> && sizeof(Ours) >= sizeof(Theirs)
                                    : std::is_same_v<Ours, Theirs>;
}

// Names that share another's row.
constexpr std::string_view plain(std::string_view name) {
  for (std::string_view ending : {"_64", "_v2", "3m"})
    if (name.ends_with(ending))
      name.remove_suffix(ending.size());
  return name;
}

using cuport::vendor::routine, cuport::vendor::stem;

struct checker {
  template <class Family, stem Stem, class T, class Portable, class Signature>
  static constexpr bool calls(routine<Family, Stem, T, Portable, Signature>,
                              std::string_view name) {
    std::string_view prefix = Family::amd_prefix;
    return name.starts_with(prefix) &&
           plain(name).substr(prefix.size()) == Stem.template spelled<T>().text;
  }

  template <class Family, stem Stem, class T, class Portable, class Status, class... Ours,
            class Result, class... Theirs>
  static constexpr bool agrees(routine<Family, Stem, T, Portable, Status(Ours...)>,
                               Result (*)(Theirs...)) {
    return (passes_as<Ours, Theirs>() && ...);
  }
};

template <class Family, class T> constexpr bool numbered(T ours, int theirs) {
  if constexpr (std::is_same_v<T, typename Family::status>) {
    return Family::from_amd(theirs) == ours;
  } else if constexpr (requires { Family::for_amd(ours); }) {
    return Family::for_amd(ours) == theirs;
  } else if constexpr (std::is_same_v<T, cuport::blas::math_mode>) {
    return true; // It is not passed on.
  } else {
    int number = ours;
    auto look_up = [&](auto, auto name, int amd_name) {
      if constexpr (std::is_same_v<decltype(name), T>)
        number = name == ours ? amd_name : number;
    };
    using namespace cuport::matmul;
    detail::each_attribute(layout(), look_up);
    detail::each_attribute(description(), look_up);
    detail::each_attribute(preference(), look_up);
    // hipSPARSE takes cuSPARSE's number for this default too.
    if constexpr (std::is_same_v<T, cuport::sparse::algorithm>)
      if (ours == T::to_csc && theirs == HIPSPARSE_CSR2CSC_ALG_DEFAULT)
        return true;
    return number == theirs;
  }
}

#define CONSTANT(library, twin, ...)                                                               \
  static_assert(numbered<cuport::library::detail::family>(__VA_ARGS__, twin), #twin);
#define IF_ROW(name, ...)                                                                          \
  if constexpr (requires { Checker::calls(name, ""); })                                            \
    static_assert(__VA_ARGS__);
#define FUNCTION(twin, ...)                                                                        \
  IF_ROW((__VA_ARGS__), Checker::calls(__VA_ARGS__, #twin) && Checker::agrees(__VA_ARGS__, twin),  \
         #twin)
#define WITHOUT_TWIN(twin, ...)                                                                    \
  IF_ROW((__VA_ARGS__), plain(#twin) != #twin && Checker::calls(__VA_ARGS__, #twin), #twin)

template <class Checker> void check() {
  static_assert(requires { Checker::calls((cuport::blas::gemm<float>), ""); });
#include "checks.inc"
}
template void check<checker>();
