// What dispatch needs of the compiler. AdaptiveCpp inlines every call, so none may lie on a circle.
#pragma once

#include <cuport/backend/shared/keys.hpp>

namespace cuport::backend {

template <class Result> constexpr Result call_unseen(auto&& body) { return body(); }
template <class Result> Result call_again(auto&& body) { return body(); }

constexpr bool guards_stack = false;

} // namespace cuport::backend

#define CUPORT_WITHOUT_TABLE(...)
