// Vectors on the device and on the host, which convert to each other.
#pragma once

#include <cuport/parallel/copy.hpp>
#include <cuport/parallel/elementwise.hpp>
#include <cuport/parallel/iterators.hpp>

namespace cuport::parallel {
namespace vectors {

template <class Range>
concept sequence_of_values = requires(const Range& r) {
  r.begin() != r.end();
  r.capacity();
};

template <class T, sycl::usm::alloc Kind> struct standard_allocator {
  T* allocate(size_t n) {
    T* memory;
    if (cuport::detail::allocate(&memory, n * sizeof(T), Kind) == status::success)
      return memory;
    cuport::get_last_error(); // The exception reports it.
    throw std::bad_alloc();
  }
  void deallocate(T* memory, size_t) { cuport::free(memory); }
};

// Elements are moved as bytes, and are not destroyed. `Pointer` says where they lie.
template <class T, class Pointer, class ConstPointer, class Allocator> class basic_vector {
  using allocated = decltype(std::declval<Allocator&>().allocate(0));

public:
  using allocator_type = Allocator;
  using value_type = T;
  using size_type = size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = Pointer;
  using const_pointer = ConstPointer;
  using iterator = Pointer;
  using const_iterator = ConstPointer;
  using reverse_iterator = parallel::reverse_iterator<iterator>;
  using const_reverse_iterator = parallel::reverse_iterator<const_iterator>;
  using reference = typename std::iterator_traits<iterator>::reference;
  using const_reference = typename std::iterator_traits<const_iterator>::reference;

  basic_vector() = default;
  explicit basic_vector(const Allocator& source) : source(source) {}
  explicit basic_vector(size_t n, const Allocator& source = {}) : source(source) { resize(n); }
  basic_vector(size_t n, const T& value, const Allocator& source = {}) : source(source) {
    resize(n, value);
  }
  basic_vector(std::initializer_list<T> values) { assign(values.begin(), values.end()); }
  template <detail::iterator In> basic_vector(In first, In last) { assign(first, last); }
  template <sequence_of_values Other> basic_vector(const Other& other) {
    assign(other.begin(), other.end());
  }
  basic_vector(const basic_vector& other) : source(other.source) {
    assign(other.begin(), other.end());
  }
  basic_vector(basic_vector&& other) noexcept : source(other.source) { swap(other); }
  ~basic_vector() { release(); }

  // Assignment keeps the memory if it is large enough, since programs hold raw pointers to it.
  template <sequence_of_values Other> basic_vector& operator=(const Other& other) {
    assign(other.begin(), other.end());
    return *this;
  }
  basic_vector& operator=(const basic_vector& other) {
    return this == &other ? *this : operator=<basic_vector>(other);
  }
  basic_vector& operator=(basic_vector&& other) noexcept {
    swap(other);
    other.clear();
    return *this;
  }

  Allocator get_allocator() const { return source; }
  size_t size() const { return count; }
  size_t capacity() const { return room; }
  size_t max_size() const { return PTRDIFF_MAX / sizeof(T); }
  bool empty() const { return count == 0; }

  pointer data() { return pointer(memory); }
  const_pointer data() const { return const_pointer(memory); }
  iterator begin() { return data(); }
  iterator end() { return data() + count; }
  const_iterator begin() const { return data(); }
  const_iterator end() const { return data() + count; }
  const_iterator cbegin() const { return begin(); }
  const_iterator cend() const { return end(); }
  reverse_iterator rbegin() { return reverse_iterator(end()); }
  reverse_iterator rend() { return reverse_iterator(begin()); }
  const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
  const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const { return rbegin(); }
  const_reverse_iterator crend() const { return rend(); }

  reference operator[](size_t i) { return begin()[i]; }
  const_reference operator[](size_t i) const { return begin()[i]; }
  reference front() { return *begin(); }
  const_reference front() const { return *begin(); }
  reference back() { return end()[-1]; }
  const_reference back() const { return end()[-1]; }

  void clear() { count = 0; }
  void pop_back() { --count; }
  void push_back(const T& value) { insert(end(), value); }

  void reserve(size_t n) {
    if (n > room)
      move_to(n);
  }
  void shrink_to_fit() {
    if (count < room)
      move_to(count);
  }

  void resize(size_t n) {
    if constexpr (std::is_trivially_default_constructible_v<T>) {
      size_t old = count;
      if (n > old)
        cuport::queue().memset(open(old, n - old), 0, (n - old) * sizeof(T)).wait_and_throw();
      count = n;
    } else {
      resize(n, T());
    }
  }
  void resize(size_t n, const T& value) {
    if (n > count)
      insert(end(), n - count, value);
    count = n;
  }

  void assign(size_t n, const T& value) {
    clear();
    resize(n, value);
  }
  template <detail::iterator In> void assign(In first, In last) {
    clear();
    insert(end(), first, last);
  }

  iterator insert(const_iterator where, T value) { return insert(where, &value, &value + 1); }
  iterator insert(const_iterator where, size_t n, T value) {
    iterator first(open(where - cbegin(), n));
    parallel::fill_n(first, n, value);
    return first;
  }
  template <detail::iterator In> iterator insert(const_iterator where, In first, In last) {
    iterator start(open(where - cbegin(), std::distance(first, last)));
    parallel::copy(first, last, start);
    return start;
  }

  iterator erase(const_iterator where) { return erase(where, where + 1); }
  iterator erase(const_iterator first, const_iterator last) {
    size_t at = first - cbegin();
    shift(last - cbegin(), at);
    return begin() + at;
  }

  void swap(basic_vector& other) noexcept {
    std::swap(memory, other.memory), std::swap(count, other.count), std::swap(room, other.room);
    std::swap(source, other.source);
  }
  friend void swap(basic_vector& a, basic_vector& b) noexcept { a.swap(b); }

  template <sequence_of_values Other> bool operator==(const Other& other) const {
    auto on_host = [](const auto& v) {
      std::vector<T> values(v.size());
      parallel::copy(v.begin(), v.end(), values.begin());
      return values;
    };
    return on_host(*this) == on_host(other);
  }

private:
  static void transfer(T* to, const T* from, size_t n) {
    if (n > 0)
      cuport::queue().memcpy(to, from, n * sizeof(T)).wait_and_throw();
  }

  void move_to(size_t n) {
    if (n > max_size())
      throw std::bad_alloc();
    T* larger = n ? parallel::raw_pointer_cast(source.allocate(n)) : nullptr;
    transfer(larger, memory, count);
    release();
    memory = larger;
    room = n;
  }

  void release() {
    if (memory)
      source.deallocate(allocated(memory), room);
  }

  // Moves the elements from `from` on so that they start at `to`.
  void shift(size_t from, size_t to) {
    size_t n = count - from;
    if (n > 0 && from != to) {
      cuport::detail::scratch<T> tail(cuport::queue(), n);
      transfer(tail.get(), memory + from, n);
      transfer(memory + to, tail.get(), n);
    }
    count = to + n;
  }

  // Makes a gap of n elements.
  T* open(size_t at, size_t n) {
    if (count + n > room)
      move_to(std::max(count + n, 2 * count));
    shift(at, at + n);
    return memory + at;
  }

  Allocator source = {};
  T* memory = nullptr;
  size_t count = 0, room = 0;
};

// A std::vector that can also be filled from the device.
template <class T, class Allocator = std::allocator<T>>
class host_vector : public std::vector<T, Allocator> {
public:
  host_vector() = default;
  explicit host_vector(size_t n) : host_vector::vector(n) {}
  host_vector(size_t n, const T& value) : host_vector::vector(n, value) {}
  host_vector(std::initializer_list<T> values) : host_vector::vector(values) {}
  template <detail::iterator In> host_vector(In first, In last) { assign(first, last); }
  template <sequence_of_values Other> host_vector(const Other& other) {
    assign(other.begin(), other.end());
  }

  template <sequence_of_values Other> host_vector& operator=(const Other& other) {
    assign(other.begin(), other.end());
    return *this;
  }

  void assign(size_t n, const T& value) { host_vector::vector::assign(n, value); }
  template <detail::iterator In> void assign(In first, In last) {
    if constexpr (detail::space_of<In>() == detail::space::device) {
      this->resize(last - first);
      parallel::copy(first, last, this->begin());
    } else {
      host_vector::vector::assign(first, last);
    }
  }
};

// std::vector<bool> has no array to point to.
template <class Allocator>
class host_vector<bool, Allocator>
    : public basic_vector<std::conditional_t<true, bool, Allocator>, bool*, const bool*,
                          standard_allocator<bool, sycl::usm::alloc::shared>> {
public:
  using host_vector::basic_vector::basic_vector, host_vector::basic_vector::operator=;
};

#define CUPORT_VECTOR(name, Shared, kind)                                                          \
  template <class T, class Allocator = standard_allocator<T, sycl::usm::alloc::kind>>              \
  struct name : basic_vector<T, device_ptr<T, Shared>, device_ptr<const T, Shared>, Allocator> {   \
    using name::basic_vector::basic_vector, name::basic_vector::operator=;                         \
  };
CUPORT_VECTOR(device_vector, false, device)
CUPORT_VECTOR(universal_vector, true, shared)
#undef CUPORT_VECTOR

} // namespace vectors

using vectors::device_vector, vectors::host_vector, vectors::universal_vector;

} // namespace cuport::parallel
