// Launches from kernels, and the runtime's calls that go with them. Children run after their
// parent, one by one in the order of their launches, which is right for every kind of stream.
#pragma once

#include <cuport/runtime/launch_list.hpp>

namespace cuport {

// What a launch says of a kernel that launches others. It returns when they are all submitted.
template <class More = void> using launches = backend::launches<More>;

// In a function that the host runs too, these two launch as `cuport::launch` does there.
namespace nested {

template <std::uintptr_t Number> struct special_stream {
  operator stream() const { return stream(Number); }
};
inline constexpr special_stream<3> tail;
inline constexpr special_stream<4> fire_and_forget;

inline unsigned long long own_number() { return backend::nd_item().get_global_linear_id() + 1; }

inline status get_last_error() {
  bool was_refused = detail::launches_listed.get().exchange(own_number(), 0);
  return was_refused ? status::invalid_configuration : status::success;
}

inline status peek_last_error() {
  bool was_refused = detail::launches_listed.get().exchange(own_number(), own_number());
  return was_refused ? status::invalid_configuration : status::success;
}

// The texts of the statuses that a kernel can get.
inline const char* describe(status code) {
  return code == status::success                 ? "no error"
         : code == status::memory_allocation     ? "out of memory"
         : code == status::invalid_configuration ? "invalid configuration argument"
                                                 : "unknown error";
}

template <class Needs, class Call> void start(const launch_config& config, const Call& call) {
  using entry = backend::entry_point<Call, true, Needs>;
  auto fits = [](dims d, dims m) { return d.x - 1 < m.x && d.y - 1 < m.y && d.z - 1 < m.z; };
  dims block = config.block;
  CUPORT_ON_DEVICE({})
  CUPORT_ELSE_ON_HOST({ return (void)detail::launch_of<Needs>(config, nullptr, call).start(); })
  if (fits(config.grid, {INT_MAX, 65535, 65535}) && fits(block, {1024, 1024, 64}) &&
      block.x * block.y * block.z <= entry::max_threads)
    detail::list_launch<entry>(config, call);
  else if (peek_last_error() == status::success)
    detail::launches_listed.get().exchange(0, own_number());
}

template <auto Kernel, class Needs = void, auto File = backend::file_id, class... T>
void launch(const launch_config& config, T&&... arguments) {
  [&]<class... Parameters>(void (*)(Parameters...)) {
    using call = detail::kernel_call<detail::call_of<Kernel>, File, Parameters...>;
    nested::start<Needs>(config, call::of(detail::convert<Parameters>((T&&)arguments)...));
  }(decltype(Kernel)());
  if constexpr (backend::compiles_host)
    (void)Kernel;
}

template <class Needs = void, auto File = backend::file_id, class Body, class... T>
  requires std::is_class_v<Body>
void launch(Body, const launch_config& config, T... arguments) {
  using call = detail::kernel_call<Body, File, detail::passed<T>...>;
  if constexpr (backend::compiles_host)
    (void)&call::operator();
  nested::start<Needs>(config, call::of(arguments...));
}

// A copy if it has a source, else a fill.
struct transfer {
  void* to;
  const void* from;
  size_t bytes;
  int value;

  static void submit(sycl::queue& queue, dims, dims, size_t, const void* call) {
    auto [to, from, bytes, value] = *static_cast<const transfer*>(call);
    from ? queue.memcpy(to, from, bytes) : queue.memset(to, value, bytes);
  }
};

inline status memcpy_async(void* to, const void* from, size_t bytes, copy_kind,
                           stream s = nullptr) {
  detail::list_launch<transfer>({1, 1, 0, s}, transfer{to, from, bytes, 0});
  return status::success;
}

inline status memset_async(void* to, int value, size_t bytes, stream s = nullptr) {
  detail::list_launch<transfer>({1, 1, 0, s}, transfer{to, nullptr, bytes, value});
  return status::success;
}

// Streams and events order nothing that is not in order already.
template <class Handle> status create(Handle** handle, unsigned /*flags*/) {
  *handle = nullptr;
  return status::success;
}
inline status keep_order(auto&&...) { return status::success; }

} // namespace nested
} // namespace cuport
