// Opens oneMKL when a routine first needs it, so that a program starts on machines without it.
// Its interface is C++, which `dlsym` cannot name. So its functions are declared weak, which lets
// the program link and load without them, and are bound once the libraries are open.
#pragma once

#ifdef __ADAPTIVECPP__
#error "cuBLAS, cuFFT, cuSPARSE and cuSOLVER calls compile only with DPC++."
#endif

#include <cuport/library/forward.hpp>

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>

#ifdef __SYCL_DEVICE_ONLY__
#define CUPORT_WEAK_BEGIN
#define CUPORT_WEAK_END
#else
#define CUPORT_WEAK_BEGIN                                                                          \
  _Pragma("clang attribute push(__attribute__((weak)), apply_to = function)")
#define CUPORT_WEAK_END _Pragma("clang attribute pop")
#endif

namespace cuport::backend::onemkl {

// The loader binds a function at its first call, unless the object was linked with `-z now` or
// opened with RTLD_NOW, as Python's extensions are. Then it has left null in the function's slot.
inline int fill_null_slots(dl_phdr_info* object, size_t, void*) {
  ElfW(Addr) base = object->dlpi_addr, page = ::getpagesize(), sealed = 0, sealed_end = 0;
  ElfW(Addr) tags[DT_NUM] = {};
  for (const ElfW(Phdr) & part : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    ElfW(Addr) start = base + part.p_vaddr;
    if (part.p_type == PT_GNU_RELRO)
      sealed = start & -page, sealed_end = (start + part.p_memsz) & -page;
    if (part.p_type == PT_DYNAMIC)
      for (auto* tag = reinterpret_cast<ElfW(Dyn)*>(start); tag->d_tag != DT_NULL; ++tag)
        if (tag->d_tag < DT_NUM)
          tags[tag->d_tag] = tag->d_un.d_ptr;
  }
  auto table = [&](int tag) { return tags[tag] < base ? tags[tag] + base : tags[tag]; };
  for (auto [list, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    auto* first = reinterpret_cast<ElfW(Rela)*>(table(list));
    for (const ElfW(Rela) & use : std::span(first, tags[bytes] / sizeof *first)) {
      auto& symbol = reinterpret_cast<ElfW(Sym)*>(table(DT_SYMTAB))[ELF64_R_SYM(use.r_info)];
      auto* name = reinterpret_cast<const char*>(table(DT_STRTAB)) + symbol.st_name;
      ElfW(Addr) at = base + use.r_offset;
      auto* slot = reinterpret_cast<void**>(at);
      if (symbol.st_shndx != SHN_UNDEF || !::strstr(name, "6oneapi3mkl") || *slot)
        continue;
      bool is_sealed = at >= sealed && at < sealed_end;
      if (is_sealed)
        ::mprotect(reinterpret_cast<void*>(at & -page), page, PROT_READ | PROT_WRITE);
      *slot = ::dlsym(RTLD_DEFAULT, name);
      if (is_sealed)
        ::mprotect(reinterpret_cast<void*>(at & -page), page, PROT_READ);
    }
  }
  return 0;
}

struct waiting_files {
  std::mutex mutex;
  std::vector<std::string> files{"libmkl_core.so.2", "libmkl_sequential.so.2",
                                 "libmkl_intel_ilp64.so.2"};
};

CUPORT_PROCESS_WIDE inline waiting_files& waiting() {
  static auto& list = *new waiting_files;
  return list;
}

inline void open() {
  std::lock_guard lock(waiting().mutex);
  for (const std::string& file : std::exchange(waiting().files, {}))
    vendor::library("oneMKL", file.c_str(), "it with `cuport toolchain install --libraries`",
                    RTLD_GLOBAL)
        .open();
  ::dl_iterate_phdr(fill_null_slots, nullptr);
  vendor::open_portable = nullptr;
}

// Notes that the program calls this part of oneMKL.
inline bool need(const char* file) {
  std::lock_guard lock(waiting().mutex);
  waiting().files.push_back(file);
  vendor::open_portable = open;
  return true;
}

} // namespace cuport::backend::onemkl
