// Sends each routine to the library that serves the device. A row of a table names a routine once:
// NVIDIA's and AMD's functions take the portable function's arguments, and differ only in a prefix
// and in the numbers of some options, which the routine's family knows.
#pragma once

#include <cuport/library/call.hpp>
#include <cuport/library/vendor.hpp>
#include <cuport/vector_types.hpp>

#include <string_view>

namespace cuport::vendor {

// A program's devices all have one maker.
inline maker serving() {
#ifndef CUPORT_USE_ONEMATH
  static const maker found = [] {
    maker result = maker::other;
    detail::attempt([&] { result = maker_of(); });
    return result;
  }();
  return found;
#else
  return maker::other;
#endif
}

// Set by the header of a portable library that must be opened before it is called.
CUPORT_PROCESS_WIDE inline std::atomic<void (*)()> open_portable = nullptr;

inline void prepare_portable() {
  if (auto open = open_portable.load())
    open();
}

// The start of each handle.
struct session {
  cuport::stream stream = nullptr;
  void* native = nullptr;
  void* bound = nullptr; // the native stream that `native` was last given
};

// A function's name without its prefix. A `*` stands for the letter of the element type. Two words
// are for real and complex types, and four for float, double, float2 and double2.
template <size_t Size> struct stem {
  constexpr stem(const char (&given)[Size]) { std::copy_n(given, Size, text); }

  template <class T> constexpr stem spelled() const {
    constexpr int place =
        std::is_same_v<T, double> + 2 * std::is_same_v<T, float2> + 3 * std::is_same_v<T, double2>;
    std::string_view rest = text;
    for (int skip = place * (std::ranges::count(rest, ' ') + 1) / 4; skip > 0; --skip)
      rest.remove_prefix(rest.find(' ') + 1);
    stem word = *this;
    rest = rest.substr(0, rest.find(' '));
    *std::replace_copy(rest.begin(), rest.end(), word.text, '*',
                       sizeof(T) == 2 ? 'H' : "SDCZ"[place]) = 0;
    return word;
  }

  char text[Size];
};
template <size_t Size> stem(const char (&)[Size]) -> stem<Size>;

// What a family need not say.
struct family_defaults {
  static constexpr int from_amd(int result) { return result; }
  static constexpr bool has_amd = true;
  // Whether NVIDIA's functions also work in its default stream, which no queue follows.
  static constexpr bool leaves_its_stream = false;
  // Whether functions have a second form, whose name ends in `_64`, for sizes beyond an int.
  static constexpr bool has_wide_forms = false;
  // Where a library has a name with this ending, the plain one belongs to an older interface.
  static constexpr const char* newer = "";
};

// One function of a vendor's library.
template <class Family, stem Stem, class T = float> struct entry {
  using status = typename Family::status;

  static const library& owner() { return serving() == maker::amd ? Family::amd : Family::nvidia; }

  static void* address(bool wide = false) {
    static void *const usual = find(""), *const for_wide = find("_64");
    return wide ? for_wide : usual;
  }

  // Sizes travel as 64-bit integers also to functions that take an int. The calling conventions
  // give every integer a whole register or stack slot, whose low half such a function reads.
  template <class... Args> static status now(Args... args) {
    void* function = address(Family::has_wide_forms && (is_wide(args) || ...));
    if (!function) {
      ::fprintf(stderr, "The %s here lacks %s.\n", owner().title, name().c_str());
      return Family::lacking;
    }
    int result = reinterpret_cast<int (*)(decltype(pass(args))...)>(function)(pass(args)...);
    return status(serving() == maker::amd ? Family::from_amd(result) : result);
  }

  // A call that has a handle runs in the handle's stream.
  template <class First, class... Args> static status call(First first, Args... args) try {
    if (detail::exiting)
      return status::success;
    if constexpr (is_handle<First>) {
      if (!first)
        return Family::no_handle;
      if constexpr (Family::leaves_its_stream)
        return vendor::run_alone(first->stream, [&] { return now(first, args...); });
      return vendor::run(first->stream, [&](void* stream) {
        if (std::exchange(first->bound, stream) != stream)
          entry<Family, "SetStream">::now(first, stream);
        return now(first, args...);
      });
    } else {
      vendor::native();
      return now(first, args...);
    }
  } catch (cuport::status) {
    return status::execution_failed;
  } catch (const std::exception& error) {
    detail::status_of(error);
    return status::execution_failed;
  }

private:
  template <class A>
  static constexpr bool is_handle = std::is_pointer_v<A> && std::is_convertible_v<A, session*>;

  static std::string name() {
    std::string prefix = serving() == maker::amd ? Family::amd_prefix : Family::nvidia_prefix;
    return prefix + Stem.template spelled<T>().text;
  }

  static void* find(const char* suffix) {
    void* newer = owner().find((name() + Family::newer + suffix).c_str());
    return newer ? newer : owner().find((name() + suffix).c_str());
  }

  template <class A> static bool is_wide(A argument) {
    if constexpr (std::is_same_v<A, std::int64_t>)
      return argument != int(argument);
    return std::is_same_v<A, std::int64_t*>;
  }

  template <class A> static auto pass(A argument) {
    if constexpr (is_handle<A>)
      return argument->native;
    else if constexpr (requires { Family::for_amd(argument); })
      return serving() == maker::amd ? Family::for_amd(argument) : int(argument);
    else
      return argument;
  }
};

template <class Family, stem Stem, class T = float>
typename Family::status forward(auto portable, auto... args) {
  if (serving() == maker::nvidia || (serving() == maker::amd && Family::has_amd))
    return entry<Family, Stem, T>::call(args...);
  if (serving() == maker::other)
    vendor::prepare_portable();
  return portable(args...);
}

// Acts as a function of this signature, and is compiled only where it is called.
template <class Family, stem Stem, class T, class Portable, class Signature> struct routine;

template <class Family, stem Stem, class T, class Portable, class Status, class... Args>
struct routine<Family, Stem, T, Portable, Status(Args...)> {
  Status operator()(Args... args) const { return forward<Family, Stem, T>(Portable(), args...); }

  // The older form of a routine, which has no handle.
  template <class First, class... Rest>
    requires(std::is_integral_v<First> && sizeof...(Rest) + 1 < sizeof...(Args))
  auto operator()(First first, Rest... rest) const {
    return call_without_handle(Family(), static_cast<Status (*)(Args...)>(*this), first, rest...);
  }

  template <class... Own> using pointer = Status (*)(Own...);
  template <class... Own> constexpr operator pointer<Own...>() const {
    return [](Own... args) { return routine()(args...); };
  }
  constexpr routine operator&() const { return *this; }
};

template <class Family, class State> typename Family::status create_handle(State** made) {
  using status = typename Family::status;
  status result = detail::create<status>(made);
  if (!result)
    result = forward<Family, "Create">([](void**) { return status::success; }, &(*made)->native);
  if (result && made)
    delete std::exchange(*made, nullptr);
  return result;
}

template <class Family, class State> typename Family::status destroy_handle(State* handle) {
  if (handle && handle->native)
    entry<Family, "Destroy">::call(handle->native);
  return detail::destroy<typename Family::status>(handle);
}

template <class Status> Status set_stream(session* handle, cuport::stream stream) {
  if (handle)
    handle->bound = nullptr;
  return detail::set<Status>(handle, &session::stream, stream);
}

// Keeps a setting in the handle, and gives it to the vendor's handle too.
template <class Family, stem Stem, class State, class T>
typename Family::status set(State* handle, T State::* setting, T value) {
  if (handle && handle->native)
    if (auto failed = entry<Family, Stem>::call(handle->native, value))
      return failed;
  return detail::set<typename Family::status>(handle, setting, value);
}

} // namespace cuport::vendor

// The rows of the tables. They stand in a namespace that has `detail::family` and `portable`.

// `name<T>`, whose portable form is `portable::name<T>`.
#define CUPORT_TYPED_ROW(name, stem)                                                               \
  namespace rows {                                                                                 \
  template <class... T> struct name {                                                              \
    auto operator()(auto... args) const { return portable::name<T...>(args...); }                  \
  };                                                                                               \
  }                                                                                                \
  template <class T, class... More>                                                                \
  inline constexpr cuport::vendor::routine<detail::family, stem, T, rows::name<T, More...>,        \
                                           decltype(portable::name<T, More...>)>                   \
      name {}

// `name`, whose portable form is `portable::name<>`.
#define CUPORT_ROW(name, stem)                                                                     \
  namespace rows {                                                                                 \
  struct name {                                                                                    \
    auto operator()(auto... args) const { return portable::name(args...); }                        \
  };                                                                                               \
  }                                                                                                \
  CUPORT_ROW_AS(name, stem, float, rows::name, decltype(portable::name<>))

// `name`, whose portable form is a function object that other rows share.
#define CUPORT_ROW_AS(name, stem, T, Portable, ...)                                                \
  inline constexpr cuport::vendor::routine<detail::family, stem, T, Portable, __VA_ARGS__> name {}

// `create` and `destroy` for an object that has no settings at first.
#define CUPORT_OBJECT_ROW(Object, creator, destroyer)                                              \
  inline status create(Object* made) {                                                             \
    auto portable = [](Object* it) { return cuport::detail::create<status>(it); };                 \
    return cuport::vendor::forward<detail::family, creator>(portable, made);                       \
  }                                                                                                \
  CUPORT_DESTROY_ROW(Object, destroyer)

#define CUPORT_DESTROY_ROW(Object, destroyer)                                                      \
  inline status destroy(Object object) {                                                           \
    auto portable = [](Object it) { return cuport::detail::destroy<status>(it); };                 \
    return cuport::vendor::forward<detail::family, destroyer>(portable, object);                   \
  }
