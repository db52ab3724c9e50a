// Marks for a profiler. SYCL has no interface for them, so they behave as they do with no profiler
// attached. To see them again, call your profiler's library from here.
#pragma once

#include <cuport/status.hpp>

namespace cuport::profiler {

inline constexpr int version = 3, no_tracking = -2;
inline constexpr int color_unknown = 0, color_argb = 1;
inline constexpr int message_unknown = 0, message_ascii = 1, message_unicode = 2;

using range_id = std::uint64_t;
using domain = struct domain_state*;

struct attributes {
  std::uint16_t version, size;
  std::uint32_t category;
  std::int32_t colorType;
  std::uint32_t color;
  std::int32_t payloadType, reserved0;
  union {
    std::uint64_t ullValue;
    std::int64_t llValue;
    double dValue;
    std::uint32_t uiValue;
    std::int32_t iValue;
    float fValue;
  } payload;
  std::int32_t messageType;
  union {
    const char* ascii;
    const wchar_t* unicode;
  } message;
};

inline constexpr std::uint16_t attributes_size = sizeof(attributes);

inline status start() { return status::success; }
inline status stop() { return status::success; }

// A label is a text or a pointer to attributes, and may follow a domain.
template <class... Label> void mark(const Label&...) {}
template <class... Label> int push_range(const Label&...) { return no_tracking; }
inline int pop_range(domain = nullptr) { return no_tracking; }
template <class... Label> range_id start_range(const Label&...) { return 0; }
inline void end_range(range_id) {}
inline void end_range(domain, range_id) {}

inline domain create_domain(const char*) { return nullptr; }
inline void destroy_domain(domain) {}
template <class Subject> void name(const Subject&, const char*) {}

struct scoped_range {
  template <class... Label> explicit scoped_range(const Label&... label) { push_range(label...); }
  ~scoped_range() { pop_range(); }
};

} // namespace cuport::profiler
