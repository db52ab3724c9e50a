// How entry points fail, and how they answer queries.
#pragma once

#include <ur_api.h>

#include <cstdio>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

namespace plugin {

#ifdef CUPORT_AMD
inline constexpr bool is_amd = true;
#else
inline constexpr bool is_amd = false;
#endif

template <class T> constexpr T by_vendor(T nvidia, T amd) { return is_amd ? amd : nvidia; }

inline constexpr const char* vendor = by_vendor("NVIDIA", "AMD");

// Entry points throw a result, and return it once it is caught.
inline void require(bool condition, ur_result_t otherwise) {
  if (!condition)
    throw otherwise;
}

// SYCL passes on no more than a result's name, and programs often drop even that. A fault fails
// every later call too, so a line is not repeated.
inline void say(const std::string& message) {
  static std::mutex& mutex = *new std::mutex;
  static std::string& last = *new std::string;
  std::lock_guard lock(mutex);
  if (message != last)
    std::fprintf(stderr, "cuport's %s plug-in: %s\n", vendor, message.c_str());
  last = message;
}

[[noreturn]] inline void fail(ur_result_t result, const std::string& message) {
  say(message);
  throw result;
}

// Where the answer to a query goes. The caller may ask for its size alone.
struct reply {
  size_t room;
  void* place;
  size_t* size;

  void bytes(const void* data, size_t count) const {
    require(!place || count <= room, UR_RESULT_ERROR_INVALID_SIZE);
    if (place && count)
      std::memcpy(place, data, count);
    if (size)
      *size = count;
  }

  // `T` must be named, since each query has a type of its own.
  template <class T> void as(std::common_type_t<T> value) const { bytes(&value, sizeof value); }
  template <class T> void list(const std::vector<T>& values) const {
    bytes(values.data(), values.size() * sizeof(T));
  }
  void text(const std::string& value) const { bytes(value.c_str(), value.size() + 1); }
  void flag(bool value) const { as<ur_bool_t>(value); }

  // SYCL tries queries to learn what a device has, so this says nothing.
  [[noreturn]] void unknown() const { throw UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION; }
};

// Answers a request for up to `room` of some handles, for their number, or for both.
template <class T>
void enumerate(const std::vector<T>& all, uint32_t room, T* some, uint32_t* count) {
  for (uint32_t i = 0; some && i < room && i < all.size(); ++i)
    some[i] = all[i];
  if (count)
    *count = all.size();
}

} // namespace plugin
