// A member that is a vector of a class that is defined later, as C++17 allowed.
#pragma once

#include <utility>

namespace cuport {

// These are not constexpr, as the vector's own are, so they are compiled at the end of the source.
template <class Vector> struct of_incomplete : Vector {
  of_incomplete() {}
  of_incomplete(const of_incomplete& other) : Vector(other) {}
  of_incomplete(of_incomplete&& other) noexcept : Vector(std::move(other)) {}
  of_incomplete(const Vector& other) : Vector(other) {}
  of_incomplete(Vector&& other) noexcept : Vector(std::move(other)) {}
  ~of_incomplete() {}
  using Vector::Vector;

  of_incomplete& operator=(of_incomplete other) { return Vector::swap(other), *this; }
};

} // namespace cuport
