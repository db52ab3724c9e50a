// std::atomic and std::atomic_ref with a scope, for the host and for devices.
#pragma once

#include <cuport/backend/shared/atomic.hpp>
#include <cuport/threads/scope.hpp>

#include <bit>

namespace cuport::threads {

// The operations, on the object that `Self::address()` points to.
template <class Self, class T, thread_scope Scope> class atomic_operations {
  static_assert(sizeof(T) <= 8 && std::has_single_bit(sizeof(T)));
  static constexpr sycl::memory_scope scope = sycl_scope(Scope);
  static constexpr bool native = std::is_arithmetic_v<T> && sizeof(T) >= 4;
  static constexpr memory_order strict = memory_order_seq_cst;

  // SYCL has no atomics below 32 bits, so those work on the word around the value.
  using word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  using bits = std::conditional_t<sizeof(T) == 1, unsigned char,
                                  std::conditional_t<sizeof(T) == 2, unsigned short, word>>;
  using step = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;

  T* target() const { return const_cast<T*>(static_cast<const Self*>(this)->address()); }
  unsigned offset() const { return sizeof(T) < 4 ? reinterpret_cast<size_t>(target()) % 4 : 0; }
  word* whole() const {
    return reinterpret_cast<word*>(reinterpret_cast<char*>(target()) - offset());
  }
  bits part(word w) const { return bits(w >> 8 * offset()); }

  template <class Next> T update(Next next) const {
    return std::bit_cast<T>(part(backend::atomic_update<scope>(whole(), [&](word w) {
      bits now = part(w), then = std::bit_cast<bits>(T(next(std::bit_cast<T>(now))));
      return w ^ word(now ^ then) << 8 * offset();
    })));
  }

  // Devices differ in the orders that they offer, but all have fences.
  template <class Action> static T ordered(memory_order order, Action action) {
    if (order >= memory_order_release)
      threads::atomic_thread_fence(order, Scope);
    T result = action();
    if (order != memory_order_release && order != memory_order_relaxed)
      threads::atomic_thread_fence(memory_order_acquire, Scope);
    return result;
  }

public:
  using value_type = T;
  static constexpr bool is_always_lock_free = true;
  bool is_lock_free() const { return true; }

  T load(memory_order order = strict) const {
    return ordered(order,
                   [&] { return std::bit_cast<T>(part(backend::relaxed<scope>(whole()).load())); });
  }

  T exchange(T value, memory_order order = strict) const {
    return ordered(order, [&] {
      if constexpr (sizeof(T) >= 4)
        return std::bit_cast<T>(
            backend::relaxed<scope>(whole()).exchange(std::bit_cast<word>(value)));
      else
        return update([&](T) { return value; });
    });
  }

  void store(T value, memory_order order = strict) const { exchange(value, order); }

  bool compare_exchange_strong(T& expected, T value, memory_order order = strict,
                               memory_order on_failure = memory_order_relaxed) const {
    bits wanted = std::bit_cast<bits>(expected);
    if (order == memory_order_release && on_failure != memory_order_relaxed)
      order = memory_order_acq_rel;
    expected = ordered(std::max(order, on_failure), [&] {
      if constexpr (sizeof(T) >= 4)
        return std::bit_cast<T>(
            backend::compare_exchange<scope>(whole(), wanted, std::bit_cast<word>(value)));
      else
        return update([&](T now) { return std::bit_cast<bits>(now) == wanted ? value : now; });
    });
    return std::bit_cast<bits>(expected) == wanted;
  }

  template <class... Orders>
  bool compare_exchange_weak(T& expected, T value, Orders... orders) const {
    return compare_exchange_strong(expected, value, orders...);
  }

#define CUPORT_FETCH(name, result)                                                                 \
  T name(step operand, memory_order order = strict) const {                                        \
    return ordered(order, [&] {                                                                    \
      if constexpr (native)                                                                        \
        return backend::relaxed<scope>(target()).name(operand);                                    \
      else                                                                                         \
        return update([&](T now) { return result; });                                              \
    });                                                                                            \
  }

  CUPORT_FETCH(fetch_add, now + operand)
  CUPORT_FETCH(fetch_sub, now - operand)
  CUPORT_FETCH(fetch_and, (now & operand))
  CUPORT_FETCH(fetch_or, now | operand)
  CUPORT_FETCH(fetch_xor, now ^ operand)
  CUPORT_FETCH(fetch_min, operand < now ? operand : now)
  CUPORT_FETCH(fetch_max, now < operand ? operand : now)

#undef CUPORT_FETCH

  // Waiting spins, so there is nobody to wake.
  void wait(T old, memory_order order = strict) const {
    while (std::bit_cast<bits>(load(order)) == std::bit_cast<bits>(old)) {
    }
  }
  void notify_one() const {}
  void notify_all() const {}

  operator T() const { return load(); }
  T operator++(int) const { return fetch_add(1); }
  T operator--(int) const { return fetch_sub(1); }
  T operator++() const { return *this += 1; }
  T operator--() const { return *this -= 1; }
  T operator+=(step operand) const { return fetch_add(operand) + operand; }
  T operator-=(step operand) const { return fetch_sub(operand) - operand; }
  T operator&=(T operand) const { return fetch_and(operand) & operand; }
  T operator|=(T operand) const { return fetch_or(operand) | operand; }
  T operator^=(T operand) const { return fetch_xor(operand) ^ operand; }
};

template <class T, thread_scope Scope = thread_scope_system>
class atomic : public atomic_operations<atomic<T, Scope>, T, Scope> {
  alignas(sizeof(T)) mutable T value;

public:
  atomic() = default;
  constexpr atomic(T value) : value(value) {}
  atomic(const atomic&) = delete;
  T operator=(T desired) { return this->store(desired), desired; }
  T* address() const { return &value; }
};

template <class T, thread_scope Scope = thread_scope_system>
class atomic_ref : public atomic_operations<atomic_ref<T, Scope>, std::remove_cv_t<T>, Scope> {
  T* referred;

public:
  static constexpr size_t required_alignment = sizeof(T);
  explicit atomic_ref(T& value) : referred(&value) {}
  T operator=(T desired) const { return this->store(desired), desired; }
  T* address() const { return referred; }
};

} // namespace cuport::threads
