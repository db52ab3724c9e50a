/* Declares a library's types once, as `cuport::LIBRARY::name` and as `cuport_LIBRARY_name`.
   CUPORT_LIBRARY holds the library's name while these macros are used. */
#pragma once

#include <cuport/library/stream.h>
#include <stddef.h>

#define CUPORT_PASTE_NAME(library, name) cuport_##library##_##name
#define CUPORT_NAME_IN(library, name) CUPORT_PASTE_NAME(library, name)
#define CUPORT_C_NAME(name) CUPORT_NAME_IN(CUPORT_LIBRARY, name)

#ifdef __cplusplus

#define CUPORT_ALIAS(name) using CUPORT_C_NAME(name) = cuport::CUPORT_LIBRARY::name;
#define CUPORT_VALUE(type, name, number) name = number,
#define CUPORT_VALUES(type, ...)                                                                   \
  namespace cuport::CUPORT_LIBRARY {                                                               \
  namespace type##_values {                                                                        \
    enum type : int { __VA_ARGS__ };                                                               \
  }                                                                                                \
  using type##_values::type;                                                                       \
  }
#define CUPORT_VALUE_ALIAS(type, name, number)                                                     \
  inline constexpr auto CUPORT_C_NAME(type##_##name) = cuport::CUPORT_LIBRARY::type::name;
#define CUPORT_VALUE_ALIASES(type, ...) CUPORT_ALIAS(type) __VA_ARGS__
#define CUPORT_ENUMS(LIST)                                                                         \
  LIST(CUPORT_VALUES, CUPORT_VALUE) LIST(CUPORT_VALUE_ALIASES, CUPORT_VALUE_ALIAS)

#define CUPORT_OPAQUE(name)                                                                        \
  namespace cuport::CUPORT_LIBRARY {                                                               \
  namespace types {                                                                                \
  struct name##_state;                                                                             \
  }                                                                                                \
  using types::name##_state;                                                                       \
  using name = name##_state*;                                                                      \
  }                                                                                                \
  CUPORT_ALIAS(name##_state) CUPORT_ALIAS(name)

#define CUPORT_STRUCT(name, ...)                                                                   \
  struct CUPORT_C_NAME(name) {                                                                     \
    __VA_ARGS__                                                                                    \
  };                                                                                               \
  namespace cuport::CUPORT_LIBRARY {                                                               \
  using name = CUPORT_C_NAME(name);                                                                \
  }

#else

#define CUPORT_VALUE(type, name, number) CUPORT_C_NAME(type##_##name) = number,
#define CUPORT_VALUES(type, ...) typedef enum { __VA_ARGS__ } CUPORT_C_NAME(type);
#define CUPORT_ENUMS(LIST) LIST(CUPORT_VALUES, CUPORT_VALUE)
#define CUPORT_OPAQUE(name)                                                                        \
  typedef struct CUPORT_C_NAME(name##_state) CUPORT_C_NAME(name##_state), *CUPORT_C_NAME(name);
#define CUPORT_STRUCT(name, ...)                                                                   \
  typedef struct {                                                                                 \
    __VA_ARGS__                                                                                    \
  } CUPORT_C_NAME(name);

#endif
