// The memory behind device variables. Programs use variable.hpp instead.
#pragma once

#include <cuport/backend/variable.hpp>
#include <cuport/memory.hpp>

namespace cuport::detail {

struct variable_state {
  backend::global_pointer* pointer;
  const void* stand_in; // the host's copy, which holds the initial value
  size_t size;
  bool initialised, managed;
  std::vector<void*> addresses = {}; // by device

  // Call with the table's mutex held.
  void* place_on(device_state& device) {
    addresses.resize(devices().size());
    void*& address = addresses[device.index];
    if (address)
      return address;
    sycl::queue& queue = device.default_stream.queue;
    void* memory = managed && device.index != 0 ? place_on(device_at(0)) : create(device);
    pointer->set(queue, device.index == 0, memory);
    return address = memory;
  }

  void* create(device_state& device) const {
    using sycl::usm::alloc;
    void* memory = detail::allocate(size, managed ? alloc::shared : alloc::device, device);
    sycl::queue& queue = device.default_stream.queue;
    (initialised ? queue.memcpy(memory, stand_in, size) : queue.memset(memory, 0, size))
        .wait_and_throw();
    return memory;
  }
};

struct variable_table {
  std::mutex mutex;
  std::vector<variable_state*> variables;
};

CUPORT_PROCESS_WIDE inline variable_table& variable_list() {
  static variable_table& table = *new variable_table;
  return table;
}

inline void place_variables(device_state& device) {
  std::lock_guard lock(variable_list().mutex);
  for (variable_state* variable : variable_list().variables)
    variable->place_on(device);
}

// The variable gets its memory on a device before the next work that is submitted there.
inline variable_state* add_variable(const variable_state& variable) {
  std::lock_guard lock(variable_list().mutex);
  variable_state* added = variable_list().variables.emplace_back(new variable_state(variable));
  prepare_device = place_variables;
  ++preparations;
  return added;
}

inline void* address_of(variable_state& variable) {
  std::lock_guard lock(variable_list().mutex);
  return variable.place_on(current_device());
}

// A device variable, or what its `get()` returns on the host.
struct symbol {
  template <class T> symbol(const T& named) : address(std::addressof(named)), held(nullptr) {
    if constexpr (std::is_pointer_v<T> && std::is_convertible_v<T, const volatile void*>)
      held = named;
  }

  variable_state& find() const {
    std::lock_guard lock(variable_list().mutex);
    // A pointer is either a variable itself, or the address of one that a wrapper passes on.
    for (const volatile void* key : {address, held})
      for (variable_state* v : variable_list().variables)
        if (key && (key == v->pointer || key == v->stand_in ||
                    (v->managed && !v->addresses.empty() && key == v->addresses[0])))
          return *v;
    throw status::invalid_symbol;
  }

  const volatile void *address, *held;
};

} // namespace cuport::detail
