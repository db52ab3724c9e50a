// The arithmetic that all iterators share.
#pragma once

#include <cuport/parallel/policy.hpp>

// Alone in a namespace, so that lookup by argument reaches none of the algorithms.
namespace cuport::parallel::iterators {

// Moves a `Base`, which is an iterator or a number. `Derived::element<Direct>(i)` gives an element:
// itself if `Direct`, and otherwise in a form that the host can use too.
template <class Derived, class Base, class Value, class Reference, detail::space Space,
          int Step = 1>
class adaptor {
public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_cv_t<Value>;
  using difference_type = std::ptrdiff_t;
  using reference = Reference;
  using pointer = void;
  static constexpr detail::space space = Space;

  constexpr adaptor() requires std::is_default_constructible_v<Base> = default;
  constexpr explicit adaptor(Base base) : position(base) {}
  constexpr const Base& base() const { return position; }

  constexpr decltype(auto) operator*() const { return (*this)[0]; }
  constexpr decltype(auto) operator[](difference_type i) const {
    return static_cast<const Derived&>(*this).template element<false>(i);
  }

  constexpr Derived& operator+=(difference_type n) {
    position += Step * n;
    return static_cast<Derived&>(*this);
  }
  constexpr Derived& operator-=(difference_type n) { return *this += -n; }
  constexpr Derived& operator++() { return *this += 1; }
  constexpr Derived& operator--() { return *this += -1; }
  constexpr Derived operator++(int) { return ++*this - 1; }
  constexpr Derived operator--(int) { return --*this + 1; }

  friend constexpr Derived operator+(Derived it, difference_type n) { return it += n; }
  friend constexpr Derived operator+(difference_type n, Derived it) { return it += n; }
  friend constexpr Derived operator-(Derived it, difference_type n) { return it += -n; }

  friend constexpr difference_type operator-(const Derived& a, const Derived& b) {
    if constexpr (std::is_integral_v<Base>)
      return difference_type(a.position) - difference_type(b.position);
    else
      return Step * (a.position - b.position);
  }
  friend constexpr bool operator==(const Derived& a, const Derived& b) {
    return a.position == b.position;
  }
  friend constexpr auto operator<=>(const Derived& a, const Derived& b) { return a - b <=> 0; }

protected:
  Base position{};
};

template <bool Direct, class Iterator>
constexpr decltype(auto) element_of(const Iterator& it, std::ptrdiff_t i) {
  if constexpr (Direct)
    return detail::at(it, i);
  else
    return *(it + i);
}

} // namespace cuport::parallel::iterators
