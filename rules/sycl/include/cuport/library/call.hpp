// What the calls into every library share: handles, and single values in device memory.
#pragma once

#include <cuport/library/scratch.hpp>
#include <cuport/transfer.hpp>

#include <memory>

namespace cuport::detail {

template <class Status, class State> Status create(State** handle, State initial = {}) {
  if (!handle)
    return Status::invalid_value;
  *handle = new State(std::move(initial));
  return Status::success;
}

template <class Status, class State> Status destroy(State* handle) {
  if (!handle)
    return Status::not_initialized;
  delete handle;
  return Status::success;
}

template <class Status, class State, class T>
Status set(State* handle, T State::* setting, std::type_identity_t<T> value) {
  if (!handle)
    return Status::not_initialized;
  handle->*setting = value;
  return Status::success;
}

template <class Status, class State, class T>
Status get(const std::type_identity_t<State>* handle, T State::* setting, T* value) {
  if (!handle)
    return Status::not_initialized;
  if (!value)
    return Status::invalid_value;
  *value = handle->*setting;
  return Status::success;
}

inline std::shared_ptr<void> shared_device_memory(size_t bytes) {
  void* memory = sycl::malloc_device(bytes, current_device().default_stream.queue);
  if (!memory)
    throw std::bad_alloc();
  return {memory, [](void* pointer) { cuport::free(pointer); }};
}

template <class T> T fetch(sycl::queue& queue, const T* on_device) {
  alignas(T) unsigned char bytes[sizeof(T)];
  queue.memcpy(bytes, on_device, sizeof(T)).wait_and_throw();
  return *std::launder(reinterpret_cast<T*>(bytes));
}

template <class T> std::vector<T> fetch(sycl::queue& queue, const T* on_device, size_t count) {
  std::vector<T> values(count);
  queue.memcpy(values.data(), on_device, count * sizeof(T)).wait_and_throw();
  return values;
}

template <class T> void send(sycl::queue& queue, T* on_device, T value) {
  queue.memcpy(on_device, &value, sizeof(T)).wait_and_throw();
}

} // namespace cuport::detail
