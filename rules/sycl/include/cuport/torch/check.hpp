// Turns a status into PyTorch's exception.
#pragma once

#include <cuport/status_text.hpp>

#include <c10/util/Exception.h>

#include <source_location>

namespace cuport::torch {

inline void check(status result, std::source_location at = std::source_location::current()) {
  if (result == status::success)
    return;
  cuport::get_last_error();
  TORCH_CHECK(false, "SYCL error at ", at.file_name(), ":", at.line(), ": ",
              cuport::error_string(result));
}

inline void check_launch(std::source_location at = std::source_location::current()) {
  torch::check(cuport::get_last_error(), at);
}

} // namespace cuport::torch
