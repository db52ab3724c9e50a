// What a module tells the program that loads it.
#pragma once

#include <cuport/kernel_pointer.hpp>
#include <cuport/runtime/variables.hpp>

namespace cuport::detail {

struct module_kernel {
  const void* address;
  std::vector<size_t> offsets; // of its arguments, where they come in one buffer
};

struct module_list {
  const void* state = &kernel_entries(); // The program's own, unless its link hides that.
  std::vector<module_kernel> kernels;
  std::unordered_map<std::string, symbol> variables;
};

} // namespace cuport::detail
