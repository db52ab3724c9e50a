// Kernels that set a program's variables, which PoCL gives the host no way to do.
#pragma once

#include "module.hpp"

namespace spirv {

inline std::string setter_of(const std::string& variable) { return "cuport_set_" + variable; }

// Adds one for each variable that the host may name. It stores its argument in the first 8 bytes.
inline void add_setters(module& m) {
  constexpr word host_access = 6147, linkage = 41, global_memory = 5, kernel_model = 6;
  std::vector<instruction> named;
  std::copy_if(m.all.begin(), m.all.end(), std::back_inserter(named),
               [](auto& it) { return it.code == op::decorate && it[1] == host_access; });
  if (named.empty())
    return;
  word none = m.type(op::void_type, {}), number = m.type(op::integer_type, {64, 0});
  word pointer = m.type(op::pointer_type, {global_memory, number});
  word signature = m.type(op::function_type, {none, number});
  for (const instruction& decoration : named) {
    word variable = decoration[0], kernel = m.new_id(), value = m.new_id(), place = m.new_id();
    // PoCL would give each kernel a copy of its own of an `inline` variable.
    auto links_it = [&](const instruction& it) {
      return it.code == op::decorate && it[0] == variable && it[1] == linkage;
    };
    m.all.erase(std::remove_if(m.all.begin(), m.all.end(), links_it), m.all.end());
    words entry = encoded(setter_of(decoration.text_at(3)));
    entry.insert(entry.begin(), {kernel_model, kernel});
    entry.push_back(variable);
    m.insert_before_first(op::entry_point, {op::entry_point, entry});
    m.all.insert(m.all.end(), {{op::function, {none, kernel, 0, signature}},
                               {op::parameter, {number, value}},
                               {op::label, {m.new_id()}},
                               {op::bitcast, {pointer, place, variable}},
                               {op::store, {place, value}},
                               {op::leave, {}},
                               {op::function_end, {}}});
  }
}

} // namespace spirv
