// Enumerations that convert to int, as CUDA's do, and keep their enumerators to themselves.
#pragma once

// `enum cuport::NAME` stays valid, which an alias would not allow.
#define CUPORT_ENUM(NAME, ...)                                                                     \
  namespace NAME##_values {                                                                        \
    enum NAME : int { __VA_ARGS__ };                                                               \
  }                                                                                                \
  using NAME##_values::NAME
