// NVIDIA's own instructions on a warp's matrices.
#pragma once

#include <cuport/base.hpp>

namespace cuport::nvidia {

#ifdef __NVPTX__
constexpr int capability = __SYCL_CUDA_ARCH__;
#else
constexpr int capability = 0;
#endif

// Capability 7.5 has the smallest shapes of halves and integers.
template <int M, int K, class A>
constexpr bool has_product =
    capability >=
    (M * K * A::bits <= 2048 && (A::name == "f16" || (M == 8 && A::bits < 16)) ? 750 : 800);

#ifdef __NVPTX__

#define CUPORT_REGISTERS_1(r, x) r(x[0])
#define CUPORT_REGISTERS_2(r, x) r(x[0]), r(x[1])
#define CUPORT_REGISTERS_4(r, x) r(x[0]), r(x[1]), r(x[2]), r(x[3])
#define CUPORT_MMA_TEXT_211 " {%0,%1},{%2},{%3},{%0,%1};"
#define CUPORT_MMA_TEXT_221 " {%0,%1},{%2,%3},{%4},{%0,%1};"
#define CUPORT_MMA_TEXT_242 " {%0,%1},{%2,%3,%4,%5},{%6,%7},{%0,%1};"
#define CUPORT_MMA_TEXT_421 " {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
#define CUPORT_MMA_TEXT_442 " {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
#define CUPORT_MMA(m, k, sat, tc, ta, tb, nc, na, nb, rc, ra)                                      \
  if constexpr (M == m && K == k && Saturates == (sizeof sat > 1) && C::name == #tc &&             \
                A::name == #ta && B::name == #tb)                                                  \
    asm volatile("mma.sync.aligned.m" #m "n8k" #k ".row.col" sat "." #tc "." #ta "." #tb           \
                 "." #tc CUPORT_MMA_TEXT_##nc##na##nb                                              \
                 : CUPORT_REGISTERS_##nc("+" rc, c)                                                \
                 : CUPORT_REGISTERS_##na(ra, a), CUPORT_REGISTERS_##nb(ra, b));                    \
  else
#define CUPORT_MMA_REAL(k, twice_k, tc, ta, nc, rc)                                                \
  CUPORT_MMA(16, k, "", tc, ta, ta, nc, 2, 1, rc, "r")                                             \
  CUPORT_MMA(16, twice_k, "", tc, ta, ta, nc, 4, 2, rc, "r")
#define CUPORT_MMA_SHAPES(k, twice_k, sat, ta, tb)                                                 \
  CUPORT_MMA(8, k, sat, s32, ta, tb, 2, 1, 1, "r", "r")                                            \
  CUPORT_MMA(16, k, sat, s32, ta, tb, 4, 2, 1, "r", "r")                                           \
  CUPORT_MMA(16, twice_k, sat, s32, ta, tb, 4, 4, 2, "r", "r")
#define CUPORT_MMA_WHOLE(k, twice_k, sat, s, u)                                                    \
  CUPORT_MMA_SHAPES(k, twice_k, sat, s, s)                                                         \
  CUPORT_MMA_SHAPES(k, twice_k, sat, s, u) CUPORT_MMA_SHAPES(k, twice_k, sat, u, s)                \
      CUPORT_MMA_SHAPES(k, twice_k, sat, u, u)

template <int M, int K, class C, class A, class B, bool Saturates>
auto multiply_add(auto a, auto b, auto c) {
  // clang-format off
  CUPORT_MMA_REAL(8, 16, f16, f16, 2, "r") CUPORT_MMA_REAL(8, 16, f32, f16, 4, "f")
  CUPORT_MMA_REAL(8, 16, f32, bf16, 4, "f") CUPORT_MMA_REAL(4, 8, f32, tf32, 4, "f")
  CUPORT_MMA(8, 4, "", f64, f64, f64, 2, 1, 1, "d", "d")
  CUPORT_MMA_WHOLE(16, 32, "", s8, u8) CUPORT_MMA_WHOLE(16, 32, ".satfinite", s8, u8)
  CUPORT_MMA_WHOLE(32, 64, "", s4, u4) CUPORT_MMA_WHOLE(32, 64, ".satfinite", s4, u4)
  static_assert(M == 0, "PTX has no such mma");
  // clang-format on
  return c;
}

#define CUPORT_MOVE(n, trans, list, place)                                                         \
  if constexpr (Count == n && Transposes == (sizeof trans > 1) && Loads)                           \
    asm volatile("ldmatrix.sync.aligned.m8n8.x" #n trans ".shared.b16 " list "," place ";"         \
                 : CUPORT_REGISTERS_##n("=r", all)                                                 \
                 : "r"(rows)                                                                       \
                 : "memory");                                                                      \
  else if constexpr (Count == n && Transposes == (sizeof trans > 1))                               \
    asm volatile("stmatrix.sync.aligned.m8n8.x" #n trans ".shared.b16 " place "," list ";"         \
                 :                                                                                 \
                 : CUPORT_REGISTERS_##n("r", all), "r"(rows)                                       \
                 : "memory");
#define CUPORT_MOVES(trans)                                                                        \
  CUPORT_MOVE(1, trans, "{%0}", "[%1]")                                                            \
  CUPORT_MOVE(2, trans, "{%0,%1}", "[%2]") CUPORT_MOVE(4, trans, "{%0,%1,%2,%3}", "[%4]")

template <bool Loads, int Count, bool Transposes> void move_matrices(uint32_t* all, unsigned rows) {
  CUPORT_MOVES("") CUPORT_MOVES(".trans")
}

template <class Word> Word transpose_matrix(Word word) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word));
  return word;
}

#else

template <int M, int K, class C, class A, class B, bool Saturates, class Sums>
Sums multiply_add(auto a, auto b, Sums c);
template <bool Loads, int Count, bool Transposes> void move_matrices(uint32_t* all, unsigned rows);
template <class Word> Word transpose_matrix(Word word);

#endif

} // namespace cuport::nvidia
