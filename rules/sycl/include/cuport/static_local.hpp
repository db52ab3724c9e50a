// Static variables of templates, methods and lambdas that run on a device.
#pragma once

#include <cuport/runtime/enrolment.hpp>

namespace cuport {
namespace detail {

struct static_place {
  unsigned long long key;
  void* address;
};

// A hash table that is at most half full.
struct static_table {
  static_place* places;
  size_t size;
};
inline device_variable<static_table> static_places;

struct static_preparation final : preparation {
  std::unordered_map<unsigned long long, variable_state*> variables;
  std::atomic<size_t> count = 0;

  size_t wanted(const device_state&) override { return count; }

  void prepare(stream_state& s, size_t) override {
    std::vector<static_place> places(std::bit_ceil(2 * variables.size() + 1));
    for (std::lock_guard lock(variable_list().mutex); auto [key, variable] : variables) {
      size_t at = key;
      while (places[at % places.size()].address)
        ++at;
      places[at % places.size()] = {key, variable->place_on(s.device).address};
    }
    auto* copy = sycl::malloc_device<static_place>(places.size(), s.queue);
    s.queue.copy(places.data(), copy, places.size());
    detail::set_on(s, static_places, static_table{copy, places.size()});
  }
};

inline static_preparation& statics() {
  static static_preparation& all = detail::observe(new static_preparation);
  return all;
}

template <class Variables> bool add_static(unsigned long long key) {
  std::lock_guard lock(statics().mutex);
  if (variable_state*& state = statics().variables[key]; !state)
    state =
        detail::add_variable({nullptr, new Variables(), sizeof(Variables), true, false, nullptr});
  return ++statics().count;
}

template <class Variables, auto Key> inline const bool static_added = add_static<Variables>(Key);

} // namespace detail

// The one object of a local class. A function that is private to its source adds `this_file`.
template <class Variables, auto File = 0> Variables& static_local() {
  constexpr auto key = backend::key_of<Variables> ^ File;
  CUPORT_ON_DEVICE({
    auto [places, size] = detail::static_places.get();
    size_t at = key;
    for (; places[at & (size - 1)].key != key; ++at)
      if (!places[at & (size - 1)].address)
        return detail::give_up<Variables&>(
            "A static variable is in code that the host never sees.");
    return *static_cast<Variables*>(places[at & (size - 1)].address);
  })
  CUPORT_ELSE_ON_HOST({
    (void)detail::initialises_at_start<&detail::static_added<Variables, key>>();
    static Variables on_host = Variables();
    return on_host;
  })
}

constexpr auto this_file = backend::file_id;

} // namespace cuport
