// Compiles only if every call and number that the support library has for MIOpen fits its header.
#include <miopen/miopen.h>

#include <cstddef>
#include <type_traits>

// Whether an argument is passed as the parameter would be, and points to something of its size.
template <class Given, class Wanted> constexpr bool fits() {
  if constexpr (std::is_pointer_v<Given> && std::is_pointer_v<Wanted>) {
    using Target = std::remove_cv_t<std::remove_pointer_t<Given>>;
    using Expected = std::remove_cv_t<std::remove_pointer_t<Wanted>>;
    if constexpr (std::is_void_v<Target> || std::is_void_v<Expected>)
      return std::is_void_v<Expected> || std::is_class_v<Expected>;
    else
      return fits<Target, Expected>();
  } else {
    return sizeof(Given) == sizeof(Wanted) &&
           std::is_pointer_v<Given> == std::is_pointer_v<Wanted> &&
           std::is_floating_point_v<Given> == std::is_floating_point_v<Wanted>;
  }
}

static_assert(fits<int, miopenDataType_t>() && !fits<int, size_t>() && !fits<float, int>() &&
              !fits<int*, size_t*>() && !fits<void*, int*>());

template <class... Wanted, class... Given> void call(miopenStatus_t (*)(Wanted...), Given...) {
  static_assert((fits<Given, Wanted>() && ...));
}

template <int theirs, int ours> constexpr int same() {
  static_assert(theirs == ours);
  return ours;
}

#define CUPORT_MIOPEN(function, ...) ::call(function, __VA_ARGS__)
#define CUPORT_MIOPEN_NUMBER(name, value) same<name, value>()
#include <cuport/dnn.hpp>

using solution = cuport::dnn::detail::miopen_engine::solution;
static_assert(offsetof(solution, workspace_size) == offsetof(miopenConvSolution_t, workspace_size));
static_assert(offsetof(solution, solution_id) == offsetof(miopenConvSolution_t, solution_id));
