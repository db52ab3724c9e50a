// PoCL takes each operation of a sub-group for a barrier of the whole work-group. It also
// miscompiles some of those that a whole group may skip. This finds the kernels in which one stands
// under a condition, or in a loop that only some work-items may be in. It reads the compiled code,
// so it also sees the branches of the support headers and of hand-written SYCL.
#pragma once

#include "flow.hpp"

namespace spirv {

class divergence {
public:
  explicit divergence(const module& m) : functions(functions_of(m)) {
    for (const instruction& it : m.all)
      declare(it);
    for (auto& [id, f] : functions)
      find_written_copies(f), find_optional(f, flows.emplace(id, flow(f)).first->second);
    for (size_t before = -1; before != findings();) {
      before = findings();
      for (auto& [id, f] : functions)
        for (word label : f.labels)
          for (const instruction& it : f.blocks[label])
            follow(id, label, it);
    }
  }

  bool splits_around_warps(word function) const { return unfit.count(function); }

private:
  std::map<word, function> functions;
  std::map<word, flow> flows;
  std::set<word> types, private_pointer_types, copied_parameters, sub_group_scopes;
  // Pointers into a work-item's own memory. One that does not differ has the same offset for all.
  std::set<word> private_pointers;
  std::set<word> differing;      // values, and the blocks that make a phi differ
  std::set<word> split, partial; // blocks that end in a differing branch; that not all may reach
  std::set<word> optional;       // blocks that a branch may skip, other than at the end of a loop
  std::set<word> with_warps, unfit;

  size_t findings() const {
    return differing.size() + split.size() + with_warps.size() + unfit.size();
  }

  void declare(const instruction& it) {
    constexpr word built_in = 11, attribute = 38, by_value = 2, sub_group = 3, private_memory = 7;
    // The numbers and sizes of groups, the work-group's own number, and the sizes of the launch.
    static const std::set<word> common_built_ins = {24, 25, 26, 30, 31, 32, 33, 37, 38, 39};
    if (it.code == op::pointer_type && it[1] == private_memory)
      private_pointer_types.insert(it[0]);
    if (it.is_among(op::void_type, op::last_type))
      types.insert(it[0]);
    else if (it.code == op::constant && it[2] == sub_group)
      sub_group_scopes.insert(it[1]);
    else if (it.code == op::decorate && it[1] == attribute && it[2] == by_value)
      copied_parameters.insert(it[0]);
    else if (it.code == op::decorate && it[1] == built_in && !common_built_ins.count(it[2]))
      differing.insert(it[0]);
    else if (it.code > op::constant && it.code != op::decorate &&
             private_pointer_types.count(it[0]))
      private_pointers.insert(it[1]);
  }

  // The operands that may be values, without those that are known to be plain numbers.
  words inputs_of(const instruction& it) const {
    words rest(it.operands.begin() + 2 * has_result(it), it.operands.end());
    if (it.code == op::variable)
      rest.clear();
    else if (it.code == op::load || it.code == op::extract)
      rest.resize(1);
    else if (it.code == op::store || it.code == op::shuffle || it.code == op::insert)
      rest.resize(2);
    else if (it.code == op::extended)
      rest.erase(rest.begin(), rest.begin() + 2);
    return rest;
  }

  bool has_result(const instruction& it) const {
    return it.operands.size() > 1 && types.count(it[0]);
  }

  // Each work-item has its own copy of a struct that is passed by value. Unless they are written,
  // the copies are as good as one that all share.
  void find_written_copies(function& f) {
    std::map<word, word> owner;
    for (word parameter : f.parameters)
      if (copied_parameters.count(parameter))
        owner[parameter] = parameter;
    for (word label : f.labels)
      for (const instruction& it : f.blocks[label]) {
        words inputs = inputs_of(it);
        for (size_t i = 0; i < inputs.size(); ++i) {
          if (!owner.count(inputs[i]) || only_reads(it, i))
            continue;
          if (it.is_among(op::first_chain, op::last_chain) || it.code == op::bitcast ||
              it.code == op::to_generic)
            owner[it[1]] = owner[inputs[i]];
          else
            differing.insert(owner[inputs[i]]);
        }
      }
    for (auto [pointer, parameter] : owner)
      private_pointers.erase(pointer);
  }

  void find_optional(const function& f, const flow& ways) {
    for (word label : f.labels)
      if (std::set<word> later = ways.apart(label); !later.count(label))
        optional.insert(later.begin(), later.end());
  }

  bool only_reads(const instruction& it, size_t input) const {
    if (it.code == op::call && input > 0)
      return copied_parameters.count(functions.at(it[2]).parameters.at(input - 1));
    return it.code == op::load || (it.code == op::copy_sized && input > 0);
  }

  // Whether equal inputs give equal results. Without a race, that holds for memory too.
  bool is_pure(const instruction& it) const {
    constexpr word is_volatile = 1;
    words inputs = inputs_of(it);
    auto is_private = [&](word value) { return private_pointers.count(value) != 0; };
    if (std::any_of(inputs.begin(), inputs.end(), is_private))
      if (it.code == op::load || (!is_private(it[1]) && it.code != op::to_integer))
        return false;
    if (it.code == op::load || it.code == op::to_pointer)
      return it.code == op::load && !(it[3] & is_volatile);
    return it.code == op::undefined || it.code == op::extended || it.code == op::phi ||
           it.code == op::variable || it.code == op::expect ||
           it.is_among(op::first_chain, op::last_chain) ||
           it.is_among(op::first_composite, op::last_composite) ||
           it.is_among(op::first_arithmetic, op::last_arithmetic);
  }

  bool uses_warp(const instruction& it) const {
    bool is_intel_form = it.is_among(5571, 5578);
    bool has_scope = it.is_among(261, 271) || it.is_among(333, 366) || it.is_among(6401, 6408);
    return is_intel_form || (has_scope && sub_group_scopes.count(it[2])) ||
           (it.code == op::barrier && sub_group_scopes.count(it[0])) ||
           (it.code == op::call && with_warps.count(it[2]));
  }

  void follow(word function, word label, const instruction& it) {
    auto differs = [&](word value) { return differing.count(value) != 0; };
    if (words inputs = inputs_of(it); has_result(it))
      if (!is_pure(it) || partial.count(label) ||
          std::any_of(inputs.begin(), inputs.end(), differs))
        differing.insert(it[1]);

    if (it.is_among(op::branch, op::select_case) && differs(it[0]) && split.insert(label).second) {
      differing.insert(label);
      for (word later : flows.at(function).apart(label))
        partial.insert(later), differing.insert(later);
    }

    if (it.code == op::call) {
      const words& parameters = functions.at(it[2]).parameters;
      for (size_t i = 0; i < parameters.size(); ++i)
        if (word given = it[3 + i]; differs(given) || private_pointers.count(given))
          differing.insert(parameters[i]);
    }

    if (uses_warp(it)) {
      with_warps.insert(function);
      if (partial.count(label) || optional.count(label) ||
          (it.code == op::call && unfit.count(it[2])))
        unfit.insert(function);
    }
  }
};

} // namespace spirv
