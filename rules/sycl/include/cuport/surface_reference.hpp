// Surface references: device variables that hold the surface bound to them.
#pragma once

#include <cuport/surface.hpp>
#include <cuport/variable.hpp>

namespace cuport {

namespace types {
template <class T, int Shape = 1> struct surface_reference {
  surface bound;
  operator surface() const { return bound; }
};
} // namespace types
using types::surface_reference;

template <class T, int Shape>
status bind_surface_to_array(const surface_reference<T, Shape>& reference, const_array a,
                             channel_format = {}) {
  return detail::attempt([&] {
    resource_description what = {resource_type::array, {{const_cast<array>(a)}}, 0};
    surface next = 0;
    status result = cuport::create_surface(&next, &what);
    detail::require(result == status::success, result);
    surface previous = std::exchange(const_cast<surface&>(reference.bound), next);
    result = cuport::copy_to_symbol(reference, &next, sizeof next);
    return result != status::success ? result : cuport::destroy_surface(previous);
  });
}

template <class T, int Shape>
status bind_surface_to_array(const surface_reference<T, Shape>* reference, const_array a,
                             const channel_format*) {
  return cuport::bind_surface_to_array(*reference, a);
}

} // namespace cuport
