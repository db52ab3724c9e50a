// AdaptiveCpp gives each kernel its own copy of the globals that it names, as they are before the
// program starts. So a device variable is a constant that describes memory, which its first use
// gets.
#pragma once

#include <cuport/backend/acpp/launch.hpp>

#include <dlfcn.h>

namespace cuport::backend {

struct variable_description {
  static constexpr unsigned long long usual_mark = 0x63'75'70'6f'72'74'76'61;
  unsigned long long mark, key;
  size_t size;
  const void* initial; // or null, for zeros
  bool managed;
  mutable void* address = nullptr;
};

extern "C" [[gnu::weak]] void* cuport_place_variable(const variable_description&) noexcept;

inline void* address_of(const variable_description& variable) {
  if (void* known = __atomic_load_n(&variable.address, __ATOMIC_ACQUIRE)) [[likely]]
    return known;
  if (!variable.key || !cuport_place_variable) {
    ::fputs(variable.key
                ? "SYCL error: with AdaptiveCpp, link the program with -rdynamic\n"
                : "SYCL error: with AdaptiveCpp, a device variable needs a constant initialiser\n",
            stderr);
    ::abort();
  }
  void* found = cuport_place_variable(variable);
  __atomic_store_n(&variable.address, found, __ATOMIC_RELEASE);
  return found;
}

// The address by which the library knows the variable that may be at this one.
inline const volatile void* variable_key(const volatile void* address) {
  auto* variable = static_cast<const variable_description*>(const_cast<const void*>(address));
  Dl_info file;
  bool is_static =
      uintptr_t(address) % alignof(variable_description) == 0 && ::dladdr(variable, &file);
  return is_static && variable->mark == variable->usual_mark ? address_of(*variable) : address;
}

// No variable has one.
struct global_pointer {
  void set(sycl::queue&, bool, void*) {}
};

} // namespace cuport::backend
