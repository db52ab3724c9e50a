// Pointers to device memory. On the host, each use of an element is a copy.
#pragma once

#include <cuport/library/call.hpp>
#include <cuport/parallel/adaptor.hpp>
#include CUPORT_BACKEND(side.hpp)

namespace cuport::parallel {
namespace iterators {

template <class T, bool Shared = false> class device_ptr;

template <class T> class device_reference {
public:
  using value_type = std::remove_cv_t<T>;

  constexpr explicit device_reference(T* address) : address(address) {}
  constexpr device_reference(const device_reference&) = default;
  constexpr device_ptr<T> operator&() const { return device_ptr<T>(address); }

  operator value_type() const {
    CUPORT_ON_DEVICE({ return *address; })
    CUPORT_ELSE_ON_HOST({ return cuport::detail::fetch<value_type>(cuport::queue(), address); })
  }

  const device_reference& operator=(const value_type& value) const {
    CUPORT_ON_DEVICE({ *address = value; })
    CUPORT_ELSE_ON_HOST({ cuport::detail::send(cuport::queue(), address, value); })
    return *this;
  }
  const device_reference& operator=(const device_reference& other) const {
    return *this = other.value();
  }
  template <class U> const device_reference& operator=(const device_reference<U>& other) const {
    return *this = other.value();
  }

#define CUPORT_UPDATE(op)                                                                          \
  const device_reference& operator op(const value_type& operand) const {                           \
    value_type changed = *this;                                                                    \
    changed op operand;                                                                            \
    return *this = changed;                                                                        \
  }
  // clang-format off
  CUPORT_UPDATE(+=) CUPORT_UPDATE(-=) CUPORT_UPDATE(*=) CUPORT_UPDATE(/=) CUPORT_UPDATE(%=)
  CUPORT_UPDATE(&=) CUPORT_UPDATE(|=) CUPORT_UPDATE(^=) CUPORT_UPDATE(<<=) CUPORT_UPDATE(>>=)
#undef CUPORT_UPDATE

  const device_reference& operator++() const { return *this += 1; }
  // clang-format on
  const device_reference& operator--() const { return *this -= 1; }
  value_type operator++(int) const { return (++*this).value() - 1; }
  // Thrust's gives the new value.
  value_type operator--(int) const { return --*this; }

  value_type value() const { return *this; }

  friend std::ostream& operator<<(std::ostream& out, const device_reference& element) {
    return out << element.value();
  }

private:
  T* address;
};

template <class T, bool Shared>
using pointed_t = std::conditional_t<Shared, std::add_lvalue_reference_t<T>, device_reference<T>>;

// `Shared` memory is the host's too.
template <class T, bool Shared>
class device_ptr
    : public adaptor<device_ptr<T, Shared>, T*, T, pointed_t<T, Shared>, detail::space::device> {
public:
  using element_type = T;

  constexpr device_ptr(std::nullptr_t = nullptr) {}
  template <class U>
  constexpr explicit device_ptr(U* address) : device_ptr::adaptor(static_cast<T*>(address)) {}
  template <class U, bool S>
    requires std::is_convertible_v<U*, T*> || std::is_void_v<U>
  constexpr device_ptr(device_ptr<U, S> other) : device_ptr(other.get()) {}

  constexpr T* get() const { return this->position; }
  constexpr T* operator->() const { return get(); }
  constexpr explicit operator bool() const { return get(); }
  friend constexpr void swap(device_ptr& a, device_ptr& b) { a = std::exchange(b, a); }

  template <bool Direct> constexpr decltype(auto) element(std::ptrdiff_t i) const {
    if constexpr (Direct || Shared)
      return get()[i];
    else
      return device_reference<T>(get() + i);
  }
};
template <class T> device_ptr(T*) -> device_ptr<T>;

template <class T> void swap(device_reference<T> a, device_reference<T> b) {
  T first = a;
  a = b;
  b = first;
}

} // namespace iterators

using iterators::device_ptr, iterators::device_reference;

template <class T> constexpr device_ptr<T> device_pointer_cast(T* address) {
  return device_ptr<T>(address);
}
template <class T> constexpr device_ptr<T> device_pointer_cast(device_ptr<T> pointer) {
  return pointer;
}

template <class T> constexpr T* raw_pointer_cast(T* address) { return address; }
template <class T, bool Shared> constexpr T* raw_pointer_cast(device_ptr<T, Shared> pointer) {
  return pointer.get();
}

template <class T> constexpr T& raw_reference_cast(T& element) { return element; }
template <class T> constexpr T& raw_reference_cast(device_reference<T> element) {
  return *(&element).get();
}

template <class T = void> device_ptr<T> device_malloc(size_t count) {
  T* memory;
  if (cuport::malloc(&memory, count * sizeof(std::conditional_t<std::is_void_v<T>, char, T>)))
    throw std::bad_alloc();
  return device_ptr<T>(memory);
}

inline void device_free(device_ptr<void> pointer) { cuport::free(pointer.get()); }

template <class T> struct device_allocator {
  using value_type = T;
  using pointer = device_ptr<T>;
  using const_pointer = device_ptr<const T>;
  using size_type = size_t;
  template <class Other> struct rebind {
    using other = device_allocator<Other>;
  };

  device_allocator() = default;
  template <class Other> device_allocator(const device_allocator<Other>&) {}
  pointer allocate(size_type count) { return device_malloc<T>(count); }
  void deallocate(pointer memory, size_type) { device_free(memory); }
  bool operator==(const device_allocator&) const { return true; }
};

template <class T> void swap(T& a, T& b) { a = std::exchange(b, std::move(a)); }
using iterators::swap;

namespace detail {

// Whether an iterator steps through adjacent objects.
template <class Iterator> constexpr bool contiguous = std::contiguous_iterator<Iterator>;
template <class T, bool Shared> constexpr bool contiguous<device_ptr<T, Shared>> = true;

template <class Iterator, class T>
constexpr bool array_of = contiguous<Iterator> && std::is_same_v<value_t<Iterator>, T>;

template <class Iterator> constexpr auto address(Iterator it) { return std::to_address(it); }
template <class T, bool Shared> constexpr T* address(device_ptr<T, Shared> it) { return it.get(); }

} // namespace detail
} // namespace cuport::parallel
