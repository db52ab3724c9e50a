// Arrays, textures and surfaces that NVIDIA's texture units can read, made through the driver.
#pragma once

#include <cuport/backend/nvidia/driver.hpp>
#include <cuport/images/types.hpp>

namespace cuport::backend::nvidia {

// The structs here have the layouts that the driver expects.

struct format {
  int code;
  unsigned channels;
};

inline format format_of(channel_format f) {
  int code = f.f == channel_kind::floating         ? f.x
             : f.f == channel_kind::signed_integer ? 8 + f.x / 16
                                                   : 1 + f.x / 16;
  return {code, unsigned(detail::channels(f))};
}

struct array_layout {
  explicit array_layout(const array_state& a)
      : size(a.size), texel(format_of(a.format)), flags(a.flags) {}
  extent size;
  format texel;
  unsigned flags;
};

inline void create(array_state& a) {
  array_layout layout(a);
  nvidia_driver{a.device.device}("cuArray3DCreate_v2", &a.native, &layout);
}

inline void create(mipmapped_array_state& m) {
  array_layout layout(m.levels[0]);
  nvidia_driver driver(m.levels[0].device.device);
  driver("cuMipmappedArrayCreate", &m.native, &layout, unsigned(m.levels.size()));
  for (unsigned i = 0; i < m.levels.size(); ++i)
    driver("cuMipmappedArrayGetLevel", &m.levels[i].native, m.native, i);
}

inline void destroy(array_state& a) { nvidia_driver{a.device.device}("cuArrayDestroy", a.native); }

inline void destroy(mipmapped_array_state& m) {
  nvidia_driver{m.levels[0].device.device}("cuMipmappedArrayDestroy", m.native);
}

struct copy_end {
  copy_end(void* array, pitched_pointer memory, position at, bool pageable)
      : at(at), kind(array      ? 3
                     : pageable ? 1
                                : 4),
        host(kind == 1 ? memory.ptr : nullptr), unified(kind == 4 ? memory.ptr : nullptr),
        array(array), pitch(memory.pitch), rows(memory.ysize) {}
  position at; // x in bytes
  size_t level = 0;
  int kind;
  void *host, *unified, *array, *reserved = nullptr;
  size_t pitch, rows;
};

struct box_copy {
  copy_end from, to;
  extent size; // width in bytes

  // Finishes before it returns. It runs in the driver's default stream, which SYCL does not use.
  void run(const sycl::device& device) const {
    nvidia_driver driver(device);
    driver("cuMemcpy3D_v2", this);
    driver("cuStreamSynchronize", nullptr);
  }
};

struct resource {
  explicit resource(const resource_description& r) : type(r.resType) {
    if (type == resource_type::array) {
      handle = r.res.array.array->native;
    } else if (type == resource_type::mipmapped_array) {
      handle = r.res.mipmap.mipmap->native;
    } else if (type == resource_type::linear) {
      handle = r.res.linear.devPtr;
      texel = format_of(r.res.linear.desc);
      sizes[0] = r.res.linear.sizeInBytes;
    } else {
      handle = r.res.pitch2D.devPtr;
      texel = format_of(r.res.pitch2D.desc);
      sizes = {r.res.pitch2D.width, r.res.pitch2D.height, r.res.pitch2D.pitchInBytes};
    }
  }
  resource_type type;
  void* handle = nullptr;
  format texel = {};
  std::array<size_t, 14> sizes = {};
  unsigned flags = 0;
};

struct sampling {
  explicit sampling(const texture_description& t)
      : address{t.addressMode[0], t.addressMode[1], t.addressMode[2]}, filter(t.filterMode),
        flags((t.readMode == read_mode::element ? 1 : 0) | (t.normalizedCoords ? 2 : 0) |
              (t.sRGB ? 0x10 : 0) | (t.disableTrilinearOptimization ? 0x20 : 0) |
              (t.seamlessCubemap ? 0x40 : 0)),
        anisotropy(t.maxAnisotropy), level_filter(t.mipmapFilterMode), bias(t.mipmapLevelBias),
        min_level(t.minMipmapLevelClamp),
        max_level(t.maxMipmapLevelClamp), border{t.borderColor[0], t.borderColor[1],
                                                 t.borderColor[2], t.borderColor[3]} {}
  address_mode address[3];
  filter_mode filter;
  unsigned flags, anisotropy;
  filter_mode level_filter;
  float bias, min_level, max_level, border[4];
  int reserved[12] = {};
};

inline texture create_texture(const sycl::device& device, resource what, sampling how) {
  texture created = 0;
  nvidia_driver{device}("cuTexObjectCreate", &created, &what, &how, nullptr);
  return created;
}

inline surface create_surface(const sycl::device& device, resource what) {
  surface created = 0;
  nvidia_driver{device}("cuSurfObjectCreate", &created, &what);
  return created;
}

inline void destroy_texture(const sycl::device& device, texture t) {
  nvidia_driver{device}("cuTexObjectDestroy", t);
}

inline void destroy_surface(const sycl::device& device, surface s) {
  nvidia_driver{device}("cuSurfObjectDestroy", s);
}

} // namespace cuport::backend::nvidia
