// Turns a call with CUDA's types and statuses into one to oneMath.
#pragma once

#include <cuport/backend/onemath.hpp>
#include <cuport/data_type.hpp>
#include <cuport/library/call.hpp>
#include <cuport/vector_types.hpp>

#include <complex>

namespace cuport::detail {

// oneMath's type of the same layout.
template <class T> struct native_type {
  using type = std::conditional_t<sizeof(T) == 2, sycl::half, T>;
};
template <> struct native_type<float2> : std::type_identity<std::complex<float>> {};
template <> struct native_type<double2> : std::type_identity<std::complex<double>> {};
template <class T> struct native_type<const T> : std::add_const<typename native_type<T>::type> {};
template <class T> using native_t = typename native_type<T>::type;

template <class T> using real_t = decltype(std::real(native_t<T>()));
template <class T> constexpr bool is_complex = sizeof(T) > sizeof(real_t<T>);

template <class T> native_t<T>* native(T* pointer) {
  return reinterpret_cast<native_t<T>*>(pointer);
}

// A factor that lies on the host, where it is read at once, or on the device, where it is read
// when the call's turn comes.
template <class T> class scalar {
public:
  scalar(const T* pointer, bool on_device) : later(on_device ? pointer : nullptr) {
    if (!pointer)
      throw onemath::invalid_argument("cuport", "scalar", "null pointer");
    if (!on_device)
      ::memcpy(static_cast<void*>(&value), pointer, sizeof value);
  }
  native_t<T> get(sycl::queue& queue) const {
    return later ? detail::fetch(queue, detail::native(later)) : value;
  }

private:
  native_t<T> value{};
  const T* later;
};

// Runs `action`, which may throw a status, and returns the status that a failure stands for.
template <class Status, class Action> Status guarded(Action&& action) {
  try {
    action();
    return Status::success;
  } catch (Status thrown) {
    return thrown;
  } catch (const onemath::invalid_argument&) {
    return Status::invalid_value;
  } catch (const onemath::device_bad_alloc&) {
    return Status::alloc_failed;
  } catch (const std::bad_alloc&) {
    return Status::alloc_failed;
  } catch (const std::exception& error) {
    // Many programs never look at their statuses, and this is a failure that CUDA did not have.
    ::fprintf(stderr, "oneMath error: %s\n", error.what());
    return dynamic_cast<const onemath::unimplemented*>(&error) ? Status::not_supported
                                                               : Status::execution_failed;
  } catch (cuport::status) {
    return Status::execution_failed;
  }
}

// Gives the handle's stream the work that `prepare` returns, which must hold all by value.
template <class Status, class Handle, class Prepare>
Status submit(Handle handle, bool valid, Prepare&& prepare) {
  if constexpr (requires { Status::not_initialized; })
    if (!handle)
      return Status::not_initialized;
  if (!valid)
    return Status::invalid_value;
  return detail::guarded<Status>(
      [&] { detail::enqueue(handle->stream, node_type::library, prepare()); });
}

// Calls `action` with a null pointer to float, double, float2 or double2.
template <class Status, class Action> Status with_type(data_type type, Action&& action) {
  switch (type) {
  case data_type::f32:
    return action(static_cast<float*>(nullptr));
  case data_type::f64:
    return action(static_cast<double*>(nullptr));
  case data_type::complex_f32:
    return action(static_cast<float2*>(nullptr));
  case data_type::complex_f64:
    return action(static_cast<double2*>(nullptr));
  default:
    return Status::not_supported;
  }
}

} // namespace cuport::detail
