// Unified shared memory. The driver knows each allocation, so no list of them is kept here.
#pragma once

#include "device_info.hpp"
#include "queue.hpp"

#include <string_view>

namespace plugin {

struct allocation {
  ur_usm_type_t type = UR_USM_TYPE_UNKNOWN;
  int device = 0;
  void* start = nullptr;
  size_t size = 0;

  explicit allocation(const void* inside) {
    using attribute = driver::pointer_attribute;
    unsigned kind = 0, is_managed = 0;
    const attribute asked[] = {attribute::type, attribute::is_managed, attribute::device,
                               attribute::start, attribute::size};
    void* answers[] = {&kind, &is_managed, &device, &start, &size};
    if (driver::pointer_get.attempt(std::size(asked), asked, answers, inside) == driver::success)
      type = is_managed                      ? UR_USM_TYPE_SHARED
             : kind == driver::device_memory ? UR_USM_TYPE_DEVICE
             : kind == driver::host_memory   ? UR_USM_TYPE_HOST
                                             : UR_USM_TYPE_UNKNOWN;
  }

  ur_device_handle_t owner() const { return platform()->devices[std::max(device, 0)]; }
};

constexpr size_t natural_alignment = 256;

inline void* allocate(ur_usm_type_t type, ur_device_handle_t device, size_t size,
                      const ur_usm_desc_t* wishes = nullptr) {
  constexpr unsigned for_all_devices = 1, mapped = 2;
  size_t alignment = std::max<size_t>(wishes ? wishes->align : 0, 1);
  size_t padded = size + (alignment > natural_alignment ? alignment : 0);
  require(size != 0 && padded >= size, UR_RESULT_ERROR_INVALID_USM_SIZE);
  require((alignment & (alignment - 1)) == 0, UR_RESULT_ERROR_INVALID_VALUE);

  device->use();
  void* start = nullptr;
  auto full = driver::out_of_memory;
  if (type == UR_USM_TYPE_HOST) {
    if (!driver::allocate_host(&start, padded, for_all_devices | mapped, full))
      fail(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
           "the host cannot pin another " + std::to_string(size) + " bytes");
  } else if (type == UR_USM_TYPE_SHARED
                 ? !driver::allocate_managed(&start, padded, for_all_devices, full)
                 : !driver::allocate(&start, padded, full)) {
    fail(UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
         "the GPU is out of memory: " + std::to_string(size) + " bytes were asked for, and " +
             std::to_string(free_memory(device)) + " are free");
  }
  return static_cast<char*>(start) + (-to_native(start) & (alignment - 1));
}

inline void deallocate(void* pointer) {
  allocation found(pointer);
  if (found.type == UR_USM_TYPE_UNKNOWN)
    return;
  // Only an alignment above the natural one, and so above its own offset, moves the pointer.
  uintptr_t address = to_native(pointer), alignment = address & -address;
  require(pointer == found.start ||
              (alignment > natural_alignment && address - to_native(found.start) < alignment),
          UR_RESULT_ERROR_INVALID_VALUE);
  found.owner()->dispose(found.type == UR_USM_TYPE_HOST ? driver::free_host : driver::free,
                         found.start);
}

inline void copy(void* to, const void* from, size_t size, driver::stream in) {
  if (size)
    driver::copy_bytes(to, from, size, in);
}

// Drivers repeat up to four bytes. A longer pattern is written once, and then doubled by copies.
inline void fill(void* to, std::string_view pattern, size_t size, driver::stream in) {
  char* start = static_cast<char*>(to);
  size_t word = pattern.size() | to_native(to);
  word = word % 4 == 0 ? 4 : word % 2 == 0 ? 2 : 1;
  auto set = [&](size_t offset, size_t count) {
    uint32_t value = 0;
    pattern.copy(reinterpret_cast<char*>(&value), word, offset);
    word == 4   ? driver::set_32(start + offset, value, count, in)
    : word == 2 ? driver::set_16(start + offset, value, count, in)
                : driver::set_8(start + offset, value, count, in);
  };
  if (size == 0)
    return;
  if (pattern.substr(word) == pattern.substr(0, pattern.size() - word))
    return set(0, size / word);
  for (size_t offset = 0; offset < pattern.size(); offset += word)
    set(offset, 1);
  for (size_t done = pattern.size(); done < size; done *= 2)
    copy(start + done, start, std::min(done, size - done), in);
}

void urUSMHostAlloc(ur_context_handle_t context, const ur_usm_desc_t* wishes, ur_usm_pool_handle_t,
                    size_t size, void** memory) {
  *memory = allocate(UR_USM_TYPE_HOST, context->any_device(), size, wishes);
}

void urUSMDeviceAlloc(ur_context_handle_t, ur_device_handle_t device, const ur_usm_desc_t* wishes,
                      ur_usm_pool_handle_t, size_t size, void** memory) {
  *memory = allocate(UR_USM_TYPE_DEVICE, device, size, wishes);
}

void urUSMSharedAlloc(ur_context_handle_t, ur_device_handle_t device, const ur_usm_desc_t* wishes,
                      ur_usm_pool_handle_t, size_t size, void** memory) {
  *memory = allocate(UR_USM_TYPE_SHARED, device, size, wishes);
}

void urUSMFree(ur_context_handle_t, void* memory) { deallocate(memory); }

void urUSMGetMemAllocInfo(ur_context_handle_t, const void* memory, ur_usm_alloc_info_t what,
                          reply out) {
  allocation found(memory);
  if (what == UR_USM_ALLOC_INFO_TYPE)
    return out.as<ur_usm_type_t>(found.type);
  require(found.type != UR_USM_TYPE_UNKNOWN, UR_RESULT_ERROR_INVALID_MEM_OBJECT);
  switch (what) {
  case UR_USM_ALLOC_INFO_BASE_PTR:
    return out.as<void*>(found.start);
  case UR_USM_ALLOC_INFO_SIZE:
    return out.as<size_t>(found.size);
  case UR_USM_ALLOC_INFO_DEVICE:
    return out.as<ur_device_handle_t>(found.owner());
  default:
    out.unknown();
  }
}

// Hints that a range of the host's memory will be copied often.
void urUSMImportExp(ur_context_handle_t, void*, size_t) {}
void urUSMReleaseExp(ur_context_handle_t, void*) {}

void urEnqueueUSMMemcpy(ur_queue_handle_t queue, bool blocking, void* to, const void* from,
                        size_t size, ordering order) {
  enqueue(queue, order, [&](driver::stream in) { copy(to, from, size, in); }, blocking);
}

void urEnqueueUSMMemcpy2D(ur_queue_handle_t queue, bool blocking, void* to, size_t to_pitch,
                          const void* from, size_t from_pitch, size_t width, size_t rows,
                          ordering order) {
  driver::rectangle block{to, to_pitch, from, from_pitch, width, rows};
  enqueue(queue, order, [&](driver::stream in) { driver::copy_rows(block, in); }, blocking);
}

void urEnqueueUSMFill(ur_queue_handle_t queue, void* to, size_t pattern_size, const void* pattern,
                      size_t size, ordering order) {
  std::string_view bytes(static_cast<const char*>(pattern), pattern_size);
  enqueue(queue, order, [&](driver::stream in) { fill(to, bytes, size, in); });
}

// These two are hints, which the driver refuses for all but managed memory.
void urEnqueueUSMPrefetch(ur_queue_handle_t queue, const void* memory, size_t size,
                          ur_usm_migration_flags_t, ordering order) {
  enqueue(queue, order, [&](driver::stream in) {
    driver::prefetch.attempt(memory, size, queue->device->index, in);
  });
}

void urEnqueueUSMAdvise(ur_queue_handle_t queue, const void* memory, size_t size,
                        ur_usm_advice_flags_t advice, ur_event_handle_t* event) {
  constexpr int read_mostly = 1, preferred_location = 3, accessed_by = 5, host = -1;
  auto give = [&](ur_usm_advice_flags_t set, int number, int about) {
    if (advice & set)
      driver::advise.attempt(memory, size, number, about);
    // On both sides, what takes advice back comes right after what gives it.
    if (advice & set << 1)
      driver::advise.attempt(memory, size, number + 1, about);
  };
  enqueue(queue, {0, nullptr, event}, [&](driver::stream) {
    int device = queue->device->index;
    give(UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, read_mostly, device);
    give(UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION, preferred_location, device);
    give(UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST, preferred_location, host);
    give(UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_DEVICE, accessed_by, device);
    give(UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_HOST, accessed_by, host);
  });
}

} // namespace plugin
