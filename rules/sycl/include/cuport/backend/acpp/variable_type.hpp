// The class of device variables. See variable.hpp.
#pragma once

#include <cuport/backend/acpp/host_call.hpp>
#include <cuport/backend/shared/keys.hpp>
#include <cuport/runtime/variables.hpp>

namespace cuport::backend {

// A kernel may be the first to ask, so this submits nothing.
CUPORT_PROCESS_WIDE inline void* find_or_create(const variable_description& variable) {
  static std::mutex mutex;
  static auto& placed = *new std::unordered_map<unsigned long long, void*>;
  std::lock_guard lock(mutex);
  void*& address = placed[variable.key];
  if (!address) {
    size_t size = variable.size;
    address = usm().add(0, size, variable.managed ? detail::alloc::shared : detail::alloc::device);
    void* initial = variable.initial ? ::memcpy(new char[size], variable.initial, size) : nullptr;
    initial ? ::memcpy(address, initial, size) : ::memset(address, 0, size);
    detail::add_variable({nullptr, initial, size, initial != nullptr, true, nullptr, {{address}}});
  }
  return address;
}

CUPORT_HOST_CALL(void*, cuport_place_variable, const variable_description& variable) {
  return find_or_create(variable);
}

// Each use of a constructor has its own `Tag`.
template <class Tag, auto File> constexpr auto variable_number = key_of<Tag> ^ File;

struct tag_probe {
  template <auto Tag = [] {}> constexpr tag_probe() : number(key_of<decltype(Tag)>) {}
  unsigned long long number;
};
static_assert(tag_probe().number != tag_probe().number,
              "this Clang cannot tell device variables apart");

} // namespace cuport::backend

namespace cuport::types {

template <class T, bool Managed = false, class Slot = void> class variable {
  // An initial value takes room in the program and in each kernel, even if there is none.
  static constexpr bool has_room = sizeof(T) <= 1 << 20;

  backend::variable_description description;
  union {
    char none;
    std::conditional_t<has_room, initialiser<T>, char> initial;
  };

  static constexpr backend::variable_description describe(unsigned long long key,
                                                          const void* initial) {
    return {backend::variable_description::usual_mark, key, sizeof(T), initial, Managed};
  }

  constexpr variable(unsigned long long key, std::nullptr_t)
      : description(describe(key, nullptr)), none() {}
  constexpr variable(unsigned long long key, const initialiser<T>& value)
      : description(describe(key, &initial)), initial(value) {
    static_assert(has_room,
                  "with AdaptiveCpp, a device variable of over 1 MiB can have no initialiser");
  }

  template <class Source> static constexpr initialiser<T> value_of(Source&& source) {
    if constexpr (!std::is_array_v<T>) {
      T value = std::forward<Source>(source);
      return {value};
    } else {
      initialiser<std::remove_cv_t<T>> made = {};
      copy(made.value, source);
      return made;
    }
  }
  template <class To, class From> static constexpr void copy(To& to, const From& from) {
    if constexpr (std::is_array_v<To>)
      for (size_t i = 0; i < std::extent_v<To>; i++)
        copy(to[i], from[i]);
    else
      to = from;
  }

public:
#define CUPORT_OWN_TAG auto Tag = [] {}, auto File = backend::file_id
#define CUPORT_OWN_KEY backend::variable_number<decltype(Tag), File>
  template <CUPORT_OWN_TAG>
    requires std::is_trivially_default_constructible_v<T>
  constexpr variable() : variable(CUPORT_OWN_KEY, nullptr) {}
  template <CUPORT_OWN_TAG>
    requires(!std::is_trivially_default_constructible_v<T>)
  constexpr variable() : variable(CUPORT_OWN_KEY, initialiser<T>()) {}
  template <CUPORT_OWN_TAG>
  constexpr variable(std::nullptr_t) : variable(CUPORT_OWN_KEY, nullptr) {}
  template <CUPORT_OWN_TAG>
  constexpr variable(const initialiser<T>& value) : variable(CUPORT_OWN_KEY, value) {}
  template <class Source, CUPORT_OWN_TAG>
    requires initialises<T, Source>
  constexpr variable(Source&& source)
      : variable(CUPORT_OWN_KEY, value_of(std::forward<Source>(source))) {}
#undef CUPORT_OWN_KEY
#undef CUPORT_OWN_TAG
  variable(const variable&) = delete;
  constexpr ~variable()
    requires std::is_trivially_destructible_v<T>
  = default;
  constexpr ~variable() {}

  T& get() const { return *static_cast<T*>(backend::address_of(description)); }
};

} // namespace cuport::types
