// NVIDIA's matrix hardware, from compute capability 8.0 on. Each function is an overload on the
// shape and the element type; layouts are 0 for row-major and 1 for column-major.
#pragma once

#include <cuport/numbers/half_types.hpp>

#if defined(__NVPTX__) && __SYCL_CUDA_ARCH__ >= 800
#define CUPORT_ON_MATRIX_HARDWARE(...) __VA_ARGS__

namespace cuport::nvidia {

// `Use` is 'a', 'b' or 'c'.
template <char Use, int M, int N, int K, class T> struct tile {};

// Registers hold these in place of narrow elements.
template <class T, int Count> struct registers {
  using word = std::conditional_t<(sizeof(T) < 4), int, T>;
  word at[sizeof(T) * Count / sizeof(word)];
};

#define CUPORT_LOAD(use, M, N, K, T, Word, builtin)                                                \
  template <int Layout>                                                                            \
  void load(tile<use, M, N, K, T>, void* to, const T* from, unsigned stride) {                     \
    builtin((Word*)to, (const Word*)from, stride, Layout);                                         \
  }
#define CUPORT_ACCUMULATOR(M, N, K, T, Word, load_builtin, store_builtin)                          \
  CUPORT_LOAD('c', M, N, K, T, Word, load_builtin)                                                 \
  template <int Layout>                                                                            \
  void store(tile<'c', M, N, K, T>, T* to, const void* from, unsigned stride) {                    \
    store_builtin((Word*)to, (Word*)from, stride, Layout);                                         \
  }
#define CUPORT_OPERANDS(M, N, K, T, Word, prefix, suffix)                                          \
  CUPORT_LOAD('a', M, N, K, T, Word, prefix##_ld_a##suffix)                                        \
  CUPORT_LOAD('b', M, N, K, T, Word, prefix##_ld_b##suffix)
#define CUPORT_PRODUCT(M, N, K, T, Word, D, C, builtin)                                            \
  template <int Layouts, int Saturate>                                                             \
  void multiply_add(tile<'a', M, N, K, T>, D, C, void* d, const void* a, const void* b,            \
                    const void* c) {                                                               \
    builtin((registers<D, 2>::word*)d, (const Word*)a, (const Word*)b,                             \
            (const registers<C, 2>::word*)c, Layouts, Saturate);                                   \
  }
#define CUPORT_SHAPE(M, N, shape)                                                                  \
  CUPORT_ACCUMULATOR(M, N, 16, half, int, __hmma_##shape##_ld_c_f16, __hmma_##shape##_st_c_f16)    \
  CUPORT_ACCUMULATOR(M, N, 16, float, float, __hmma_##shape##_ld_c_f32, __hmma_##shape##_st_c_f32) \
  CUPORT_ACCUMULATOR(M, N, 16, int, int, __imma_##shape##_ld_c, __imma_##shape##_st_c_i32)         \
  CUPORT_OPERANDS(M, N, 16, half, int, __hmma_##shape, )                                           \
  CUPORT_OPERANDS(M, N, 16, bfloat16, int, __mma_bf16_##shape, )                                   \
  CUPORT_OPERANDS(M, N, 16, signed char, int, __imma_##shape, _s8)                                 \
  CUPORT_OPERANDS(M, N, 16, unsigned char, int, __imma_##shape, _u8)                               \
  CUPORT_PRODUCT(M, N, 16, half, int, half, half, __hmma_##shape##_mma_f16f16)                     \
  CUPORT_PRODUCT(M, N, 16, half, int, half, float, __hmma_##shape##_mma_f16f32)                    \
  CUPORT_PRODUCT(M, N, 16, half, int, float, half, __hmma_##shape##_mma_f32f16)                    \
  CUPORT_PRODUCT(M, N, 16, half, int, float, float, __hmma_##shape##_mma_f32f32)                   \
  CUPORT_PRODUCT(M, N, 16, bfloat16, int, float, float, __mma_bf16_##shape##_mma_f32)              \
  CUPORT_PRODUCT(M, N, 16, signed char, int, int, int, __imma_##shape##_mma_s8)                    \
  CUPORT_PRODUCT(M, N, 16, unsigned char, int, int, int, __imma_##shape##_mma_u8)

CUPORT_SHAPE(16, 16, m16n16k16)
CUPORT_SHAPE(32, 8, m32n8k16)
CUPORT_SHAPE(8, 32, m8n32k16)

CUPORT_ACCUMULATOR(16, 16, 8, float, float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
CUPORT_OPERANDS(16, 16, 8, float, int, __mma_tf32_m16n16k8, )
CUPORT_PRODUCT(16, 16, 8, float, int, float, float, __mma_tf32_m16n16k8_mma_f32)

CUPORT_ACCUMULATOR(8, 8, 4, double, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
CUPORT_OPERANDS(8, 8, 4, double, double, __dmma_m8n8k4, )
CUPORT_PRODUCT(8, 8, 4, double, double, double, double, __dmma_m8n8k4_mma_f64)

#undef CUPORT_SHAPE
#undef CUPORT_PRODUCT
#undef CUPORT_OPERANDS
#undef CUPORT_ACCUMULATOR
#undef CUPORT_LOAD

// The builtins see a fragment's elements as words, so those are copied in and out.
template <int Layout, class Tile, class T, int Count>
void load_fragment(Tile tile, T (&x)[Count], const T* from, unsigned stride) {
  registers<T, Count> words;
  nvidia::load<Layout>(tile, &words, from, stride);
  __builtin_memcpy((void*)x, &words, sizeof x);
}

template <class T, int Count> auto words_of(const T (&x)[Count]) {
  registers<T, Count> words;
  __builtin_memcpy(&words, x, sizeof x);
  return words;
}

template <int Layout, class Tile, class T, int Count>
void store_fragment(Tile tile, T* to, const T (&x)[Count], unsigned stride) {
  auto words = words_of(x);
  nvidia::store<Layout>(tile, to, &words, stride);
}

template <int Layouts, int Saturate, class Tile, class D, class C, int Count>
void multiply_fragments(Tile tile, D (&d)[Count], const auto& a, const auto& b,
                        const C (&c)[Count]) {
  auto left = words_of(a);
  auto right = words_of(b);
  auto sum = words_of(c);
  registers<D, Count> result;
  nvidia::multiply_add<Layouts, Saturate>(tile, D(), C(), &result, &left, &right, &sum);
  __builtin_memcpy((void*)d, &result, sizeof d);
}

} // namespace cuport::nvidia
#else
#define CUPORT_ON_MATRIX_HARDWARE(...)
#endif
