// Buffers, in which oneDPL and SYCL's reductions keep their partial results.
#pragma once

#include "memory.hpp"

struct ur_mem_handle_t_ : plugin::handle {
  plugin::held<ur_context_handle_t_> context;
  char* data;
  size_t size;
  plugin::held<ur_mem_handle_t_> whole = {}; // set if it is part of another

  ~ur_mem_handle_t_() {
    if (!whole)
      plugin::deallocate(data);
  }
};

namespace plugin {

void urMemBufferCreate(ur_context_handle_t context, ur_mem_flags_t flags, size_t size,
                       const ur_buffer_properties_t* properties, ur_mem_handle_t* buffer) {
  // Managed memory moves to whichever of the context's devices uses it.
  auto type = context->devices.size() == 1 ? UR_USM_TYPE_DEVICE : UR_USM_TYPE_SHARED;
  auto* data = static_cast<char*>(allocate(type, context->any_device(), size));
  std::unique_ptr<ur_mem_handle_t_> made(new ur_mem_handle_t_{{}, context, data, size});
  if (flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER)) {
    copy(data, properties->pHost, size, nullptr);
    driver::stream_wait(nullptr);
  }
  *buffer = made.release();
}

void urMemBufferPartition(ur_mem_handle_t whole, ur_mem_flags_t, ur_buffer_create_type_t,
                          const ur_buffer_region_t* region, ur_mem_handle_t* part) {
  require(region->origin + region->size <= whole->size, UR_RESULT_ERROR_INVALID_BUFFER_SIZE);
  *part =
      new ur_mem_handle_t_{{}, whole->context, whole->data + region->origin, region->size, whole};
}

void urMemRetain(ur_mem_handle_t buffer) { retain(buffer); }
void urMemRelease(ur_mem_handle_t buffer) { release(buffer); }

void urMemGetInfo(ur_mem_handle_t buffer, ur_mem_info_t what, reply out) {
  switch (what) {
  case UR_MEM_INFO_SIZE:
    return out.as<size_t>(buffer->size);
  case UR_MEM_INFO_CONTEXT:
    return out.as<ur_context_handle_t>(buffer->context);
  default:
    out.unknown();
  }
}

void urMemGetNativeHandle(ur_mem_handle_t buffer, ur_device_handle_t, ur_native_handle_t* native) {
  *native = to_native(buffer->data);
}

void urEnqueueMemBufferRead(ur_queue_handle_t queue, ur_mem_handle_t from, bool blocking,
                            size_t offset, size_t size, void* to, ordering order) {
  urEnqueueUSMMemcpy(queue, blocking, to, from->data + offset, size, order);
}

void urEnqueueMemBufferWrite(ur_queue_handle_t queue, ur_mem_handle_t to, bool blocking,
                             size_t offset, size_t size, const void* from, ordering order) {
  urEnqueueUSMMemcpy(queue, blocking, to->data + offset, from, size, order);
}

void urEnqueueMemBufferCopy(ur_queue_handle_t queue, ur_mem_handle_t from, ur_mem_handle_t to,
                            size_t from_offset, size_t to_offset, size_t size, ordering order) {
  urEnqueueUSMMemcpy(queue, false, to->data + to_offset, from->data + from_offset, size, order);
}

void urEnqueueMemBufferFill(ur_queue_handle_t queue, ur_mem_handle_t to, const void* pattern,
                            size_t pattern_size, size_t offset, size_t size, ordering order) {
  urEnqueueUSMFill(queue, to->data + offset, pattern_size, pattern, size, order);
}

// One side of a copy in three dimensions. A pitch of 0 means that there is no padding.
struct box {
  void* data;
  ur_rect_offset_t origin;
  size_t row, slice;
};

inline void copy_box(ur_queue_handle_t queue, bool blocking, box to, box from,
                     ur_rect_region_t size, ordering order) {
  for (box* side : {&to, &from}) {
    side->row = side->row ? side->row : size.width;
    side->slice = side->slice ? side->slice : side->row * size.height;
  }
  auto at = [](const box& side, size_t z) {
    return static_cast<char*>(side.data) + (side.origin.z + z) * side.slice +
           side.origin.y * side.row + side.origin.x;
  };
  auto slices = [&](driver::stream in) {
    for (size_t z = 0; z < size.depth; ++z)
      driver::copy_rows({at(to, z), to.row, at(from, z), from.row, size.width, size.height}, in);
  };
  enqueue(queue, order, slices, blocking);
}

void urEnqueueMemBufferReadRect(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
                                ur_rect_offset_t origin, ur_rect_offset_t host_origin,
                                ur_rect_region_t size, size_t row, size_t slice, size_t host_row,
                                size_t host_slice, void* host, ordering order) {
  copy_box(queue, blocking, {host, host_origin, host_row, host_slice},
           {buffer->data, origin, row, slice}, size, order);
}

void urEnqueueMemBufferWriteRect(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
                                 ur_rect_offset_t origin, ur_rect_offset_t host_origin,
                                 ur_rect_region_t size, size_t row, size_t slice, size_t host_row,
                                 size_t host_slice, void* host, ordering order) {
  copy_box(queue, blocking, {buffer->data, origin, row, slice},
           {host, host_origin, host_row, host_slice}, size, order);
}

void urEnqueueMemBufferCopyRect(ur_queue_handle_t queue, ur_mem_handle_t from, ur_mem_handle_t to,
                                ur_rect_offset_t from_origin, ur_rect_offset_t to_origin,
                                ur_rect_region_t size, size_t from_row, size_t from_slice,
                                size_t to_row, size_t to_slice, ordering order) {
  copy_box(queue, false, {to->data, to_origin, to_row, to_slice},
           {from->data, from_origin, from_row, from_slice}, size, order);
}

} // namespace plugin
