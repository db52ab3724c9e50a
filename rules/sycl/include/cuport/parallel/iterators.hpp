// Iterators that compute their elements, or combine other iterators.
#pragma once

#include <cuport/parallel/adaptor.hpp>
#include <cuport/parallel/functional.hpp>

#include <memory>

namespace cuport::parallel {

// Stands for a template argument that is left to its default.
struct use_default;

namespace iterators {

using detail::common_space, detail::value_t;

template <class Iterator> using reference_t = typename std::iterator_traits<Iterator>::reference;
template <class T, class Default>
using given_or = std::conditional_t<std::is_same_v<T, use_default>, Default, T>;

template <class T>
struct counting_iterator : adaptor<counting_iterator<T>, T, T, T, common_space<>> {
  constexpr counting_iterator() = default;
  constexpr explicit counting_iterator(T first) : counting_iterator::adaptor(first) {}
  template <bool> constexpr T element(std::ptrdiff_t i) const { return this->position + i; }
};

template <class T>
struct constant_iterator : adaptor<constant_iterator<T>, std::ptrdiff_t, T, T, common_space<>> {
  constexpr constant_iterator() = default;
  constexpr explicit constant_iterator(T value, std::ptrdiff_t start = 0)
      : constant_iterator::adaptor(start), constant(value) {}
  template <bool> constexpr T element(std::ptrdiff_t) const { return constant; }
  T constant{};
};

// Holds a function object, and can be assigned even if that cannot, as a lambda with captures.
template <class Function> struct assignable {
  constexpr assignable() = default;
  constexpr assignable(Function f) : function(f) {}
  constexpr assignable(const assignable&) = default;
  constexpr assignable& operator=(const assignable&) requires std::is_copy_assignable_v<Function>
  = default;
  constexpr assignable& operator=(const assignable& other) {
    if (this != &other) {
      std::destroy_at(&function);
      std::construct_at(&function, other.function);
    }
    return *this;
  }
  Function function;
};

struct discarded {
  constexpr discarded() = default;
  constexpr discarded(const auto&) {}
  constexpr discarded& operator=(const auto&) { return *this; }
};

template <class = void>
struct discard_iterator
    : adaptor<discard_iterator<>, std::ptrdiff_t, discarded, discarded, common_space<>> {
  constexpr explicit discard_iterator(std::ptrdiff_t start = 0)
      : discard_iterator::adaptor(start) {}
  template <bool> constexpr discarded element(std::ptrdiff_t) const { return {}; }
};

template <class Function, class Iterator>
using transformed_t =
    std::invoke_result_t<Function&, decltype(detail::at(std::declval<Iterator>(), 0))>;

template <class Function, class Iterator, class Reference = use_default, class Value = use_default>
class transform_iterator
    : public adaptor<
          transform_iterator<Function, Iterator, Reference, Value>, Iterator,
          given_or<Value,
                   std::remove_cvref_t<given_or<Reference, transformed_t<Function, Iterator>>>>,
          given_or<Reference, transformed_t<Function, Iterator>>, common_space<Iterator>> {
public:
  constexpr transform_iterator() = default;
  constexpr transform_iterator(Iterator it, Function f = {})
      : transform_iterator::adaptor(it), held(f) {}
  constexpr Function functor() const { return held.function; }

  template <bool Direct> constexpr decltype(auto) element(std::ptrdiff_t i) const {
    using value = typename transform_iterator::value_type;
    using result = transformed_t<Function, Iterator>;
    Function f = functor();
    if constexpr (!Direct && common_space<Iterator> == detail::space::device) {
      value_t<Iterator> fetched = this->position[i];
      return value(f(fetched));
    } else if constexpr (std::is_lvalue_reference_v<result> &&
                         !std::is_const_v<std::remove_reference_t<result>>) {
      return f(detail::at(this->position, i));
    } else {
      return value(f(detail::at(this->position, i)));
    }
  }

private:
  assignable<Function> held;
};

template <class Function, class Iterator>
class transform_output_iterator
    : public adaptor<transform_output_iterator<Function, Iterator>, Iterator, discarded, void,
                     common_space<Iterator>> {
  template <bool Direct> struct target {
    Iterator it;
    mutable Function f;
    constexpr void operator=(const auto& value) const {
      iterators::element_of<Direct>(it, 0) = f(value);
    }
  };

public:
  constexpr transform_output_iterator(Iterator it, Function f)
      : transform_output_iterator::adaptor(it), held(f) {}
  template <bool Direct> constexpr target<Direct> element(std::ptrdiff_t i) const {
    return {this->position + i, held.function};
  }

private:
  assignable<Function> held;
};

template <class Elements, class Indices>
class permutation_iterator
    : public adaptor<permutation_iterator<Elements, Indices>, Indices, value_t<Elements>,
                     reference_t<Elements>, common_space<Elements, Indices>> {
public:
  constexpr permutation_iterator() = default;
  constexpr permutation_iterator(Elements elements, Indices indices)
      : permutation_iterator::adaptor(indices), elements(elements) {}
  template <bool Direct> constexpr decltype(auto) element(std::ptrdiff_t i) const {
    value_t<Indices> which = iterators::element_of<Direct>(this->position, i);
    return iterators::element_of<Direct>(elements, which);
  }

private:
  Elements elements;
};

template <class Iterator>
struct reverse_iterator : adaptor<reverse_iterator<Iterator>, Iterator, value_t<Iterator>,
                                  reference_t<Iterator>, common_space<Iterator>, -1> {
  constexpr reverse_iterator() = default;
  constexpr explicit reverse_iterator(Iterator end) : reverse_iterator::adaptor(end) {}
  template <bool Direct> constexpr decltype(auto) element(std::ptrdiff_t i) const {
    return iterators::element_of<Direct>(this->position, -1 - i);
  }
};

template <class Tuple> class zip_iterator;

// The first iterator moves; the others follow it from where they started.
template <class First, class... Rest>
class zip_iterator<std::tuple<First, Rest...>>
    : public adaptor<zip_iterator<std::tuple<First, Rest...>>, First,
                     std::tuple<value_t<First>, value_t<Rest>...>,
                     std::tuple<reference_t<First>, reference_t<Rest>...>,
                     common_space<First, Rest...>> {
public:
  using iterator_tuple = std::tuple<First, Rest...>;

  constexpr zip_iterator() = default;
  constexpr zip_iterator(iterator_tuple all)
      : zip_iterator::adaptor(std::get<0>(all)), starts(all) {}

  constexpr iterator_tuple get_iterator_tuple() const {
    return std::apply([&](auto... it) { return iterator_tuple(it + moved()...); }, starts);
  }

  template <bool Direct> constexpr auto element(std::ptrdiff_t i) const {
    auto elements = [k = moved() + i](const auto&... it) {
      return std::tuple<decltype(iterators::element_of<Direct>(it, k))...>(
          iterators::element_of<Direct>(it, k)...);
    };
    return std::apply(elements, starts);
  }

private:
  constexpr std::ptrdiff_t moved() const { return this->position - std::get<0>(starts); }
  iterator_tuple starts;
};
template <class... Iterators>
zip_iterator(std::tuple<Iterators...>) -> zip_iterator<std::tuple<Iterators...>>;

} // namespace iterators

using iterators::constant_iterator, iterators::counting_iterator, iterators::discard_iterator,
    iterators::permutation_iterator, iterators::reverse_iterator, iterators::transform_iterator,
    iterators::transform_output_iterator, iterators::zip_iterator;

template <class T> constexpr auto make_counting_iterator(T first) {
  return counting_iterator<T>(first);
}

template <class T> constexpr auto make_constant_iterator(T value, std::ptrdiff_t start = 0) {
  return constant_iterator<T>(value, start);
}

constexpr auto make_discard_iterator(std::ptrdiff_t start = 0) { return discard_iterator<>(start); }

template <class Function, class Iterator>
constexpr auto make_transform_iterator(Iterator it, Function f) {
  return transform_iterator<Function, Iterator>(it, f);
}

template <class Function, class Iterator>
constexpr auto make_transform_output_iterator(Iterator it, Function f) {
  return transform_output_iterator<Function, Iterator>(it, f);
}

template <class Elements, class Indices>
constexpr auto make_permutation_iterator(Elements elements, Indices indices) {
  return permutation_iterator<Elements, Indices>(elements, indices);
}

template <class Iterator> constexpr auto make_reverse_iterator(Iterator end) {
  return reverse_iterator<Iterator>(end);
}

template <class... Iterators> constexpr auto make_zip_iterator(std::tuple<Iterators...> all) {
  return zip_iterator<std::tuple<Iterators...>>(all);
}

template <class... Iterators> constexpr auto make_zip_iterator(Iterators... all) {
  return zip_iterator<std::tuple<Iterators...>>({all...});
}

template <class Iterator> struct iterator_value : std::type_identity<detail::value_t<Iterator>> {};
template <class Iterator> struct iterator_difference : std::type_identity<std::ptrdiff_t> {};

} // namespace cuport::parallel
