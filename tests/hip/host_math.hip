// Runs the support library's arithmetic on the host, against the CPU's own rounding modes.
#include <cuport/intrinsics.hpp>
#include <cuport/math.hpp>
#include <cuport/rounding.hpp>

#include <cfenv>
#include <cfloat>
#include <cstdio>
#include <cstring>
#include <random>
#include <string>

static int checks = 0, failures = 0;

template <class T> static void same(const char* what, T got, T want) {
  ++checks;
  if (std::memcmp(&got, &want, sizeof got) != 0 && !(got != got && want != want) && failures++ < 10)
    std::printf("%s gave %a for %a\n", what, double(got), double(want));
}

static std::mt19937_64 bits;

// Any bit pattern, an edge of the range, or a small number that often gives an exact result.
template <class T> static T draw() {
  using limits = std::numeric_limits<T>;
  const T edges[] = {0, limits::max(), limits::min(), limits::denorm_min(), limits::infinity()};
  unsigned long long word = bits();
  T value;
  std::memcpy(&value, &word, sizeof value);
  switch (bits() % 4) {
  case 0:
    return bits() % 2 ? edges[word % 5] : -edges[word % 5];
  case 1:
    return T(int(word % 41) - 20) / T(bits() % 7 + 1);
  default:
    return value;
  }
}

// `volatile` keeps the CPU's operation between the two changes of mode.
#define CHECK(mode, name, type, expression, ...)                                                   \
  {                                                                                                \
    std::fesetround(mode);                                                                         \
    volatile type want = expression;                                                               \
    std::fesetround(FE_TONEAREST);                                                                 \
    same<type>(#name, cuport::name(__VA_ARGS__), want);                                            \
  }

#define CHECK_MODE(mode, suffix)                                                                   \
  CHECK(mode, fadd_##suffix, float, a + b, a, b)                                                   \
  CHECK(mode, fsub_##suffix, float, a - b, a, b)                                                   \
  CHECK(mode, fmul_##suffix, float, (a * b), a, b)                                                 \
  CHECK(mode, fdiv_##suffix, float, a / b, a, b)                                                   \
  CHECK(mode, frcp_##suffix, float, 1 / a, a)                                                      \
  CHECK(mode, fsqrt_##suffix, float, std::sqrt(a), a)                                              \
  CHECK(mode, fmaf_##suffix, float, std::fma(a, b, c), a, b, c)                                    \
  CHECK(mode, dadd_##suffix, double, x + y, x, y)                                                  \
  CHECK(mode, dsub_##suffix, double, x - y, x, y)                                                  \
  CHECK(mode, dmul_##suffix, double, (x * y), x, y)                                                \
  CHECK(mode, ddiv_##suffix, double, x / y, x, y)                                                  \
  CHECK(mode, drcp_##suffix, double, 1 / x, x)                                                     \
  CHECK(mode, dsqrt_##suffix, double, std::sqrt(x), x)                                             \
  CHECK(mode, double2float_##suffix, float, float(x), x)                                           \
  CHECK(mode, int2float_##suffix, float, float(int(n)), int(n))                                    \
  CHECK(mode, uint2float_##suffix, float, float((long long)unsigned(n)), unsigned(n))              \
  CHECK(mode, ll2float_##suffix, float, float(n), n)                                               \
  CHECK(mode, ll2double_##suffix, double, double(n), n)                                            \
  CHECK(mode, ull2float_##suffix, float, float(u), n)                                              \
  CHECK(mode, ull2double_##suffix, double, double(u), n)

int main() {
  for (int round = 0; round < 20000; ++round) {
    volatile float a = draw<float>(), b = draw<float>(), c = draw<float>();
    volatile double x = draw<double>(), y = draw<double>();
    volatile long long n = round % 2 ? bits() >> bits() % 64 : ~0ull >> bits() % 64;
    volatile long double u = static_cast<unsigned long long>(n);
    CHECK_MODE(FE_TONEAREST, rn)
    CHECK_MODE(FE_TOWARDZERO, rz)
    CHECK_MODE(FE_UPWARD, ru)
    CHECK_MODE(FE_DOWNWARD, rd)

    int i = int(bits()), j = int(bits());
    same<int>("rhadd", cuport::rhadd(i, j), (1ll * i + j + 1) >> 1);
    same<unsigned>("uhadd", cuport::uhadd(i, j), (1ull * unsigned(i) + unsigned(j)) / 2);
    same<unsigned>("urhadd", cuport::urhadd(i, j), (1ull * unsigned(i) + unsigned(j) + 1) / 2);
  }
  same("min", cuport::min(-1, 3u), 3u);
  same("min", cuport::min(NAN, 4.0f), 4.0f);
  same("max", cuport::max(0.25f, 0.75), 0.75);
  same("max", cuport::max(5000000000ll, 3), 5000000000ll);
  same("max", cuport::max({1, 3, 2}), 3);
  same("min", cuport::min(1, 2, std::greater<>()), 2);
  same("min", cuport::min(std::string("b"), std::string("a"))[0], 'a');
  same("rsqrt", cuport::rsqrt(16), 0.25);
  same("saturatef", cuport::saturatef(NAN), 0.0f);
  same("popc", cuport::popc(1) - cuport::popc(7), -2);
  same("umul24", cuport::umul24(0xff00ffff, 0xffff), 0xfffe0001u);
  same("dp4a", cuport::dp4a(0x01ff0203, 0x02020202, 100), 110);
  std::printf("%d checks, %d failures\n", checks, failures);
}
