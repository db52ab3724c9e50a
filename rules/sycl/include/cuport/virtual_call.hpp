// Virtual calls in kernels: each object holds a number for its class, and a call compares that.
#pragma once

#include <cuport/runtime/dynamic.hpp>

// Marks a class, and takes no room. With several polymorphic bases, their roots follow its name.
#define CUPORT_POLYMORPHIC(...)                                                                    \
  CUPORT_WITHOUT_TABLE(cuport::class_mark<__VA_ARGS__>)                                            \
  [[no_unique_address]] cuport::class_mark<__VA_ARGS__> cuport_mark

// Stands last in such a class if its members have destructors, and renews the mark before those.
#define CUPORT_LAST_MEMBER [[no_unique_address]] cuport::class_end<decltype(cuport_mark)> cuport_end

// `object.call`, for whichever class the object has.
#define CUPORT_VIRTUAL(object, ...)                                                                \
  cuport::detail::visit(object, [&](auto& cuport_self, auto cuport_is_exact) -> decltype(auto) {   \
    using cuport_class [[maybe_unused]] = std::remove_cvref_t<decltype(cuport_self)>;              \
    if constexpr (cuport_is_exact)                                                                 \
      return cuport_self.cuport_class::__VA_ARGS__;                                                \
    else                                                                                           \
      return cuport_self.__VA_ARGS__;                                                              \
  })

// The classes among which a source's calls choose. It stands last, where all are complete.
#define CUPORT_CLASSES(...)                                                                        \
  template <class> struct cuport_classes : cuport::detail::class_list<__VA_ARGS__> {}
template <class> struct cuport_classes;

namespace cuport {

// An empty member lies at the start of its object, where a device has no use for the table pointer.
template <class Class, class... Roots> struct class_mark {
  static void note([[maybe_unused]] void* object) {
    CUPORT_ON_DEVICE({
      for (void* part : {object, (void*)(Roots*)(Class*)object...})
        *static_cast<backend::class_word*>(part) = backend::key_of<Class>;
    })
  }
  // A destructor starts with this, since the compiler has just put a table's address there.
  void renew() { note(this); }
  class_mark() noexcept { renew(); }
  class_mark(const class_mark&) noexcept : class_mark() {}
  class_mark& operator=(const class_mark&) noexcept { return *this; }
  bool operator==(const class_mark&) const = default;
};

template <class Mark> struct class_end {
  ~class_end() { Mark::note(this); }
  bool operator==(const class_end&) const = default;
};

namespace detail {

template <class Result, class Base, class Call> Result visit_among(Base&, Call&) {
  return give_up<Result>("A kernel made a virtual call on an object that no kernel constructed, "
                         "or of a class not in CUPORT_CLASSES.");
}

template <class Result, class Base, class Call, class Class, class... Others>
Result visit_among(Base& object, Call& call) {
  using exact = std::conditional_t<std::is_const_v<Base>, const Class, Class>;
  if constexpr (std::is_base_of_v<Base, Class> && !std::is_abstract_v<Class>)
    if (*(const backend::class_word*)std::addressof(object) == backend::key_of<Class>)
      return backend::call_unseen<Result>(
          [&]() -> Result { return call((exact&)object, std::true_type()); });
  return detail::visit_among<Result, Base, Call, Others...>(object, call);
}

template <class... Classes> struct class_list {
  template <class Result, class Base, class Call> static Result visit(Base& object, Call& call) {
    return detail::visit_among<Result, Base, Call, Classes...>(object, call);
  }
};

template <class Base, class Call, class Result = std::invoke_result_t<Call, Base&, std::false_type>>
Result visit(Base&& object, Call call) {
  if constexpr (std::is_polymorphic_v<std::remove_reference_t<Base>>) {
    CUPORT_ON_DEVICE({ return cuport_classes<Call>::template visit<Result>(object, call); })
    CUPORT_ELSE_ON_HOST({ return call(object, std::false_type()); })
  } else {
    return call(object, std::false_type());
  }
}

} // namespace detail

// `object.~Base()`, where that is virtual.
template <class Base> void destruct(Base& object) {
  detail::visit(object, []<class Class>(Class& whole, auto is_exact) {
    if constexpr (is_exact)
      whole.Class::~Class();
    else
      whole.~Class();
  });
}

} // namespace cuport
