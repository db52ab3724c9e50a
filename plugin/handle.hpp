// What all handles share.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace plugin {

const void* entry_points();

// The loader takes a handle's first word for its plug-in's entry points, so no handle may have a
// virtual function.
struct handle {
  const void* table = entry_points();
  std::atomic<uint32_t> references = 1;
};

template <class T> void retain(T* object) { ++object->references; }

template <class T> void release(T* object) {
  if (--object->references == 0)
    delete object;
}

// Keeps another handle alive.
template <class T> class held {
  T* object;

public:
  held(T* object = nullptr) : object(object) {
    if (object)
      retain(object);
  }
  held(const held& other) : held(other.object) {}
  held& operator=(held other) {
    std::swap(object, other.object);
    return *this;
  }
  ~held() {
    if (object)
      release(object);
  }

  operator T*() const { return object; }
  T* operator->() const { return object; }
};

template <class T> uintptr_t to_native(T* object) { return reinterpret_cast<uintptr_t>(object); }

} // namespace plugin
