// NVIDIA's loads and stores with cache hints, for words of 1 to 16 bytes.
#pragma once

#include <cuport/backend/nvidia/select.hpp>

#ifdef __NVPTX__
namespace cuport::nvidia {

using quad = int __attribute__((ext_vector_type(4)));

template <class T>
concept one_word = sizeof(T) == alignof(T) && sizeof(T) <= 16 && std::is_trivially_copyable_v<T>;

template <class T>
using word_for = std::conditional_t<
    sizeof(T) == 1, char,
    std::conditional_t<sizeof(T) == 2, short,
                       std::conditional_t<sizeof(T) == 4, int,
                                          std::conditional_t<sizeof(T) == 8, long long, quad>>>>;

inline char load_read_only(const char* p) { return __nvvm_ldg_c(p); }
inline short load_read_only(const short* p) { return __nvvm_ldg_s(p); }
inline int load_read_only(const int* p) { return __nvvm_ldg_i(p); }
inline long long load_read_only(const long long* p) { return __nvvm_ldg_ll(p); }
inline quad load_read_only(const quad* p) { return __nvvm_ldg_i4(p); }

#define CUPORT_LOAD_WORD(name, hint, T, Register, type, reg)                                       \
  inline T name(const T* p) {                                                                      \
    Register x;                                                                                    \
    asm volatile("ld" hint type " %0, [%1];" : "=" reg(x) : "l"(p) : "memory");                    \
    return x;                                                                                      \
  }
#define CUPORT_LOAD(name, hint)                                                                    \
  CUPORT_LOAD_WORD(name, hint, char, short, ".u8", "h")                                            \
  CUPORT_LOAD_WORD(name, hint, short, short, ".b16", "h")                                          \
  CUPORT_LOAD_WORD(name, hint, int, int, ".b32", "r")                                              \
  CUPORT_LOAD_WORD(name, hint, long long, long long, ".b64", "l")                                  \
  inline quad name(const quad* p) {                                                                \
    int x, y, z, w;                                                                                \
    asm volatile("ld" hint ".v4.b32 {%0, %1, %2, %3}, [%4];"                                       \
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                                              \
                 : "l"(p)                                                                          \
                 : "memory");                                                                      \
    return {x, y, z, w};                                                                           \
  }
#define CUPORT_STORE_WORD(name, hint, T, Register, type, reg)                                      \
  inline void name(T* p, T x) {                                                                    \
    asm volatile("st" hint type " [%0], %1;" ::"l"(p), reg((Register)x) : "memory");               \
  }
#define CUPORT_STORE(name, hint)                                                                   \
  CUPORT_STORE_WORD(name, hint, char, short, ".u8", "h")                                           \
  CUPORT_STORE_WORD(name, hint, short, short, ".b16", "h")                                         \
  CUPORT_STORE_WORD(name, hint, int, int, ".b32", "r")                                             \
  CUPORT_STORE_WORD(name, hint, long long, long long, ".b64", "l")                                 \
  inline void name(quad* p, quad v) {                                                              \
    asm volatile("st" hint ".v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(p), "r"(v.x), "r"(v.y),         \
                 "r"(v.z), "r"(v.w)                                                                \
                 : "memory");                                                                      \
  }

CUPORT_LOAD(load_cached, ".ca")
CUPORT_LOAD(load_streaming, ".cs")
CUPORT_LOAD(load_last_use, ".lu")
CUPORT_LOAD(load_coherent, ".cg")
CUPORT_LOAD(load_uncached, ".cv")
CUPORT_LOAD(load_volatile, ".volatile")
CUPORT_STORE(store_cached, ".wb")
CUPORT_STORE(store_streaming, ".cs")
CUPORT_STORE(store_coherent, ".cg")
CUPORT_STORE(store_uncached, ".wt")
CUPORT_STORE(store_volatile, ".volatile")

#undef CUPORT_LOAD_WORD
#undef CUPORT_LOAD
#undef CUPORT_STORE_WORD
#undef CUPORT_STORE

template <unsigned Bytes> void copy_async(unsigned to, const void* from, unsigned present) {
  if constexpr (Bytes == 16)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(present)
                 : "memory");
  else
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to), "l"(from), "n"(Bytes),
                 "r"(present)
                 : "memory");
}

inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <unsigned Pending> void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

} // namespace cuport::nvidia
#endif
