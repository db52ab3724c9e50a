// The memory behind device variables. Programs use variable.hpp instead.
#pragma once

#include <cuport/transfer.hpp>
#include CUPORT_BACKEND(constant.hpp)
#include CUPORT_BACKEND(variable.hpp)

#include <deque>

namespace cuport::types {

template <class T> struct initialiser {
  T value;
};

template <class T, class Source>
concept initialises =
    std::is_convertible_v<Source, T> || (std::is_array_v<T> && sizeof(Source) == sizeof(T));

} // namespace cuport::types

namespace cuport::detail {

struct variable_state {
  backend::global_pointer* pointer; // null if kernels find it in another way
  const void* stand_in;             // the host's copy, which holds the initial value
  size_t size;
  bool initialised, managed;
  const char* constant_name; // set if it can be in NVIDIA's constant memory

  // Call the functions below with the table's mutex held.
  struct place {
    void* address = nullptr;
    std::vector<void*> mirrors = {}; // further copies in constant memory
    bool exposed = false;            // the program has the address, and may write at any time
  };
  std::deque<place> places = {}; // by device

  place& place_on(device_state& device) {
    places.resize(devices().size());
    place& here = places[device.index];
    if (!here.address) {
      bool is_shared = managed && device.index != 0 && device.context == device_at(0).context;
      here = is_shared ? place_on(device_at(0)) : create(device);
      if (pointer)
        pointer->set(device.default_stream.queue, device.index == 0, here.address);
    }
    return here;
  }

  // The memory outlasts a reset, so it is not among the device's allocations.
  place create(device_state& device) const {
    sycl::queue& queue = device.default_stream.queue;
    std::vector<void*> copies = backend::constant_copies(queue, constant_name);
    if (copies.empty())
      copies = {sycl::aligned_alloc(256, size, queue, managed ? alloc::shared : alloc::device)};
    detail::require(copies[0] != nullptr, status::memory_allocation);
    place made = {copies[0], {copies.begin() + 1, copies.end()}};
    initialise(made, queue);
    return made;
  }

  void initialise(const place& here, sycl::queue& queue) const {
    for (size_t i = 0; i <= here.mirrors.size(); ++i) {
      void* copy = i == 0 ? here.address : here.mirrors[i - 1];
      (initialised ? queue.memcpy(copy, stand_in, size) : queue.memset(copy, 0, size))
          .wait_and_throw();
    }
  }
};

struct variable_table final : observer {
  std::mutex mutex;
  std::vector<variable_state*> variables;
  // A device whose count is behind has something to set up before its next work.
  std::atomic<int> changes = 0;
  per_device<std::atomic<int>> changes_seen = {};

  void before_work(stream_state& s) override {
    if (changes_seen[s.device.index] == changes) [[likely]]
      return;
    std::lock_guard lock(mutex);
    int seen = changes;
    for (variable_state* variable : variables) {
      const variable_state::place& place = variable->place_on(s.device);
      if (!place.exposed)
        continue;
      for (void* mirror : place.mirrors) {
        backend::memcpy(s.queue, mirror, place.address, variable->size);
        ++changes; // and again before the next work
      }
    }
    changes_seen[s.device.index] = seen;
  }

  void reset(device_state& device) override {
    std::lock_guard lock(mutex);
    for (variable_state* v : variables)
      if (size_t at = device.index; at < v->places.size() && v->places[at].address)
        v->initialise(v->places[at], device.default_stream.queue);
  }
};

CUPORT_PROCESS_WIDE inline variable_table& variable_list() {
  static variable_table& table = detail::observe(new variable_table);
  return table;
}

// The variable gets its memory on a device before the next work that is submitted there.
inline variable_state* add_variable(const variable_state& variable) {
  std::lock_guard lock(variable_list().mutex);
  ++variable_list().changes;
  return variable_list().variables.emplace_back(new variable_state(variable));
}

inline variable_state::place& place_of(variable_state& variable) {
  std::lock_guard lock(variable_list().mutex);
  return variable.place_on(current_device());
}

inline void* expose(variable_state& variable) {
  std::lock_guard lock(variable_list().mutex);
  variable_state::place& place = variable.place_on(current_device());
  place.exposed = true;
  variable_list().changes += !place.mirrors.empty();
  return place.address;
}

// A device variable, or what its `get()` returns on the host.
struct symbol {
  template <class T> symbol(const T& named) : address(std::addressof(named)), held(nullptr) {
    if constexpr (std::is_pointer_v<T> && std::is_convertible_v<T, const volatile void*>)
      held = named;
  }

  variable_state& find() const {
    // A pointer is either a variable itself, or the address of one that a wrapper passes on.
    const volatile void* keys[] = {backend::variable_key(address), backend::variable_key(held)};
    std::lock_guard lock(variable_list().mutex);
    for (const volatile void* key : keys)
      for (variable_state* v : variable_list().variables)
        if (key && (key == v->pointer || key == v->stand_in ||
                    (v->managed && !v->places.empty() && key == v->places[0].address)))
          return *v;
    throw status::invalid_symbol;
  }

  const volatile void *address, *held;
};

} // namespace cuport::detail
